#pragma once

#include <sinter/stream/core/op.hpp>
#include <sinter/stream/core/random.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

// Stages that select by position. They count a pull before they make it, so a failed element keeps
// its position and complementary selections stay complementary.

namespace sinter::stream {
namespace detail {

template <class Input, class Count>
struct take_stage {
  using element = yielded<Input>;

  Input input;
  std::int64_t count;

  struct cursor {
    cursor_of<Input> input;
    std::uint64_t limit;
    std::uint64_t taken = 0;

    std::optional<element> next() {
      if (taken >= limit) return std::nullopt;
      ++taken;
      return input.next();
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      if (taken >= limit) return false;
      return push_counting(
          input, std::min(most, limit - taken), taken,
          [&](std::uint64_t /*position*/, element&& each) { sink(std::move(each)); });
    }
    void transfer(archive& saved) {
      saved.expect(limit, "count for take");
      saved(taken, input);
    }
  };

  cursor open(context from) const {
    return {input.open(from.wanting(std::min(from.demand, limit_of(count)))), limit_of(count)};
  }
  cardinality size() const {
    return count < 0 ? input.size() : shorter_of(input.size(), cardinality(limit_of(count)));
  }
};

/// Yields positions `first`, `first + step` and so on. The others are computed and dropped.
template <class Input>
struct stride_stage {
  using element = yielded<Input>;

  Input input;
  std::uint64_t first;
  std::uint64_t step;

  struct cursor {
    cursor_of<Input> input;
    std::uint64_t first;
    std::uint64_t step;
    std::uint64_t to_drop = first;

    std::optional<element> next() {
      if (first == unbounded) return std::nullopt;
      while (to_drop != 0) {
        --to_drop;
        if (!input.next()) return std::nullopt;
      }
      to_drop = step - 1;
      return input.next();
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      if (to_drop == 0 && step == 1) return push_from(input, most, sink);
      if (first == unbounded) return false;
      std::uint64_t const distance = step;
      std::uint64_t wanted = to_drop;
      std::uint64_t passed = 0;
      // The wanted element is passed only if it failed.
      at_exit const keep_place(
          [&] { to_drop = wanted + (wanted < passed ? distance : 0) - passed; });
      std::uint64_t const pulls = saturated_sum(wanted + 1, saturated_product(most - 1, distance));
      return push_counting(input, step == 1 ? wanted : pulls, passed,
                           [&](std::uint64_t position, element&& each) {
                             if (position != wanted) return;
                             wanted += distance;
                             sink(std::move(each));
                           });
    }
    void transfer(archive& saved) {
      saved.expect(first, "count for skip, or shard index");
      saved.expect(step, "number of shards");
      saved(to_drop, input);
    }
  };

  cursor open(context from) const {
    auto const pulls = saturated_sum(first, saturated_product(from.demand, step) - (step - 1));
    bool const bounded = from.demand != unbounded && from.demand != 0;
    return {input.open(bounded ? from.wanting(pulls) : from), first, step};
  }
  cardinality size() const {
    if (first == unbounded) return cardinality(0);
    return every_nth(without_first(input.size(), first), step);
  }
  /// A stream that is shifted by `skip` and then zipped with itself must still shuffle alike.
  std::uint64_t salt(purpose use, std::uint64_t /*seed*/) const {
    bool const keeps_draws = step == 1 && (first == 0 || use == purpose::shuffle);
    return keeps_draws ? 0 : mix(step, first);
  }
};

template <class Input, class Predicate>
struct take_while_stage {
  using element = yielded<Input>;
  /// Where it ends decides the positions of a stream that is concatenated to it.
  static constexpr properties adds = places_by_value;

  Input input;
  Predicate predicate;

  struct cursor {
    cursor_of<Input> input;
    Predicate predicate;
    bool ended = false;

    std::optional<element> next() {
      if (ended) return std::nullopt;
      std::optional<element> candidate = input.next();
      if (candidate && detail::call(*predicate, std::as_const(*candidate))) return candidate;
      ended = true;
      return std::nullopt;
    }
    void transfer(archive& saved) { saved(ended, input); }
  };

  cursor open(context from) const { return {input.open(from), predicate}; }
  cardinality size() const { return unknown; }
};

}  // namespace detail

namespace ops {

struct take : detail::stage_op<"take", 1, "count">, detail::binds<detail::take_stage> {};

struct skip : detail::stage_op<"skip", 1, "count"> {
  template <class Input, class Count>
  using mistake = detail::leak_mistake<skip, Input>;

  template <class Input>
  static detail::stride_stage<Input> bind(Input input, std::int64_t count) {
    return {std::move(input), detail::limit_of(count), 1};
  }
};

struct shard : detail::stage_op<"shard", 1, "shards", "index"> {
  template <class Input, class... Parameters>
  using mistake = detail::leak_mistake<shard, Input>;

  template <class Input>
  static detail::stride_stage<Input> bind(Input input, std::int64_t shards, std::uint64_t index) {
    return {std::move(input), index, detail::limit_of(shards)};
  }
};

struct take_while : detail::stage_op<"take_while", 1, "predicate">,
                    detail::binds<detail::take_while_stage> {
  template <class Input, class Held>
  using mistake = detail::predicate_mistake<typename Held::type, detail::yielded<Input>>;
};

}  // namespace ops

/// The first `elements`, or all if that is negative. Nothing beyond them is pulled.
template <count Count>
auto take(Count elements) {
  return detail::adapt<ops::take>(detail::count_parameter(elements));
}

/// All but the first `elements`, or nothing if that is negative.
template <count Count>
auto skip(Count elements) {
  return detail::adapt<ops::skip>(detail::count_parameter(elements));
}

/// The elements whose position leaves `index` when divided by `shards`.
template <count Shards, count Index>
auto shard(Shards shards, Index index) {
  auto const parts = detail::count_parameter(shards);
  auto const last = detail::at_least(1, parts, "shard: the number of shards") - 1;
  auto const part = detail::at_least(0, detail::count_parameter(index), "shard: the index");
  detail::require_at_most(last, part, "shard: the index");
  return detail::adapt<ops::shard>(parts, part);
}

/// The elements before the first that fails `predicate`.
template <std::move_constructible Predicate>
auto take_while(Predicate predicate) {
  return detail::adapt<ops::take_while>(detail::held<Predicate>(std::move(predicate)));
}

}  // namespace sinter::stream
