#pragma once

#include <sinter/analyzers/moments.hpp>

namespace sinter {
namespace combiners {

struct count_state {
  std::int64_t count = 0;

  void write(byte_writer& out) const { out(count); }
  void read(byte_reader& in) { in(count); }
};

template <class T, class Counter>
struct count_values {
  using State = Counter;
  static constexpr std::string_view name = "size";
  static constexpr int version = 1;

  static void add(State& state, std::span<T const> batch) {
    state.count += static_cast<std::int64_t>(batch.size());
  }
  static void merge(State& into, State const& from) { into.count += from.count; }
  static std::int64_t extract(State const& state) { return state.count; }
};

/// Numbers are counted in the state of their moments, so that the two can be shared.
template <class T>
struct size : count_values<T, moments_state<T>> {
  using shared = moments<T, true, true>;
};

template <class T>
  requires(!std::is_arithmetic_v<T>)
struct size<T> : count_values<T, count_state> {};

}  // namespace combiners

/// How many values are neither missing nor NaN, an int64.
template <statistic_options Options = statistic_options{}, class X>
constexpr auto size(X /*x*/) {
  using scope = detail::whole_scope<Options.elementwise>;
  using problem = typename decltype(detail::find_scope_mistake<"size", detail::need::elements,
                                                               scope, X>())::type;
  if constexpr (std::is_void_v<problem>) {
    return typename scope::template statistic<combiners::size<value_t<X>>, X>{};
  } else {
    return problem{};
  }
}

}  // namespace sinter
