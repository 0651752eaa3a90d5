#pragma once

#include <sinter/core/cores.hpp>
#include <sinter/stream/core/op.hpp>
#include <sinter/stream/core/read_ahead.hpp>
#include <sinter/stream/core/step.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace sinter::stream {

struct map_options {
  /// 0 means one for each core.
  std::int64_t threads = 0;
  /// The most elements that may be finished or under way ahead of the consumer; 0 means 16 for
  /// each thread.
  std::int64_t buffer = 0;
};

/// `map(f, all_cores)`. Neighbouring maps that both say this share one set of threads.
inline constexpr detail::fixed<0> all_cores{};

namespace detail {

inline map_options as_options(map_options options) { return options; }
inline map_options as_options(std::int64_t threads) { return {.threads = threads}; }

inline void check(map_options options) {
  require_at_most(most_threads, at_least(0, options.threads, "map: threads"), "map: threads");
  require_at_most(most_read_ahead, at_least(0, options.buffer, "map: buffer"), "map: buffer");
}

inline read_ahead_size size_for(map_options options) {
  auto threads = static_cast<std::size_t>(options.threads);
  if (threads == 0) threads = std::min<std::size_t>(sinter::detail::usable_cores(), most_threads);
  auto const window = options.buffer == 0 ? 16 * threads : static_cast<std::size_t>(options.buffer);
  return {threads, window, window};
}

template <class Input, class Step>
struct parallel_map_stage {
  using element = step_result<Step, yielded<Input>>;
  using unsaved = first_unsavable<element>;
  using cursor = read_ahead<Input, Step>;

  Input input;
  Step step;
  map_options options;

  cursor open(context from) const { return {input, step, from, size_for(options)}; }
  cardinality size() const { return input.size(); }
};

}  // namespace detail

namespace ops {

struct map : detail::stage_op<"map", 1, "function">, detail::binds<detail::step_stage> {
  template <class Input, class Step>
  using mistake = detail::step_mistake<Input, Step>;
};

struct parallel_map : detail::stage_op<"parallel_map", 1, "function", "parallelism"> {
  template <class Input, class Step, class Parallelism>
  using mistake = detail::step_mistake<Input, Step>;

  /// The constant 1 means no threads.
  template <class Input, class Step, class Parallelism>
  static auto bind(Input input, Step step, [[maybe_unused]] Parallelism parallelism) {
    if constexpr (std::is_same_v<Parallelism, detail::fixed<1>>) {
      return map::bind(std::move(input), std::move(step));
    } else {
      return detail::parallel_map_stage<Input, Step>{std::move(input), std::move(step),
                                                     detail::as_options(parallelism)};
    }
  }
};

}  // namespace ops

/// Yields `function(element)`. The parts of a pair or tuple may be taken as separate arguments.
template <std::move_constructible Function>
auto map(Function function) {
  return detail::adapt<ops::map>(detail::mapping_by(std::move(function)));
}

/// The same on several threads, in order. `function` must be safe to call from all of them.
template <std::move_constructible Function>
auto map(Function function, map_options options) {
  detail::check(options);
  return detail::adapt<ops::parallel_map>(detail::mapping_by(std::move(function)), options);
}

/// The same with a constant number of threads.
template <std::move_constructible Function, detail::fixed_count Threads>
auto map(Function function, Threads threads) {
  detail::check({.threads = detail::fixed_value<Threads>()});
  return detail::adapt<ops::parallel_map>(detail::mapping_by(std::move(function)),
                                          detail::count_parameter(threads));
}

}  // namespace sinter::stream
