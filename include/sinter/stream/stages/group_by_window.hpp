#pragma once

#include <sinter/stream/core/op.hpp>
#include <sinter/stream/stages/flat_map.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace sinter::mistakes {

template <class Key>
struct not_a_key {
  static_assert(accepts_type<Key>,
                "sinter: a key must be a value that can be copied and compared with <, such as an "
                "integer or a string");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

/// An ordering in which NaN has a place, so that it cannot pass for every other key.
struct key_order {
  template <class Key>
  bool operator()(Key const& left, Key const& right) const {
    if constexpr (std::floating_point<Key>) {
      if (std::isnan(right)) return !std::isnan(left);
    }
    return left < right;
  }
};

/// Gathers elements by `key_of(element)`, and yields a key with its group once that has
/// `size_of(key)` elements.
template <class Input, class KeyOf, class SizeOf>
struct group_stage {
  using item = yielded<Input>;
  using key = result_of<typename KeyOf::type, item const&>;
  using element = std::pair<key, std::vector<item>>;
  using unsaved = first_unsavable<key, item>;
  static constexpr properties adds = places_by_value;

  Input input;
  KeyOf key_of;
  SizeOf size_of;

  struct group {
    std::uint64_t wanted = 0;
    std::vector<item> items{};

    void transfer(archive& saved) { saved(wanted, items); }
  };
  using groups = std::map<key, group, key_order>;

  struct cursor {
    cursor_of<Input> input;
    KeyOf key_of;
    SizeOf size_of;
    bool is_zipped;
    groups open{};
    /// The group that closed last, without its elements.
    typename groups::node_type closed{};

    std::optional<element> next() {
      return regrouping(is_zipped, [&] { return next_group(); });
    }

    std::optional<element> next_group() {
      while (std::optional<item> arrived = input.next()) {
        auto const home = group_for(key(detail::call(*key_of, std::as_const(*arrived))));
        home->second.items.push_back(std::move(*arrived));
        if (home->second.items.size() >= home->second.wanted) return close(home);
      }
      if (open.empty()) return std::nullopt;
      return close(open.begin());
    }

    typename groups::iterator group_for(key wanted) {
      auto const known = open.find(wanted);
      if (known != open.end()) return known;
      auto const size = count_parameter((*size_of)(std::as_const(wanted)));
      group fresh{at_least(1, size, "group_by_window: the window size")};
      if (!closed) return open.emplace(std::move(wanted), std::move(fresh)).first;
      // Only a key that has just filled a window is trusted to fill another.
      if (closed.key() == wanted)
        fresh.items.reserve(std::min(fresh.wanted, closed.mapped().wanted));
      closed.key() = std::move(wanted);
      closed.mapped() = std::move(fresh);
      return open.insert(std::move(closed)).position;
    }

    element close(typename groups::iterator full) {
      closed = open.extract(full);
      return {closed.key(), std::move(closed.mapped().items)};
    }

    void transfer(archive& saved) {
      saved(open, input);
      expecting_same{saved}(*size_of);
    }
  };

  cursor open(context from) const {
    return {input.open(from.wanting(unbounded)), key_of, size_of, from.failures.is_zipped()};
  }
  cardinality size() const { return unknown; }
};

template <class Key>
using key_mistake =
    mistake_if<!std::copyable<Key> || !std::totally_ordered<Key>, mistakes::not_a_key<Key>>;

struct same_size {
  std::int64_t size;

  template <class Key>
  std::int64_t operator()(Key const& /*key*/) const {
    return size;
  }
  void expect_same(archive& saved) const {
    saved.expect(static_cast<std::uint64_t>(size), "window size");
  }
};

}  // namespace detail

namespace ops {

struct group_by_window : detail::stage_op<"group_by_window", 1, "key", "window_size">,
                         detail::binds<detail::group_stage> {
  template <class Input, class KeyOf, class SizeOf>
  using mistake = typename detail::call_check<typename KeyOf::type, detail::yielded<Input> const&,
                                              detail::key_mistake>::type;
};

}  // namespace ops

/// Yields a pair of a key and a vector of `window_size` elements with that key, whenever one is
/// full. What is left at the end comes by ascending key. `window_size` is an integer, or a function
/// of the key.
template <std::move_constructible KeyOf, std::move_constructible Size>
auto group_by_window(KeyOf key_of, Size window_size) {
  if constexpr (count<Size>) {
    std::int64_t const size = detail::count_parameter(window_size);
    detail::at_least(1, size, "group_by_window: the window size");
    return stream::group_by_window(std::move(key_of), detail::same_size{size});
  } else {
    return detail::adapt<ops::group_by_window>(detail::held<KeyOf>(std::move(key_of)),
                                               detail::held<Size>(std::move(window_size)));
  }
}

/// The elements of `reduce(key, window)`, a stream or a range, for each such pair.
template <std::move_constructible KeyOf, std::move_constructible Reduce,
          std::move_constructible Size>
auto group_by_window(KeyOf key_of, Reduce reduce, Size window_size) {
  return stream::group_by_window(std::move(key_of), std::move(window_size)) |
         stream::flat_map(std::move(reduce));
}

}  // namespace sinter::stream
