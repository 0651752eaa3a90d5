#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/tile.hpp>

#include <algorithm>

namespace sinter::detail {

/// The tokens that occur in a coded tile, and how often.
struct code_counts {
  [[gnu::noinline]] code_counts(tile const& coded, std::size_t rows, buffer& scratch) {
    // Apart, so that a run of one token does not wait for one counter.
    constexpr std::size_t ways = 4;
    std::span<std::string_view const> const distinct = coded.codes->distinct;
    scratch.reserve(distinct.size() * (sizeof(std::string_view) + sizeof(std::int64_t) +
                                       ways * sizeof(std::uint32_t)));
    tokens = scratch.data<std::string_view>();
    times = reinterpret_cast<std::int64_t*>(tokens + distinct.size());
    auto* const counters = reinterpret_cast<std::uint32_t*>(times + distinct.size());
    std::fill_n(counters, ways * distinct.size(), 0);

    std::uint16_t const* const of_row = coded.codes->of_row;
    bool const* const present = coded.present;
    for (std::size_t first = 0; first < rows; first += ways) {
#pragma GCC unroll 4
      for (std::size_t way = 0; way < ways; ++way)
        counters[of_row[first + way] * ways + way] += std::uint32_t{present[first + way]};
    }
    for (std::size_t code = 0; code < distinct.size(); ++code) {
      std::uint32_t const* const own = counters + code * ways;
      std::uint32_t const total = own[0] + own[1] + own[2] + own[3];
      tokens[size] = distinct[code];
      times[size] = total;
      size += total != 0 ? 1 : 0;
      values += total;
    }
  }

  std::string_view* tokens;
  std::int64_t* times;
  std::size_t size = 0;
  /// The rows that are not missing.
  std::size_t values = 0;
};

}  // namespace sinter::detail
