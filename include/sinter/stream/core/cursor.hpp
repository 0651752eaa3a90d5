#pragma once

#include <sinter/core/error.hpp>
#include <sinter/stream/core/archive.hpp>
#include <sinter/stream/core/cardinality.hpp>

#include <atomic>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

// What runs when a stream is iterated.
//
// A stage is a small copyable struct with its inputs and parameters. It has
//   element           the type that it yields,
//   size()            its cardinality, and
//   open(context)     which makes a `cursor`: the state of one pass.
// A cursor is movable, does no work until it is pulled, and has
//   next()            an element, or nullopt for ever after,
//   transfer(archive) which saves or loads its state, and perhaps
//   push(most, sink)  a faster loop over `next()`; see `push_from`.
// When `next()` throws, the failed element has been used up and the cursor can be pulled again.

namespace sinter::stream::detail {

/// A failure that no element caused, and that pulling again would only repeat.
class fatal_error : public error {
 public:
  using error::error;
};

/// Tells the sources behind a threaded stage that nobody waits for them any more.
struct stop_flag {
  stop_flag const* outer = nullptr;
  std::atomic<bool> raised{false};
};

/// Every source calls this, so that a worker in a long search for an element can be joined.
inline void throw_if_stopped(stop_flag const* flag) {
  for (; flag != nullptr; flag = flag->outer) {
    if (flag->raised.load(std::memory_order_relaxed)) [[unlikely]] {
      throw stopped();
    }
  }
}

/// What a stage tells its input as it opens it.
struct context {
  /// With a stage's seed, decides all of its random draws.
  std::uint64_t epoch = 0;
  /// The most pulls that will come. Threaded stages read no further ahead.
  std::uint64_t demand = unbounded;
  stop_flag const* stop = nullptr;

  [[nodiscard]] context wanting(std::uint64_t pulls) const { return {epoch, pulls, stop}; }
  [[nodiscard]] context in_epoch(std::uint64_t other) const { return {other, demand, stop}; }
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

template <class Cursor, class Sink>
bool push_one_by_one(Cursor& cursor, std::uint64_t most, Sink& sink) {
  auto const drain = [&](Cursor& from) {
    for (; most != 0; --most) {
      auto element = from.next();
      if (!element) return false;
      sink(std::move(*element));
    }
    return true;
  };
  if constexpr (std::is_trivially_copy_constructible_v<Cursor> && sizeof(Cursor) <= 256) {
    Cursor local = cursor;  // which the sink's stores cannot change, so it can stay in registers
    at_exit const keep_state([&] { cursor = local; });
    return drain(local);
  } else {
    return drain(cursor);
  }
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

/// Makes an optional even of an element that is itself one.
template <class T>
std::optional<std::remove_cvref_t<T>> some(T&& element) {
  return std::optional<std::remove_cvref_t<T>>(std::in_place, std::forward<T>(element));
}

}  // namespace sinter::stream::detail
