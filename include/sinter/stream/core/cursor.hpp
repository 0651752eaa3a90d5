#pragma once

#include <sinter/core/error.hpp>
#include <sinter/stream/core/archive.hpp>
#include <sinter/stream/core/cardinality.hpp>
#include <sinter/stream/core/failures.hpp>
#include <sinter/stream/core/reuse.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

// What runs when a stream is iterated.
//
// A stage is a small copyable struct with its inputs and parameters. It has
//   element           the type that it yields,
//   size()            its cardinality, and
//   open(context)     which makes a `cursor`: the state of one pass.
// Later stages can ask it more; see upstream.hpp.
// A cursor is movable, does no work until it is pulled, and has
//   next()            an element, or nullopt for ever after,
//   transfer(archive) which saves or loads its state, and perhaps
//   push(most, sink)  a faster loop over `next()`; see `push_from`. It may also have
//   recycle(spent)    which takes back the memory of an element, or
//   next_into(spent)  which overwrites one, and is false at the end.
// When `next()` throws, the failed element has been used up and the cursor can be pulled again.

namespace sinter::stream::detail {

/// Tells the sources behind a threaded stage that nobody waits for them any more.
struct stop_flag {
  stop_flag const* outer = nullptr;
  std::atomic<bool> raised{false};
  /// If it is not null, it counts the sources' looks at the flag: a measure of their work.
  std::atomic<std::uint64_t>* looks = nullptr;
};

/// The most elements that a source pushes at once.
inline constexpr std::uint64_t between_stop_checks = 1024;

[[gnu::noinline]] inline void throw_if_any_raised(stop_flag const* flag) {
  for (; flag != nullptr; flag = flag->outer) {
    if (flag->raised.load(std::memory_order_relaxed)) throw stopped();
    if (flag->looks != nullptr) flag->looks->fetch_add(1, std::memory_order_relaxed);
  }
}

/// Every source calls this, so that a worker in a long search for an element can be joined.
[[gnu::always_inline]] inline void throw_if_stopped(stop_flag const* flag) {
  if (flag != nullptr) [[unlikely]] {
    throw_if_any_raised(flag);
  }
}

/// What a stage tells its input as it opens it.
struct context {
  /// With a stage's seed, decides all of its random draws.
  std::uint64_t epoch = 0;
  /// The most pulls that will come. Threaded stages read no further ahead.
  std::uint64_t demand = unbounded;
  stop_flag const* stop = nullptr;
  failure_policy failures{};
  /// The pass began in a version 1 position, so it goes on with the draws that it had then.
  bool is_version_1 = false;

  [[nodiscard]] context wanting(std::uint64_t pulls) const {
    return {epoch, pulls, stop, failures, is_version_1};
  }
  [[nodiscard]] context in_epoch(std::uint64_t other) const {
    return {other, demand, stop, failures, is_version_1};
  }
  [[nodiscard]] context stopped_by(stop_flag const* flag) const {
    return {epoch, demand, flag, failures, is_version_1};
  }
  [[nodiscard]] context failing_to(failure_policy policy) const {
    return {epoch, demand, stop, policy, is_version_1};
  }
};

template <class Stage>
using yielded = typename Stage::element;

template <class Stage>
using cursor_of = typename Stage::cursor;

/// Runs `action` at the end of the scope, however that is reached.
template <class Action>
class at_exit {
 public:
  explicit at_exit(Action action) : action_(std::move(action)) {}
  at_exit(at_exit const&) = delete;
  at_exit& operator=(at_exit const&) = delete;
  ~at_exit() { action_(); }

 private:
  Action action_;
};

/// Pushes what `pull(state)` gives, `most` times. False if it gives nothing before that.
template <class State, class Pull, class Sink>
bool push_results(State& state, Pull pull, std::uint64_t most, Sink& sink) {
  auto const drain = [&](State& from) {
    for (; most != 0; --most) {
      auto element = pull(from);
      if (!element) return false;
      sink(std::move(*element));
    }
    return true;
  };
  if constexpr (std::is_trivially_copy_constructible_v<State> &&
                std::is_trivially_destructible_v<State> && sizeof(State) <= 256) {
    State local = state;  // which the sink's stores cannot change, so it can stay in registers
    at_exit const keep_state([&] { std::construct_at(std::addressof(state), local); });
    return drain(local);
  } else {
    return drain(state);
  }
}

template <class Cursor, class Sink>
bool push_one_by_one(Cursor& cursor, std::uint64_t most, Sink& sink) {
  return push_results(cursor, [](Cursor& from) { return from.next(); }, most, sink);
}

/// Moves up to `most` elements into `sink`; `most` is at least 1. It may stop short at any point,
/// so callers loop until it returns false, which means the end.
///
/// This is what makes a chain one loop. A source's own `push` is a counted loop with its state in
/// registers, and each later stage only wraps the sink. Nothing is pulled that was not asked for.
template <class Cursor, class Sink>
bool push_from(Cursor& cursor, std::uint64_t most, Sink&& sink) {
  if constexpr (requires { cursor.push(most, sink); }) {
    return cursor.push(most, sink);
  } else {
    return push_one_by_one(cursor, most, sink);
  }
}

/// The same, for a stage that counts positions: it calls `sink(position, element)`, and adds to
/// `count` every element that arrives or that fails before it does.
template <class Cursor, class Sink>
bool push_counting(Cursor& cursor, std::uint64_t most, std::uint64_t& count, Sink&& sink) {
  std::uint64_t position = count;
  bool pulling = true;
  at_exit const keep_count([&] { count = position + (pulling ? 1 : 0); });
  bool const more = push_from(cursor, most, [&]<class Element>(Element&& element) {
    pulling = false;
    sink(position++, std::forward<Element>(element));
    pulling = true;
  });
  pulling = false;
  return more;
}

/// `next`, for a cursor that has only written `push`.
template <class Element, class Cursor>
std::optional<Element> next_by_push(Cursor& cursor) {
  std::optional<Element> found;
  auto const keep = [&](Element&& element) { found.emplace(std::move(element)); };
  while (cursor.push(1, keep) && !found) {
  }
  return found;
}

/// Gives the sink an element if it is `kept`; without a branch, if the sink can do that.
template <class Element, class Sink>
void offer(bool kept, Element&& element, Sink& sink) {
  if constexpr (requires { sink.take_if(kept, element); }) {
    sink.take_if(kept, element);
  } else if (kept) {
    sink(std::forward<Element>(element));
  }
}

/// A `push` of the items from `index` on, which `take(position)` gives as elements.
template <class Take, class Sink>
void push_items(std::uint64_t& index, std::uint64_t size, std::uint64_t most, Take take,
                Sink& sink) {
  std::uint64_t at = index;
  std::uint64_t const end = at + std::min({most, size - at, between_stop_checks});
  at_exit const keep_place([&] { index = at; });
  while (at != end) sink(take(at++));
}

/// Makes an optional even of an element that is itself one.
template <class T>
std::optional<std::remove_cvref_t<T>> some(T&& element) {
  return std::optional<std::remove_cvref_t<T>>(std::in_place, std::forward<T>(element));
}

}  // namespace sinter::stream::detail
