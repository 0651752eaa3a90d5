#pragma once

#include "harness.hpp"

#include <sinter/sinter.hpp>

#include <ranges>

namespace bench::clicks {

namespace sn = sinter;
using namespace sinter::literals;

inline constexpr auto counts = sn::numbered_group<std::optional<std::int32_t>, "i{}", 13>();
inline constexpr auto tokens = sn::numbered_group<std::string_view, "c{}", 26>();

inline constexpr auto scale_count = [](auto x) {
  return sn::scale_to_z_score(sn::log1p(sn::cast<float>(sn::fill_missing(x, 0_k))));
};

/// The files mark a missing count with -1.
inline std::vector<std::vector<std::optional<std::int32_t>>> read_counts(
    std::filesystem::path const& folder) {
  std::vector<std::vector<std::optional<std::int32_t>>> columns(counts.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    auto const raw = read_raw<std::int32_t>(folder / ("count" + std::to_string(i)));
    columns[i].resize(raw.size());
    for (std::size_t row = 0; row < raw.size(); ++row) {
      if (raw[row] >= 0) columns[i][row] = raw[row];
    }
  }
  return columns;
}

using token = std::array<char, 8>;

/// Views of each column's tokens, made as they are read.
inline auto as_text(std::vector<std::vector<token>> const& columns) {
  constexpr auto view_of = [](token const& each) {
    return std::string_view(each.data(), each.size());
  };
  std::vector<decltype(std::views::transform(columns[0], view_of))> views;
  views.reserve(columns.size());
  for (auto const& column : columns) views.push_back(std::views::transform(column, view_of));
  return views;
}

}  // namespace bench::clicks
