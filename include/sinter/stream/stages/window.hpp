#pragma once

#include <sinter/stream/core/op.hpp>

#include <boost/hana/at.hpp>

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

namespace sinter::stream {

struct window_options {
  /// How far each window starts after the one before. The default is the size.
  std::optional<std::int64_t> shift{};
  /// The distance between a window's elements.
  std::int64_t stride = 1;
  /// Whether to leave out windows that the end of the stream cuts short.
  bool drop_remainder = false;
};

namespace detail {

struct window_layout {
  /// From a window's first element to its last, with those between.
  std::uint64_t span;
  std::uint64_t shift;
  std::uint64_t stride;
  bool drop_remainder;
};

template <class Input, class Layout>
struct window_stage {
  using item = yielded<Input>;
  using element = std::vector<item>;
  using unsaved = first_unsavable<item>;

  Input input;
  window_layout layout;

  struct cursor {
    cursor_of<Input> input;
    window_layout layout;
    std::deque<item> ahead{};
    /// Elements between two windows, which are pulled only when the next window is wanted.
    std::uint64_t to_drop = 0;

    std::optional<element> next() {
      while (ahead.size() < layout.span) {
        std::optional<item> arrived = input.next();
        if (!arrived) break;
        if (to_drop == 0) {
          ahead.push_back(std::move(*arrived));
        } else {
          --to_drop;
        }
      }
      if (ahead.empty() || (layout.drop_remainder && ahead.size() < layout.span)) {
        return std::nullopt;
      }
      element window;
      window.reserve(divided_up(ahead.size(), layout.stride));
      for (std::size_t i = 0; i < ahead.size(); i += layout.stride) window.push_back(item_at(i));
      to_drop = layout.shift;
      for (; to_drop != 0 && !ahead.empty(); --to_drop) ahead.pop_front();
      return window;
    }

    /// Copies an item only if a later window may need it.
    item item_at(std::size_t index) {
      if constexpr (can_copy<item>) {
        if (index >= layout.shift) return ahead[index];
      }
      return std::move(ahead[index]);
    }

    void transfer(archive& saved) {
      for (std::uint64_t const each : {layout.span, layout.shift, layout.stride}) {
        saved.expect(each, "window");
      }
      saved(ahead, to_drop, input);
    }
  };

  cursor open(context from) const {
    std::uint64_t const shifts = from.demand == 0 ? 0 : from.demand - 1;
    auto const pulls = saturated_sum(saturated_product(shifts, layout.shift), layout.span);
    return {input.open(from.wanting(pulls)), layout};
  }
  cardinality size() const {
    return every_nth(without_first(input.size(), layout.drop_remainder ? layout.span - 1 : 0),
                     layout.shift);
  }
};

}  // namespace detail

namespace ops {

struct window : detail::stage_op<"window", 1, "layout">, detail::binds<detail::window_stage> {
  template <class Input>
  static void prepare(boost::hana::basic_tuple<detail::window_layout>& parameters,
                      Input /*input*/) {
    detail::window_layout const& layout = boost::hana::at_c<0>(parameters);
    if (!detail::can_copy<detail::yielded<Input>> && layout.shift < layout.span) {
      fail({"window: these elements cannot be copied, so the windows must not overlap"});
    }
  }
};

}  // namespace ops

/// Vectors of up to `size` elements, which may overlap.
inline auto window(std::int64_t size, window_options options = {}) {
  auto const gaps = detail::at_least(1, size, "window: the size") - 1;
  auto const shift = detail::at_least(1, options.shift.value_or(size), "window: the shift");
  auto const stride = detail::at_least(1, options.stride, "window: the stride");
  auto const span = detail::saturated_sum(detail::saturated_product(gaps, stride), 1);
  return detail::adapt<ops::window>(
      detail::window_layout{span, shift, stride, options.drop_remainder});
}

}  // namespace sinter::stream
