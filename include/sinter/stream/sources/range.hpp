#pragma once

#include <sinter/stream/core/attach.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace sinter::stream {
namespace detail {

/// `count` integers from `start`. `Step` is an integer, or the constant 1, which makes a tighter
/// loop. Unsigned arithmetic lets a range reach the limits of int64 without overflow.
template <class Step>
struct progression {
  using element = std::int64_t;

  std::int64_t start;
  Step step;
  std::uint64_t count;
  bool endless;

  struct cursor {
    std::uint64_t start;
    [[no_unique_address]] Step step;
    std::uint64_t count;
    stop_flag const* stop;
    std::uint64_t index = 0;
    /// So many elements need no look at the stop flag, which leaves one test for each.
    std::uint64_t unwatched = stop == nullptr ? count : 0;

    [[nodiscard]] std::uint64_t stride() const { return static_cast<std::uint64_t>(step); }

    [[gnu::always_inline]] std::optional<element> next() {
      if (index >= unwatched) [[unlikely]] {
        throw_if_stopped(stop);
        if (index >= count) return std::nullopt;
      }
      return static_cast<element>(start + index++ * stride());
    }

    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      throw_if_stopped(stop);
      if (index >= count) return false;
      // Locals, because for all the compiler knows the sink's stores could change the members.
      std::uint64_t const distance = stride();
      std::uint64_t value = start + index * distance;
      std::uint64_t at = index;
      std::uint64_t const run = std::min(most, between_stop_checks);
      std::uint64_t const end = at + std::min(run, count - at);
      at_exit const keep_place([&] { index = at; });
      if (end - at < 16) {  // too short to repay the way into the unrolled loop
        for (; at != end; value += distance) {
          ++at;
          sink(static_cast<element>(value));
        }
        return true;
      }
#if !defined(__clang__)  // which unrolls by itself, and warns where it was told to but cannot
#pragma GCC unroll 16
#endif
      for (; at != end; value += distance) {
        ++at;
        sink(static_cast<element>(value));
      }
      return true;
    }

    void transfer(archive& saved) {
      for (std::uint64_t const each : {start, stride(), count}) saved.expect(each, "range");
      saved(index);
    }
  };

  [[nodiscard]] cursor open(context from) const {
    return {static_cast<std::uint64_t>(start), step, count, from.stop};
  }
  [[nodiscard]] cardinality size() const { return endless ? infinite : cardinality(count); }
  [[nodiscard]] std::uint64_t source_id() const {
    return mix(mix(static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(step)), count);
  }
};

/// How many steps lead from `start` to `stop` or beyond.
constexpr std::uint64_t steps_between(std::int64_t start, std::int64_t stop, std::int64_t step) {
  auto const first = static_cast<std::uint64_t>(start);
  auto const last = static_cast<std::uint64_t>(stop);
  auto const stride = static_cast<std::uint64_t>(step);
  if (step > 0 && start < stop) return divided_up(last - first, stride);
  if (step < 0 && start > stop) return divided_up(first - last, 0 - stride);
  return 0;
}

template <integer T>
std::int64_t as_int64(T value) {
  if (!std::in_range<std::int64_t>(value))
    fail({"range: the bounds and the step must fit in int64"});
  return static_cast<std::int64_t>(value);
}

}  // namespace detail

namespace ops {

struct range : detail::stage_op<"range", 0, "start", "stop", "step"> {
  template <class Step>
  static detail::progression<Step> bind(std::int64_t start, std::int64_t stop, Step step) {
    return {start, step, detail::steps_between(start, stop, step), false};
  }
};

struct counter : detail::stage_op<"counter", 0, "start", "step"> {
  static detail::progression<std::int64_t> bind(std::int64_t start, std::int64_t step) {
    return {start, step, detail::unbounded, true};
  }
};

}  // namespace ops

/// The `int64_t` values from `start` up to, but without, `stop`.
template <integer Start, integer Stop, integer Step>
auto range(Start start, Stop stop, Step step) {
  using detail::as_int64;
  if (step == 0) fail({"range: the step must not be 0"});
  return detail::make_source<ops::range>(as_int64(start), as_int64(stop), as_int64(step));
}

template <integer Start, integer Stop>
auto range(Start start, Stop stop) {
  using detail::as_int64;
  return detail::make_source<ops::range>(as_int64(start), as_int64(stop), detail::fixed<1>{});
}

template <integer Stop>
auto range(Stop stop) {
  return stream::range(0, stop);
}

/// The `int64_t` values from `start`, without end.
template <class = void>
auto counter(std::int64_t start = 0, std::int64_t step = 1) {
  if (step == 0) fail({"counter: the step must not be 0"});
  return detail::make_source<ops::counter>(start, step);
}

}  // namespace sinter::stream
