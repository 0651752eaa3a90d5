#pragma once

#include <sinter/analyzers/token_counters.hpp>
#include <sinter/expr/combine.hpp>

namespace sinter {
namespace detail {

template <class T>
owned_token<T> commonest_in(token_counts<T> const& counts) {
  if (counts.size() == 0) fail<undefined_statistic>({"there are no values"});
  token_bytes space;
  return owned_token<T>(counts.commonest(space));
}

}  // namespace detail

namespace combiners {

/// It shares its counts with the column's vocabularies.
template <class T>
struct token_mode : count_tokens<T> {
  static constexpr std::string_view name = "mode";

  static detail::owned_token<T> extract(detail::token_counts<T> const& counts) {
    return detail::commonest_in(counts);
  }
};

/// Any other value is counted as an integer that orders as it does.
template <class T>
struct value_mode {
  using State = detail::token_counts<std::int64_t>;
  static constexpr std::string_view name = "mode";
  static constexpr int version = 1;
  static constexpr bool order_free = true;

  static void add(State& counts, std::span<T const> batch) {
    std::int64_t run[detail::token_run];
    for (std::size_t first = 0; first < batch.size(); first += detail::token_run) {
      std::size_t const length = std::min(detail::token_run, batch.size() - first);
      for (std::size_t i = 0; i < length; ++i) run[i] = code_of(batch[first + i]);
      counts.add({run, length});
    }
  }
  static void merge(State& into, State&& from) { into.merge(std::move(from)); }

  static T extract(State const& counts) {
    std::int64_t const code = detail::commonest_in(counts);
    if constexpr (real<T>) {
      return static_cast<T>(
          std::copysign(std::bit_cast<double>(code < 0 ? -code : code), static_cast<double>(code)));
    } else if constexpr (time_point<T>) {
      return T(typename T::duration(code));
    } else {
      return code != 0;
    }
  }

 private:
  /// -0.0 and 0.0 are one value.
  static std::int64_t code_of(T value) {
    if constexpr (real<T>) {
      auto const size = std::bit_cast<std::int64_t>(std::abs(static_cast<double>(value)));
      return value < 0 ? -size : size;
    } else if constexpr (time_point<T>) {
      return value.time_since_epoch().count();
    } else {
      return value ? 1 : 0;
    }
  }
};

}  // namespace combiners

/// The commonest value, and of equally common ones the least: `fill_missing(x, mode(x))`. It is
/// exact, so its memory grows with the number of distinct values.
template <class X>
constexpr auto mode(X /*x*/) {
  if constexpr (!element_expression<X> || !row_expression<X>) {
    return detail::analyzer_mistake<"mode", detail::need::elements, X>{};
  } else if constexpr (token_expression<X>) {
    return statistic_t<combiners::token_mode<value_t<X>>, X>{};
  } else {
    return statistic_t<combiners::value_mode<value_t<X>>, X>{};
  }
}

}  // namespace sinter
