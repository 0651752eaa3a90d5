#pragma once

#include <sinter/stream/core/attach.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace sinter::stream {
namespace detail {

/// `count` integers from `start` in steps of `step`. Unsigned arithmetic lets a range reach the
/// limits of int64 without overflow.
struct progression {
  using element = std::int64_t;

  std::uint64_t start;
  std::uint64_t step;
  std::uint64_t count;
  bool endless;

  struct cursor {
    std::uint64_t start;
    std::uint64_t step;
    std::uint64_t count;
    stop_flag const* stop;
    std::uint64_t index = 0;

    std::optional<element> next() {
      throw_if_stopped(stop);
      if (index >= count) return std::nullopt;
      return static_cast<element>(start + index++ * step);
    }

    template <class Sink>
    bool push(Sink& sink) {
      constexpr std::uint64_t between_stop_checks = 1024;
      // Copies, because for all the compiler knows the sink's stores could change the members.
      std::uint64_t const first = start;
      std::uint64_t const stride = step;
      std::uint64_t at = index;
      at_exit const keep_place([&] { index = at; });
      while (at < count) {
        throw_if_stopped(stop);
        std::uint64_t const end = at + std::min(count - at, between_stop_checks);
        while (at != end) {
          if (!sink(static_cast<element>(first + at++ * stride))) return true;
        }
      }
      return false;
    }

    void transfer(archive& saved) {
      for (std::uint64_t const each : {start, step, count}) saved.expect(each, "range");
      saved(index);
    }
  };

  [[nodiscard]] cursor open(context from) const { return {start, step, count, from.stop}; }
  [[nodiscard]] cardinality size() const { return endless ? infinite : cardinality(count); }
};

}  // namespace detail

namespace ops {

struct range : detail::stage_op<"range", 0, "start", "stop", "step"> {
  static detail::progression bind(std::int64_t start, std::int64_t stop, std::int64_t step) {
    auto const first = static_cast<std::uint64_t>(start);
    auto const last = static_cast<std::uint64_t>(stop);
    auto const stride = static_cast<std::uint64_t>(step);
    std::uint64_t count = 0;
    if (step > 0 && start < stop) count = detail::divided_up(last - first, stride);
    if (step < 0 && start > stop) count = detail::divided_up(first - last, 0 - stride);
    return {first, stride, count, false};
  }
};

struct counter : detail::stage_op<"counter", 0, "start", "step"> {
  static detail::progression bind(std::int64_t start, std::int64_t step) {
    return {static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(step), detail::unbounded,
            true};
  }
};

}  // namespace ops

/// The `int64_t` values from `start` up to, but without, `stop`.
template <integer Start, integer Stop, integer Step = int>
auto range(Start start, Stop stop, Step step = 1) {
  if (step == 0) fail({"range: the step must not be 0"});
  if (!std::in_range<std::int64_t>(start) || !std::in_range<std::int64_t>(stop) ||
      !std::in_range<std::int64_t>(step)) {
    fail({"range: the bounds and the step must fit in int64"});
  }
  return detail::make_source<ops::range>(static_cast<std::int64_t>(start),
                                         static_cast<std::int64_t>(stop),
                                         static_cast<std::int64_t>(step));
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
