#pragma once

#include <sinter/expr/row.hpp>
#include <sinter/stream/core/value_hash.hpp>
#include <sinter/stream/stages/split.hpp>

#include <cstdint>
#include <utility>

namespace sinter::mistakes {

template <class Key>
struct not_a_split_key {
  static_assert(accepts_type<Key>,
                "sinter: the key of a split must be a number, text or a time, or an optional, "
                "tuple or vector of these");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

template <class KeyOf>
struct has_key_on_side {
  KeyOf key_of;
  split_side side;

  template <class Element>
  bool operator()(Element const& element) const {
    return side.has(stable_hash(detail::call(*key_of, element)));
  }
  void expect_same(archive& saved) const { side.transfer(saved); }
};

template <class Input, class KeyOf, class Side>
struct keyed_split_stage {
  using element = yielded<Input>;
  using filter = step_stage<Input, selecting<has_key_on_side<KeyOf>>>;
  using cursor = cursor_of<filter>;
  static constexpr properties adds = filter::adds;

  Input input;
  KeyOf key_of;
  split_side side;

  /// The keys that an earlier split let through must be drawn anew, or they would all stay on its
  /// side again. Nothing else before it changes the side of a key.
  cursor open(context from) const {
    split_side own = side;
    detail::for_each_stage(input, [&](auto const& stage) {
      if constexpr (requires { stage.key_seed(); }) {
        if (stage.key_seed() == side.seed) own.seed = mix(own.seed, 1);
      }
    });
    return filter{input, {held<has_key_on_side<KeyOf>>({key_of, own})}}.open(from);
  }
  cardinality size() const { return unknown; }
  std::uint64_t salt(purpose /*use*/, std::uint64_t /*seed*/) const { return side.salt(); }
  std::uint64_t key_seed() const { return side.seed; }
};

template <class Key>
using split_key_mistake = mistake_if<!stably_hashable<Key>, mistakes::not_a_split_key<Key>>;

/// A column as a key function.
template <class Column>
struct cell_in {
  template <class Row, class Access = sinter::detail::row_access<Row>>
  static constexpr int position = [] {
    for (std::size_t i = 0; i < Access::schema.size(); ++i) {
      if (Access::schema[i].name == Column::spec.name) return static_cast<int>(i);
    }
    return -1;
  }();

  template <row_like Row>
    requires(position<Row> >= 0)
  auto const& operator()(Row const& row) const {
    using access = sinter::detail::row_access<Row>;
    constexpr auto index = static_cast<std::size_t>(position<Row>);
    using cell = boost::mp11::mp_at_c<typename access::cells, index>;
    return *static_cast<cell const*>(access::addresses(row)[index]);
  }
};

template <class Key>
auto key_function(Key key) {
  if constexpr (requires { column_spec{Key::spec}; }) {
    return held<cell_in<Key>>({});
  } else {
    return held<Key>(std::move(key));
  }
}

}  // namespace detail

namespace ops {

struct split_by_key : detail::stage_op<"split_by_key", 1, "key", "side">,
                      detail::binds<detail::keyed_split_stage> {
  template <class Input, class KeyOf, class Side>
  using mistake = typename detail::call_check<typename KeyOf::type, detail::yielded<Input> const&,
                                              detail::split_key_mistake>::type;
};

}  // namespace ops

/// Sends all elements with one key to the same part: to `validation` for about that fraction of the
/// keys. `key` is a column, or a function of the element. The side depends only on the key's value,
/// the fraction and the seed, so it survives added, dropped, repeated and reordered elements.
template <
    class Input, std::move_constructible Key,
    class Part = detail::attached<
        detail::adaptor<ops::split_by_key, decltype(detail::key_function(std::declval<Key>())),
                        detail::split_side>,
        Input>>
split_parts<Part> split_by_key([[maybe_unused]] Input const& input, [[maybe_unused]] Key key,
                               double validation_fraction,
                               [[maybe_unused]] std::uint64_t seed = 0) {
  detail::require_fraction(validation_fraction);
  if constexpr (detail::is_mistake<Part>) {
    return {};
  } else {
    auto const key_of = detail::key_function(std::move(key));
    auto const side = [&](bool held_out) {
      return detail::adapt<ops::split_by_key>(
          key_of, detail::split_side{validation_fraction, seed, held_out});
    };
    return {input | side(false), input | side(true)};
  }
}

}  // namespace sinter::stream
