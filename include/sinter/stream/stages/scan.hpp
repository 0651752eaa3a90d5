#pragma once

#include <sinter/stream/core/op.hpp>

#include <concepts>
#include <functional>
#include <optional>
#include <tuple>
#include <utility>

namespace sinter::mistakes {

template <class Function, class State, class Element>
struct not_a_scan_function {
  static_assert(accepts_type<Function, State, Element>,
                "sinter: scan's function must take the state and an element, and return a pair of "
                "the new state and an output");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

template <class Function, class State, class Element>
using scan_result = std::invoke_result_t<Function const&, State const&, Element>;

template <class Function, class State, class Element>
concept scan_function =
    std::invocable<Function const&, State const&, Element> &&
    (std::tuple_size<scan_result<Function, State, Element>>::value == 2) &&
    std::assignable_from<State&, std::tuple_element_t<0, scan_result<Function, State, Element>>>;

/// Moves a part out of a tuple, unless it is a reference.
template <std::size_t Index, class Tuple>
decltype(auto) part_of(Tuple& parts) {
  return std::get<Index>(std::move(parts));
}

template <class Input, class Initial, class Function>
struct scan_stage {
  using state_type = typename Initial::type;
  using both = scan_result<typename Function::type, state_type, yielded<Input>>;
  using element = outliving<std::remove_cvref_t<std::tuple_element_t<1, both>>, yielded<Input>>;
  using unsaved = std::conditional_t<transferable<state_type>, void, state_type>;

  Input input;
  Initial initial;
  Function function;

  struct cursor {
    cursor_of<Input> input;
    state_type state;
    Function function;

    std::optional<element> next() {
      std::optional<yielded<Input>> arrived = input.next();
      if (!arrived) return std::nullopt;
      return some(advance(state, *arrived));
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      state_type local = std::move(state);  // so that it can stay in registers
      at_exit const keep_state([&] { state = std::move(local); });
      return push_from(input, most,
                       [&](yielded<Input>&& arrived) { sink(advance(local, arrived)); });
    }

    /// The function only reads the state, so an element that fails leaves it as it was.
    element advance(state_type& current, yielded<Input>& arrived) const {
      both result = std::invoke(*function, std::as_const(current), std::move(arrived));
      element output(part_of<1>(result));
      current = part_of<0>(result);
      return output;
    }
    void transfer(archive& saved) { saved(state, input); }
  };

  cursor open(context from) const { return {input.open(from), *initial, function}; }
  cardinality size() const { return input.size(); }
};

}  // namespace detail

namespace ops {

struct scan : detail::stage_op<"scan", 1, "initial_state", "function">,
              detail::binds<detail::scan_stage> {
  template <class Input, class Initial, class Function>
  using mistake = detail::mistake_if<
      !detail::scan_function<typename Function::type, typename Initial::type,
                             detail::yielded<Input>>,
      mistakes::not_a_scan_function<typename Function::type, typename Initial::type,
                                    detail::yielded<Input>>>;
};

}  // namespace ops

/// A map with state: `function(state, element)` returns a pair of the next state and the output.
template <std::copyable State, std::move_constructible Function>
auto scan(State initial, Function function) {
  return detail::adapt<ops::scan>(detail::held<State>(std::move(initial)),
                                  detail::held<Function>(std::move(function)));
}

}  // namespace sinter::stream
