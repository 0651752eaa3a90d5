#pragma once

#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/first_use.hpp>
#include <sinter/stream/core/value_hash.hpp>
#include <sinter/stream/sources/range.hpp>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

namespace sinter::mistakes {

template <class Element>
struct borrowed_move_only {
  static_assert(accepts_type<Element>,
                "sinter: the elements of this range cannot be copied; hand it over with "
                "from_range(std::move(range))");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

template <class Range>
using item_of = typename sinter::detail::readable<std::ranges::range_value_t<Range>>::type;

/// Whether reading an item takes it out of the range.
template <class Range>
concept gives_up_items =
    !can_copy<item_of<Range>> && std::is_lvalue_reference_v<std::ranges::range_reference_t<Range>>;

template <class Range>
inline constexpr bool is_counting = false;

template <class Value, class Bound>
inline constexpr bool is_counting<std::ranges::iota_view<Value, Bound>> = true;

template <class Range>
concept rereadable = std::ranges::forward_range<Range> && !gives_up_items<Range>;

/// Reading the items computes nothing, and they can be hashed.
template <class Range>
concept cheap_to_hash = rereadable<Range> && stably_hashable<item_of<Range>> &&
                        (std::is_lvalue_reference_v<std::ranges::range_reference_t<Range>> ||
                         is_counting<std::remove_const_t<Range>>);

/// Refuses a position that was saved on other items. Of a long range, a few megabytes are compared:
/// from all over it if it can be indexed, and else from its start.
template <class Range>
void expect_same_items(archive& saved, [[maybe_unused]] Range& range) {
  value_hash hash;
  if constexpr (cheap_to_hash<Range>) {
    constexpr std::uint64_t most_words = std::uint64_t{1} << 20U;
    using distance = std::ranges::range_difference_t<Range>;
    distance stride = 1;
    if constexpr (sinter::detail::indexable<Range>) stride += std::ranges::distance(range) / 64;
    auto const end = std::ranges::end(range);
    for (distance first = 0; first < stride && hash.work() < most_words; ++first) {
      auto at = std::ranges::next(std::ranges::begin(range), first, end);
      for (; at != end && hash.work() < most_words; std::ranges::advance(at, stride, end))
        hash.add(*at);
    }
  }
  saved.expect(hash.value(), "range, or its items have changed since");
}

template <class Range>
struct range_source {
  using element = item_of<Range>;
  using unsaved = std::conditional_t<std::ranges::forward_range<Range>, void, Range>;
  static constexpr properties adds = rereadable<Range> ? 0 : single_pass;

  std::shared_ptr<Range> range;
  [[no_unique_address]] first_use<!rereadable<Range>> use{};

  struct cursor {
    std::shared_ptr<Range> range;
    stop_flag const* stop;
    std::optional<std::ranges::iterator_t<Range>> at{};
    std::uint64_t index = 0;
    /// The iterator moves on only at the next pull, since for some ranges that is the work.
    bool read = false;

    std::optional<element> next() {
      throw_if_stopped(stop);
      auto& item = at ? *at : at.emplace(std::ranges::begin(*range));
      if (read) ++item;
      read = false;
      if (item == std::ranges::end(*range)) return std::nullopt;
      read = true;
      ++index;
      if constexpr (gives_up_items<Range>) {
        return std::optional<element>(std::in_place, std::ranges::iter_move(item));
      } else {
        return std::optional<element>(std::in_place, *item);
      }
    }

    void transfer(archive& saved) {
      if constexpr (std::ranges::sized_range<Range>) {
        saved.expect(static_cast<std::uint64_t>(std::ranges::size(*range)), "size of range");
      }
      saved(index);
      if (saved.version() >= 2) detail::expect_same_items(saved, *range);
      if (!saved.loading()) return;
      auto const steps = static_cast<std::ranges::range_difference_t<Range>>(index);
      auto& item = at.emplace(std::ranges::begin(*range));
      if (steps < 0 || std::ranges::advance(item, steps, std::ranges::end(*range)) != 0) {
        fail({"cannot resume: the position lies beyond the end of the range"});
      }
    }
  };

  [[nodiscard]] cursor open(context from) const {
    use.claim("this range");
    return {range, from.stop};
  }
  [[nodiscard]] cardinality size() const {
    if constexpr (std::ranges::sized_range<Range>) {
      return cardinality(static_cast<std::uint64_t>(std::ranges::size(*range)));
    } else if constexpr (std::same_as<std::ranges::sentinel_t<Range>,
                                      std::unreachable_sentinel_t>) {
      return infinite;
    } else {
      return unknown;
    }
  }
  [[nodiscard]] std::uint64_t source_id() const { return id_of(range.get()); }
};

/// The step from an index to the range's item there.
template <class Range>
struct indexing {
  std::shared_ptr<Range> range;
  std::ranges::iterator_t<Range> first;

  static constexpr bool drops = false;
  template <class Index>
  using result = item_of<Range>;

  template <class Sink>
  void operator()(std::int64_t index, Sink&& sink) const {
    sink(item_of<Range>(first[static_cast<std::ranges::range_difference_t<Range>>(index)]));
  }
  void expect_same(archive& saved) const { detail::expect_same_items(saved, *range); }
};

/// A range that can be indexed is a map over its indices, and so runs as one counted loop.
template <class Range>
struct indexed_source {
  using element = item_of<Range>;
  using by_index = step_stage<progression<fixed<1>>, indexing<Range>>;
  using cursor = cursor_of<by_index>;

  std::shared_ptr<Range> range;

  [[nodiscard]] cursor open(context from) const {
    by_index const items{{0, {}, size().count(), false}, {range, std::ranges::begin(*range)}};
    return items.open(from);
  }
  [[nodiscard]] cardinality size() const {
    return cardinality(static_cast<std::uint64_t>(std::ranges::size(*range)));
  }
  [[nodiscard]] std::uint64_t source_id() const { return id_of(range.get()); }
};

template <class Range>
using source_for = std::conditional_t<rereadable<Range> && sinter::detail::indexable<Range>,
                                      indexed_source<Range>, range_source<Range>>;

/// A copy of it is cheap, and has the same items.
template <class Range>
concept light_view =
    std::ranges::view<Range> && std::ranges::forward_range<Range> && std::copy_constructible<Range>;

template <class Range>
source_for<std::remove_reference_t<Range>> source_of_range(Range&& range) {
  return {detail::kept_or_lent(std::forward<Range>(range))};
}

}  // namespace detail

namespace ops {
struct from_range : detail::source_op<"from_range", "range"> {};
}  // namespace ops

/// The items of any C++ range. A temporary or a view is kept; a named container is only referred
/// to, and must outlive the iteration. Items that cannot be copied are moved out, which allows one
/// pass.
template <std::ranges::input_range Range>
  requires(!std::is_lvalue_reference_v<Range> || !detail::gives_up_items<Range>)
auto from_range(Range&& items) {
  if constexpr (std::is_array_v<std::remove_reference_t<Range>>) {
    return stream::from_range(std::span(items));
  } else if constexpr (std::is_lvalue_reference_v<Range> &&
                       detail::light_view<std::remove_cvref_t<Range>>) {
    return stream::from_range(std::remove_cvref_t<Range>(items));
  } else {
    return detail::make_source<ops::from_range>(
        detail::source_of_range(std::forward<Range>(items)));
  }
}

template <std::ranges::input_range Range>
  requires detail::gives_up_items<Range>
mistake<mistakes::borrowed_move_only<detail::item_of<Range>>> from_range(Range& /*items*/) {
  return {};
}

template <std::copyable T>
auto from_range(std::initializer_list<T> items) {
  return stream::from_range(std::vector<T>(items));
}

}  // namespace sinter::stream
