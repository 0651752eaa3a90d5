#pragma once

#include <sinter/analyzers/wrapped.hpp>
#include <sinter/core/by_position.hpp>
#include <sinter/core/error.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace sinter {
namespace detail {

/// `known` is 0 until a state has seen a row.
inline void require_width(std::size_t known, std::size_t given) {
  if (known == 0 || known == given) return;
  fail<undefined_statistic>(
      {"one row has ", std::to_string(known), " values and another has ", std::to_string(given)});
}

}  // namespace detail

namespace combiners {

/// `Combiner` for each position of a vec. Further inputs, such as a weight, are those of the row.
template <class Combiner, class T, class... More>
struct elementwise : detail::wrapped<"elementwise", Combiner> {
  using State = std::vector<typename Combiner::State>;
  using shared = elementwise<detail::shared_t<Combiner>, T, More...>;

  static void add(State& states, std::span<vec<T> const> rows, std::span<More const>... more) {
    std::size_t const width = rows.empty() ? states.size() : rows[0].size();
    detail::require_width(states.size(), width);
    states.resize(width);
    for (std::size_t first = 0; first < rows.size(); first += run) {
      std::size_t const count = std::min(run, rows.size() - first);
      for (std::size_t position = 0; position < width; position += lanes)
        add_block(states, position, rows.subspan(first, count), more.subspan(first, count)...);
    }
  }

  static void seal(State& states)
    requires detail::sealable<Combiner>
  {
    for (auto& each : states) Combiner::seal(each);
  }

  static void merge(State& into, State&& from) {
    if (from.empty()) return;
    detail::require_width(into.size(), from.size());
    into.resize(from.size());
    for (std::size_t i = 0; i < into.size(); ++i) Combiner::merge(into[i], std::move(from[i]));
  }

  static auto extract(State const& states, fit_settings settings = {}) {
    // With no rows there is no position either, but the statistic may be undefined.
    if (states.empty()) static_cast<void>(Combiner::extract({}));
    by_position<result_of_combiner<Combiner>> results;
    results.reserve(states.size());
    for (auto const& each : states)
      results.push_back(detail::extract_under<Combiner>(settings, each));
    return results;
  }

 private:
  /// A block takes one cache line from each of some rows, and is turned into columns.
  static constexpr std::size_t lanes = 64 / sizeof(T);
  static constexpr std::size_t run = 400;

  static void add_block(State& states, std::size_t position, std::span<vec<T> const> rows,
                        std::span<More const>... more) {
    std::size_t const used = std::min(lanes, states.size() - position);
    T columns[lanes][run];
    for (std::size_t row = 0; row < rows.size(); ++row) {
      T const* const values = rows[row].data() + position;
      for (std::size_t lane = 0; lane < used; ++lane) columns[lane][row] = values[lane];
    }
    for (std::size_t lane = 0; lane < used; ++lane)
      add_numbers(states[position + lane], {columns[lane], rows.size()}, more...);
  }

  /// Adds the runs between NaNs.
  static void add_numbers(typename Combiner::State& state, std::span<T const> column,
                          std::span<More const>... more) {
    for (std::size_t first = 0, end = 0; first < column.size(); first = end + 1) {
      end = detail::skips_nan<Combiner> ? column.size() : first;
      while (end < column.size() && !detail::is_nan(column[end])) ++end;
      if (end != first)
        Combiner::add(state, column.subspan(first, end - first),
                      more.subspan(first, end - first)...);
    }
  }
};

}  // namespace combiners
}  // namespace sinter
