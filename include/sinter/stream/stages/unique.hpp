#pragma once

#include <sinter/stream/core/op.hpp>

#include <concepts>
#include <functional>
#include <optional>
#include <set>
#include <unordered_set>
#include <utility>

namespace sinter::mistakes {

template <class Key>
struct cannot_tell_apart {
  static_assert(accepts_type<Key>,
                "sinter: unique keeps a copy of each value, which needs std::hash or <; give it a "
                "function that returns such a key");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

template <class Key>
concept hashable =
    std::equality_comparable<Key> && requires(Key const& key) { std::hash<Key>{}(key); };

template <class Key>
using distinct_mistake = mistake_if<!can_copy<Key> || !(hashable<Key> || std::totally_ordered<Key>),
                                    mistakes::cannot_tell_apart<Key>>;

template <class Input, class KeyOf>
struct unique_stage {
  using element = yielded<Input>;
  using key = result_of<typename KeyOf::type, element const&>;
  using unsaved = first_unsavable<key>;
  static constexpr properties adds = places_by_value;

  Input input;
  KeyOf key_of;

  struct cursor {
    cursor_of<Input> input;
    KeyOf key_of;
    std::conditional_t<hashable<key>, std::unordered_set<key>, std::set<key>> seen{};

    std::optional<element> next() {
      for (;;) {
        std::optional<element> candidate = input.next();
        if (!candidate || is_new(detail::call(*key_of, std::as_const(*candidate))))
          return candidate;
      }
    }
    bool is_new(key const& value) { return seen.insert(value).second; }
    bool is_new(std::same_as<std::string_view> auto text) { return seen.insert(key(text)).second; }

    void transfer(archive& saved) { saved(seen, input); }
  };

  cursor open(context from) const { return {input.open(from.wanting(unbounded)), key_of}; }
  cardinality size() const { return unknown; }
};

}  // namespace detail

namespace ops {

struct unique : detail::stage_op<"unique", 1, "key">, detail::binds<detail::unique_stage> {
  template <class Input, class KeyOf>
  using mistake = typename detail::call_check<typename KeyOf::type, detail::yielded<Input> const&,
                                              detail::distinct_mistake>::type;
};

}  // namespace ops

/// The first element with each value, or with each `key_of(element)`. It remembers every one.
template <std::move_constructible KeyOf = std::identity>
auto unique(KeyOf key_of = {}) {
  return detail::adapt<ops::unique>(detail::held<KeyOf>(std::move(key_of)));
}

}  // namespace sinter::stream
