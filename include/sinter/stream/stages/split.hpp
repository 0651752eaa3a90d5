#pragma once

#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/random.hpp>

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

namespace sinter::stream {
namespace detail {

/// One side of a split. The side of a position depends on the seed, and never on the epoch.
struct split_side {
  double fraction;
  std::uint64_t seed;
  bool held_out;

  [[nodiscard]] bool has(std::uint64_t index) const {
    return (draws_for(purpose::split, seed, 0, index).uniform() < fraction) == held_out;
  }
};

template <class Input, class Side>
struct split_stage {
  using element = yielded<Input>;

  Input input;
  split_side side;

  struct cursor {
    static constexpr bool filters = true;

    cursor_of<Input> input;
    split_side side;
    std::uint64_t index = 0;

    std::optional<element> next() {
      for (;;) {
        bool const wanted = side.has(index++);
        std::optional<element> candidate = input.next();
        if (wanted || !candidate) return candidate;
      }
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      return push_counting(input, most, index,
                           [&sink, side = side](std::uint64_t position, element&& each) {
                             offer(side.has(position), std::move(each), sink);
                           });
    }
    void transfer(archive& saved) {
      saved.expect(std::bit_cast<std::uint64_t>(side.fraction), "fraction for split");
      saved.expect(side.seed, "seed for split");
      saved.expect(side.held_out ? 1 : 0, "side of the split");
      saved(index, input);
    }
  };

  cursor open(context from) const { return {input.open(from.wanting(unbounded)), side}; }
  cardinality size() const { return unknown; }
};

}  // namespace detail

namespace ops {

struct split : detail::stage_op<"split", 1, "side">, detail::binds<detail::split_stage> {
  template <class Input, class Side>
  using mistake = detail::leak_mistake<split, Input>;
};

}  // namespace ops

template <class Part>
struct split_parts {
  Part train;
  Part validation;
};

namespace detail {

template <class Input>
using split_part = attached<adaptor<ops::split, split_side>, Input>;

}  // namespace detail

/// Sends each element to `validation` with that probability, and otherwise to `train`. The choice
/// is the same in every epoch. Each part reads the whole input.
template <class Input>
  requires(!detail::is_mistake<detail::split_part<Input>>)
split_parts<detail::split_part<Input>> split(Input const& input, double validation_fraction,
                                             std::uint64_t seed = 0) {
  bool const is_fraction = validation_fraction >= 0 && validation_fraction <= 1;
  if (!is_fraction) {
    fail(
        {"split: the fraction must be between 0 and 1, not ", std::to_string(validation_fraction)});
  }
  auto const side = [&](bool held_out) {
    return detail::adapt<ops::split>(detail::split_side{validation_fraction, seed, held_out});
  };
  return {input | side(false), input | side(true)};
}

template <class Input>
  requires detail::is_mistake<detail::split_part<Input>>
split_parts<detail::split_part<Input>> split(Input const& /*input*/, double /*validation_fraction*/,
                                             std::uint64_t /*seed*/ = 0) {
  return {};
}

}  // namespace sinter::stream
