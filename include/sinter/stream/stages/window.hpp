#pragma once

#include <sinter/stream/core/op.hpp>

#include <boost/hana/at.hpp>

#include <algorithm>
#include <cstdint>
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
    bool is_zipped;
    /// Those before `first` have been left behind.
    std::vector<item> ahead{};
    std::size_t first = 0;
    /// Elements between two windows, which are pulled only when the next window is wanted.
    std::uint64_t to_drop = 0;
    element spare{};

    std::optional<element> next() {
      regrouping(is_zipped, [&] { fill(); });
      std::size_t const size = ahead.size() - first;
      if (size == 0 || (layout.drop_remainder && size < layout.span)) return std::nullopt;
      element window = std::move(spare);
      copy_window(size, window);
      std::size_t const left_behind = std::min<std::uint64_t>(layout.shift, size);
      first += left_behind;
      to_drop = layout.shift - left_behind;
      if (2 * first >= ahead.size()) compact();
      return window;
    }

    void recycle(element& spent) { spare = std::move(spent); }

    void fill() {
      for (bool more = true; more && to_drop != 0;)
        more = push_from(input, to_drop, [&](item&& /*between*/) { --to_drop; });
      for (bool more = to_drop == 0; more && ahead.size() - first < layout.span;) {
        more = push_from(input, layout.span - (ahead.size() - first),
                         [&](item&& arrived) { ahead.push_back(std::move(arrived)); });
      }
    }

    void copy_window(std::size_t size, element& window) {
      if constexpr (std::is_trivially_copyable_v<item> && can_copy<item>) {
        if (layout.stride == 1) return window.assign(start(), ahead.end());
      }
      window.clear();
      window.reserve(divided_up(size, layout.stride));
      for (std::size_t i = 0; i < size; i += layout.stride) window.push_back(item_at(i));
    }

    /// Copies an item only if a later window may need it.
    item item_at(std::size_t index) {
      if constexpr (can_copy<item>) {
        if (index >= layout.shift) return ahead[first + index];
      }
      return std::move(ahead[first + index]);
    }

    auto start() { return ahead.begin() + static_cast<std::ptrdiff_t>(first); }
    void compact() {
      ahead.erase(ahead.begin(), start());
      first = 0;
    }

    void transfer(archive& saved) {
      for (std::uint64_t const each : {layout.span, layout.shift, layout.stride}) {
        saved.expect(each, "window");
      }
      saved.expect_since_2(layout.drop_remainder ? 1 : 0, "drop_remainder");
      compact();
      saved(ahead, to_drop, input);
      archive::require_fit(ahead.size() <= layout.span);
    }
  };

  cursor open(context from) const {
    std::uint64_t const shifts = from.demand == 0 ? 0 : from.demand - 1;
    auto const pulls = saturated_sum(saturated_product(shifts, layout.shift), layout.span);
    return {input.open(from.wanting(pulls)), layout, from.failures.is_zipped()};
  }
  cardinality size() const {
    return every_nth(without_first(input.size(), layout.drop_remainder ? layout.span - 1 : 0),
                     layout.shift);
  }
  bool overlaps() const { return layout.shift < layout.span; }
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
