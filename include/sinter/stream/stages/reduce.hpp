#pragma once

#include <sinter/stream/core/attach.hpp>

#include <algorithm>
#include <concepts>
#include <functional>
#include <utility>
#include <vector>

// The ends of a chain: they run one epoch of the stream and return a value.

namespace sinter::mistakes {

template <class Function, class State, class Element>
struct not_a_reduce_function {
  static_assert(accepts_type<Function, State, Element>,
                "sinter: reduce's function must take the state and an element, and return the "
                "state's own type; write the initial value in that type, as in 0.0 or int64_t{0}");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

/// Gives every element of the next epoch to `consume`.
template <class Stream, class Consume>
void run_to_end(Stream const& source, std::string_view what, Consume consume) {
  auto const stage = detail::stage_of(source);
  if (stage.size() == infinite) fail({what, ": the stream has no end; put take before it"});
  auto cursor = stage.open({.epoch = source.epochs().take()});
  for (bool more = true; more;) more = push_from(cursor, unbounded, consume);
}

/// Refuses a result that would be narrowed, as a sum of doubles into an initial `0` would.
template <class Function, class State, class Element>
concept reduce_function = requires(Function const& function, State state, Element element) {
  State{std::invoke(function, std::move(state), std::move(element))};
};

template <class State, class Function>
struct reduction {
  State initial;
  Function function;
};

template <any_stream Stream, class State, class Function>
  requires reduce_function<Function, State, typename Stream::element>
State operator|(Stream const& source, reduction<State, Function> fold) {
  State state = std::move(fold.initial);
  run_to_end(source, "reduce", [&](typename Stream::element&& element) {
    state = State(std::invoke(std::as_const(fold.function), std::move(state), std::move(element)));
  });
  return state;
}

template <any_stream Stream, class State, class Function>
  requires(!reduce_function<Function, State, typename Stream::element>)
auto operator|(Stream const& /*source*/, reduction<State, Function> /*fold*/)
    -> mistake<mistakes::not_a_reduce_function<Function, State, typename Stream::element>> {
  return {};
}

struct collection {};

/// A stream may fail long before its end, so its size is trusted only so far.
inline constexpr std::uint64_t most_reserved_bytes = std::uint64_t{1} << 30U;

template <any_stream Stream>
std::vector<typename Stream::element> operator|(Stream const& source, collection /*tag*/) {
  std::vector<typename Stream::element> all;
  if (cardinality const size = source.cardinality(); size.is_finite())
    all.reserve(std::min<std::uint64_t>(size.count(), most_reserved_bytes / sizeof all[0]));
  run_to_end(source, "to_vector",
             [&](typename Stream::element&& element) { all.push_back(std::move(element)); });
  return all;
}

template <class X, class State, class Function>
  requires(!any_stream<X>)
stream_mistake<X> operator|(X const& /*source*/, reduction<State, Function> /*fold*/) {
  return {};
}

template <class X>
  requires(!any_stream<X>)
stream_mistake<X> operator|(X const& /*source*/, collection /*tag*/) {
  return {};
}

}  // namespace detail

/// `stream | reduce(initial, f)` is `f(f(initial, first), second)` and so on to the end.
template <std::movable State, std::move_constructible Function>
detail::reduction<State, Function> reduce(State initial, Function function) {
  return {std::move(initial), std::move(function)};
}

/// `stream | to_vector()` is a vector of all the elements.
inline detail::collection to_vector() { return {}; }

}  // namespace sinter::stream
