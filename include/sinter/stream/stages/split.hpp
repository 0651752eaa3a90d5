#pragma once

#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/upstream.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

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
  [[nodiscard]] std::uint64_t salt() const {
    return fingerprint_of(held_out ? "held out" : "kept");
  }
  void transfer(archive& saved) const {
    saved.expect(std::bit_cast<std::uint64_t>(fraction), "fraction for split");
    saved.expect(seed, "seed for split");
    saved.expect(held_out ? 1 : 0, "side of the split");
  }
};

inline void require_fraction(double fraction) {
  if (fraction >= 0 && fraction <= 1) return;
  fail({"split: the fraction must be between 0 and 1, not ", std::to_string(fraction)});
}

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
    void transfer(archive& saved) { saved(side, index, input); }
  };

  cursor open(context from) const { return {input.open(from.wanting(unbounded)), side}; }
  cardinality size() const { return unknown; }
  std::uint64_t salt(purpose /*use*/, std::uint64_t /*seed*/) const { return side.salt(); }
};

/// The sources that feed a stream, each by its `source_id()`.
template <class Stage>
std::vector<std::uint64_t> sources_of(Stage const& last) {
  std::vector<std::uint64_t> ids;
  detail::for_each_stage(last, [&](auto const& stage) {
    if constexpr (requires { stage.source_id(); }) ids.push_back(stage.source_id());
  });
  return ids;
}

template <class Inputs>
bool share_a_source(Inputs const& inputs) {
  std::vector<std::uint64_t> earlier;
  bool shared = false;
  boost::hana::for_each(inputs, [&](auto const& input) {
    std::vector<std::uint64_t> const own = detail::sources_of(input);
    shared = shared || std::ranges::find_first_of(own, earlier) != own.end();
    earlier.insert(earlier.end(), own.begin(), own.end());
  });
  return shared;
}

/// Refuses the ways for an element to come twice that only run-time values show.
template <class Stage>
void refuse_overlap(Stage const& last) {
  detail::for_each_stage(last, []<class Each>(Each const& stage) {
    std::string_view cause;
    if constexpr (requires { stage.overlaps(); }) {
      if (stage.overlaps()) cause = "the windows overlap";
    } else if constexpr (requires { Each::takes_turns; }) {
      if (detail::share_a_source(stage.inputs)) cause = "concatenate reads one source twice";
    }
    if (cause.empty()) return;
    fail({"split: ", cause,
          ", so held-out elements would be trained on; split before that, use split_by_key, or "
          "put allow_overlap() before the split"});
  });
}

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
  detail::require_fraction(validation_fraction);
  if constexpr (!Input::facts::has(detail::may_overlap))
    detail::refuse_overlap(detail::stage_of(input));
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
