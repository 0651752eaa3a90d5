#pragma once

#include <sinter/stream/core/padding.hpp>
#include <sinter/stream/core/value_hash.hpp>
#include <sinter/stream/stages/batch.hpp>
#include <sinter/stream/stages/group_by_window.hpp>
#include <sinter/stream/stages/map.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace sinter::mistakes {

template <class Element>
struct nothing_to_pad {
  static_assert(accepts_type<Element>,
                "sinter: padding needs elements that are vectors, or tuples with a vector in them; "
                "use batch for others");
};

template <class Result>
struct not_a_length {
  static_assert(accepts_type<Result>, "sinter: the length function must return an integer");
};

}  // namespace sinter::mistakes

namespace sinter::stream {

struct padding_options {
  /// The length of every element's outermost sequences; 0 means the longest in each batch. An
  /// element that is longer fails.
  std::int64_t length = 0;
  /// Whether to leave out batches that are short.
  bool drop_remainder = false;
};

namespace detail {

/// The step before batching checks each element, and the step after it pads each batch.
template <class Padding, bool Batched>
struct padding_step {
  held<Padding> rule;

  static constexpr bool drops = false;
  template <class Element>
  using result = Element;

  template <class Element, class Sink>
  void operator()(Element&& element, Sink&& sink) const {
    if constexpr (Batched) {
      (*rule).apply(element);
    } else {
      (*rule).check(element);
    }
    sink(std::forward<Element>(element));
  }
  void expect_same(archive& saved) const {
    saved.expect((*rule).length, "padded length");
    if constexpr (stably_hashable<decltype((*rule).value)>)
      saved.expect(stable_hash((*rule).value), "padding value");
  }
};

template <class Padding>
using checking_length = padding_step<Padding, false>;

template <class Padding>
using padding_batch = padding_step<Padding, true>;

struct buckets {
  std::vector<std::int64_t> boundaries;
  std::vector<std::int64_t> batch_sizes;

  std::int64_t operator()(std::size_t bucket) const { return batch_sizes[bucket]; }
  void expect_same(archive& saved) const {
    saved.expect(stable_hash(std::pair(boundaries, batch_sizes)), "boundary or batch size");
  }
};

template <class Length>
struct bucket_of {
  held<Length> length_of;
  held<buckets> table;

  template <class Element>
  std::size_t operator()(Element const& element) const {
    std::int64_t const length = count_parameter(detail::call(*length_of, element));
    std::vector<std::int64_t> const& boundaries = (*table).boundaries;
    auto const above = std::upper_bound(boundaries.begin(), boundaries.end(), length);
    return static_cast<std::size_t>(above - boundaries.begin());
  }
};

/// Takes the batch out of a pair of bucket and batch, unless it is a remainder to be dropped.
struct emptying_bucket {
  held<buckets> table;
  bool drop_remainder;

  static constexpr bool drops = true;
  template <class Group>
  using result = typename Group::second_type;

  template <class Group, class Sink>
  void operator()(Group&& group, Sink&& sink) const {
    if (drop_remainder && std::cmp_less(group.second.size(), (*table)(group.first))) return;
    sink(std::forward<Group>(group).second);
  }
  void expect_same(archive& saved) const { saved.expect(drop_remainder ? 1 : 0, "drop_remainder"); }
};

/// A stage made of others, one of which holds `Item`s between pulls.
template <class Stage, class Item>
struct holding : Stage {
  using unsaved = first_unsavable<Item>;
};

template <class Input>
using padding_mistake =
    mistake_if<!has_sequence<yielded<Input>>, mistakes::nothing_to_pad<yielded<Input>>>;

template <class Result>
using length_mistake = mistake_if<!integer<Result>, mistakes::not_a_length<Result>>;

template <class Value>
held<padding<Value>> padding_for(padding_options options, Value value) {
  return held<padding<Value>>({at_least(0, options.length, "the padded length"), std::move(value)});
}

inline held<buckets> checked(buckets table) {
  if (table.batch_sizes.size() != table.boundaries.size() + 1) {
    fail({"bucket_by_sequence_length: there must be one more batch size than boundaries"});
  }
  if (std::adjacent_find(table.boundaries.begin(), table.boundaries.end(),
                         std::greater_equal<>()) != table.boundaries.end()) {
    fail({"bucket_by_sequence_length: the boundaries must ascend"});
  }
  for (std::int64_t const size : table.batch_sizes) {
    at_least(1, size, "bucket_by_sequence_length: a batch size");
  }
  return held<buckets>(std::move(table));
}

}  // namespace detail

namespace ops {

struct padded_batch : detail::stage_op<"padded_batch", 1, "size", "padding", "drop_remainder"> {
  template <class Input, class... Parameters>
  using mistake = detail::padding_mistake<Input>;

  template <class Input, class Padding>
  static auto bind(Input input, std::uint64_t size, detail::held<Padding> rule,
                   bool drop_remainder) {
    auto checked = map::bind(std::move(input), detail::checking_length<Padding>{rule});
    auto batches = batch::bind(std::move(checked), size, drop_remainder);
    return map::bind(std::move(batches), detail::padding_batch<Padding>{rule});
  }
};

struct bucket_by_sequence_length : detail::stage_op<"bucket_by_sequence_length", 1, "length",
                                                    "buckets", "padding", "drop_remainder"> {
  template <class Input, class Held, class... Parameters>
  using mistake = detail::first_mistake<
      detail::padding_mistake<Input>,
      typename detail::call_check<typename Held::type, detail::yielded<Input> const&,
                                  detail::length_mistake>::type>;

  template <class Input, class Length, class Padding>
  static auto bind(Input input, detail::held<Length> length_of,
                   detail::held<detail::buckets> const& table, detail::held<Padding> rule,
                   bool drop_remainder) {
    using detail::bucket_of;
    auto checked = map::bind(std::move(input), detail::checking_length<Padding>{rule});
    auto groups = group_by_window::bind(std::move(checked),
                                        detail::held<bucket_of<Length>>({length_of, table}), table);
    auto batches =
        map::bind(std::move(groups), detail::chained(detail::emptying_bucket{table, drop_remainder},
                                                     detail::padding_batch<Padding>{rule}));
    return detail::holding<decltype(batches), detail::yielded<Input>>{std::move(batches)};
  }
};

}  // namespace ops

/// `batch`, with the vectors in each batch padded at their ends to one length. Vectors within them
/// are padded too. `value` is one padding value, or a tuple with one for each part of the element.
template <std::copyable Value = detail::default_padding>
auto padded_batch(std::int64_t size, padding_options options = {}, Value value = {}) {
  return detail::adapt<ops::padded_batch>(detail::at_least(1, size, "padded_batch: the size"),
                                          detail::padding_for(options, std::move(value)),
                                          options.drop_remainder);
}

/// Padded batches of elements of similar length. Bucket i takes lengths from `boundaries[i - 1]` up
/// to, but without, `boundaries[i]`, in batches of `batch_sizes[i]`.
template <std::move_constructible Length, std::copyable Value = detail::default_padding>
auto bucket_by_sequence_length(Length length_of, std::vector<std::int64_t> boundaries,
                               std::vector<std::int64_t> batch_sizes, padding_options options = {},
                               Value value = {}) {
  return detail::adapt<ops::bucket_by_sequence_length>(
      detail::held<Length>(std::move(length_of)),
      detail::checked({std::move(boundaries), std::move(batch_sizes)}),
      detail::padding_for(options, std::move(value)), options.drop_remainder);
}

}  // namespace sinter::stream
