#pragma once

#include <sinter/stream/core/op.hpp>

#include <concepts>
#include <functional>
#include <optional>
#include <utility>

// A step is what `map` or `filter` does to one element: `step(element, sink)` gives the sink a
// result or nothing. Fusing stages chains their steps.
//
// A step, or a function of the library's own, may also have
//   expect_same(archive)  which refuses a position that was saved with other parameters,
//   transfer_shared(archive)  for what it has learnt in all passes, and
//   finish()              which, if it `finishes`, is called at the end of the input and may throw.
// A function that `recovers` has `recover(element, policy)`, which is called in the handler for its
// failure. That gives a result after all, or throws.

namespace sinter::stream {
namespace detail {

/// The sink that puts a result in the place of an earlier one.
template <class Element>
struct replacing {
  Element& spent;
  bool is_done = false;

  [[gnu::always_inline]] void operator()(Element&& result) {
    spent = std::move(result);
    is_done = true;
  }
};

/// A function with `write_over(spent, element)`, which makes its result in an earlier one's memory.
template <class Function, class Element>
concept writes_over = requires(Function const& function, result_of<Function, Element>& spent,
                               Element const& element) { function.write_over(spent, element); };

template <class Function>
concept recovers = Function::recovers;

struct no_policy {};

template <class Function>
struct mapping {
  held<Function> function;
  [[no_unique_address]] std::conditional_t<recovers<Function>, failure_policy, no_policy>
      failures{};

  static constexpr bool drops = false;
  template <class Element>
  using result = result_of<Function, Element>;

  template <class Element, class Sink>
  [[gnu::always_inline]] void operator()(Element&& element, Sink&& sink) const {
    if constexpr (writes_over<Function, Element> && requires { sink.spent; }) {
      try {
        (*function).write_over(sink.spent, element);
      } catch (...) {
        sink.spent = (*function).recover(element, failures);
      }
      sink.is_done = true;
    } else if constexpr (recovers<Function>) {
      sink(call_or_recover(element));
    } else {
      sink(result<Element>(detail::call(*function, std::forward<Element>(element))));
    }
  }

  template <class Element>
  [[gnu::always_inline]] result<Element> call_or_recover(Element const& element) const {
    try {
      return (*function)(element);
    } catch (...) {
      return (*function).recover(element, failures);
    }
  }
};

template <class Function>
mapping<Function> mapping_by(Function function) {
  return {held<Function>(std::move(function))};
}

template <class Predicate>
struct selecting {
  held<Predicate> predicate;

  static constexpr bool drops = true;
  template <class Element>
  using result = Element;

  template <class Element, class Sink>
  [[gnu::always_inline]] void operator()(Element&& element, Sink&& sink) const {
    auto const kept = static_cast<bool>(detail::call(*predicate, std::as_const(element)));
    offer(kept, std::forward<Element>(element), sink);
  }
};

/// The step of `map(std::identity{})`, and of `prefetch`.
struct unchanged {
  static constexpr bool drops = false;
  template <class Element>
  using result = Element;

  template <class Element, class Sink>
  [[gnu::always_inline]] void operator()(Element&& element, Sink&& sink) const {
    sink(std::forward<Element>(element));
  }
};

inline unchanged mapping_by(std::identity /*function*/) { return {}; }

template <class Step, class Element>
using step_result = typename Step::template result<Element>;

template <class First, class Second>
struct chain {
  First first;
  Second second;

  static constexpr bool drops = First::drops || Second::drops;
  template <class Element>
  using result = step_result<Second, step_result<First, Element>>;

  template <class Element, class Sink>
  [[gnu::always_inline]] void operator()(Element&& element, Sink&& sink) const {
    first(std::forward<Element>(element),
          [&](step_result<First, Element>&& between)
              __attribute__((always_inline)) { second(std::move(between), sink); });
  }
};

template <class First, class... Rest>
auto chained(First first, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    auto second = detail::chained(std::move(rest)...);
    return chain<First, decltype(second)>{std::move(first), std::move(second)};
  }
}

/// Visits the steps of a chain in order, and the function of each.
template <class Step, class Visit>
[[gnu::always_inline]] inline void for_each_link(Step& step, Visit visit) {
  if constexpr (requires { step.second; }) {
    detail::for_each_link(step.first, visit);
    detail::for_each_link(step.second, visit);
  } else {
    visit(step);
    if constexpr (requires { *step.function; }) visit(*step.function);
    if constexpr (requires { *step.predicate; }) visit(*step.predicate);
  }
}

// These visitors are named types, so that streams with the same step share their code.

struct setting_policy {
  failure_policy failures;

  template <class Link>
  [[gnu::always_inline]] void operator()(Link& /*link*/) const {}
  template <recovers Function>
  void operator()(mapping<Function>& link) const {
    link.failures = failures;
  }
};

struct expecting_same {
  archive& saved;

  template <class Link>
  void operator()([[maybe_unused]] Link const& link) const {
    if constexpr (requires { link.expect_same(saved); }) {
      if (saved.version() >= 2) link.expect_same(saved);
    }
    if constexpr (requires { link.transfer_shared(saved); }) link.transfer_shared(saved);
  }
};

struct finishing {
  template <class Link>
  [[gnu::always_inline]] void operator()([[maybe_unused]] Link const& link) const {
    if constexpr (requires { requires Link::finishes; }) link.finish();
  }
};

/// The step for one pass.
template <class Step>
[[gnu::always_inline]] inline Step opened(Step step, context const& from) {
  detail::for_each_link(step, setting_policy{from.failures});
  return step;
}

template <class Step, class Element>
inline constexpr bool reuses_memory = false;

template <class Function, class Element>
inline constexpr bool reuses_memory<mapping<Function>, Element> = writes_over<Function, Element>;

template <class First, class Second, class Element>
inline constexpr bool reuses_memory<chain<First, Second>, Element> =
    reuses_memory<Second, step_result<First, Element>>;

/// Applies a step to every element, on the thread that pulls.
template <class Input, class Step>
struct step_stage {
  using element = step_result<Step, yielded<Input>>;
  static constexpr properties adds = Step::drops ? places_by_value : 0;

  Input input;
  Step step;

  struct cursor {
    static constexpr bool filters = Step::drops;

    cursor_of<Input> input;
    Step step;

    std::optional<element> next() {
      std::optional<element> result;
      while (auto from = input.next()) {
        step(std::move(*from), [&](element&& value) { result.emplace(std::move(value)); });
        if constexpr (requires { input.recycle(*from); }) input.recycle(*from);
        if (result) return result;
      }
      for_each_link(step, finishing{});
      return result;
    }
    /// It needs no optional, which GCC would pass through memory.
    [[gnu::always_inline]] bool next_into(element& spent)
      requires(std::is_trivially_copyable_v<element> && std::semiregular<element>) ||
              reuses_memory<Step, yielded<Input>>
    {
      replacing<element> sink{spent};
      while (!sink.is_done) {
        auto from = input.next();
        if (!from) {
          for_each_link(step, finishing{});
          return false;
        }
        step(std::move(*from), sink);
        if constexpr (requires { input.recycle(*from); }) input.recycle(*from);
      }
      return true;
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      auto const apply = [&](yielded<Input>&& from) { step(std::move(from), sink); };
      bool const more = push_from(input, most, apply);
      if (!more) for_each_link(step, finishing{});
      return more;
    }
    void transfer(archive& saved) {
      saved(input);
      for_each_link(step, expecting_same{saved});
    }
  };

  cursor open(context from) const {
    return {input.open(Step::drops ? from.wanting(unbounded) : from), detail::opened(step, from)};
  }
  cardinality size() const { return Step::drops ? unknown : input.size(); }
};

template <class Step, class Element>
struct step_check : found<void> {};

template <class Function, class Element>
struct step_check<mapping<Function>, Element> : found<function_mistake<Function, Element>> {};

template <class Predicate, class Element>
struct step_check<selecting<Predicate>, Element> : found<predicate_mistake<Predicate, Element>> {};

template <class Input, class Step>
using step_mistake = typename step_check<Step, yielded<Input>>::type;

}  // namespace detail

namespace ops {

/// The function of `map(std::identity{})`, in a form that passes can recognise.
struct identity {
  static constexpr detail::unchanged value{};
  static constexpr op_info info{.name = "identity", .kind = op_kind::parameter};
};

}  // namespace ops

template <>
struct detail::op_of_parameter<detail::unchanged> : detail::found<ops::identity> {};

}  // namespace sinter::stream
