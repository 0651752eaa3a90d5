#pragma once

#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/upstream.hpp>
#include <sinter/stream/sources/from_range.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

// Stages that turn each element into a stream of its own.

namespace sinter::mistakes {

template <class Result>
struct not_a_sequence {
  static_assert(accepts_type<Result>,
                "sinter: this function must return a stream or a range; use map for one element");
};

}  // namespace sinter::mistakes

namespace sinter::stream {

struct interleave_options {
  /// How many elements to take from an inner stream before going on to the next.
  std::int64_t block_length = 1;
};

namespace detail {

template <class Result>
using sequence_mistake = mistake_if<!std::ranges::input_range<Result> && !reported<Result>,
                                    mistakes::not_a_sequence<Result>>;

/// An element is lent to the function if possible, so that it is still there to be saved.
template <class Function, class Element>
using expansion_argument = std::conditional_t<can_copy<Element> && takes<Function, Element const&>,
                                              Element const&, Element>;

/// The stream that a function makes of one element. The element stays at one address for as long as
/// that stream runs, so the stream may refer to it.
template <class Outer, class Function>
class expansion {
  using argument = expansion_argument<Function, Outer>;

  static auto stream_for(Function const& function, Outer& outer) {
    if constexpr (any_stream<returned<Function, argument>>) {
      return detail::call(function, static_cast<argument&&>(outer));
    } else {
      return stream::from_range(detail::call(function, static_cast<argument&&>(outer)));
    }
  }

  using inner = decltype(stream_for(std::declval<Function const&>(), std::declval<Outer&>()));

 public:
  using element = typename inner::element;
  /// An inner stream is made anew for each pass, so it may be one that can be read only once.
  static constexpr properties adds =
      (inner::facts::all & ~(single_pass | may_overlap)) | places_by_value;
  using unsaved = first_mistake<std::conditional_t<std::is_reference_v<argument>, void, Outer>,
                                first_unsavable<Outer>,
                                std::conditional_t<std::is_void_v<typename inner::facts::obstacle>,
                                                   void, typename inner::shape>>;

  [[nodiscard]] bool active() const { return cursor_.has_value(); }

  void start(Function const& function, Outer&& outer, context from) {
    if (!outer_) outer_ = std::make_unique<std::optional<Outer>>();
    epoch_ = from.epoch;
    cursor_.emplace(
        detail::stage_of(stream_for(function, outer_->emplace(std::move(outer)))).open(from));
  }

  std::optional<element> next() {
    if (!cursor_) return std::nullopt;
    std::optional<element> found = cursor_->next();
    if (!found) cursor_.reset();
    return found;
  }

  template <class Sink>
  bool push(std::uint64_t most, Sink& sink) {
    if (cursor_ && !push_from(*cursor_, most, sink)) cursor_.reset();
    return active();
  }

  /// Loading calls the function once more on the saved element.
  void transfer(archive& saved, Function const& function, context from) {
    if (!saved.exchange(active())) return;
    saved(epoch_);
    if (saved.loading()) {
      start(function, saved.exchange(Outer{}), from.in_epoch(epoch_));
    } else if (std::optional<Outer>& outer = *outer_) {
      saved(*outer);
    }
    if (cursor_) saved(*cursor_);
  }

 private:
  std::unique_ptr<std::optional<Outer>> outer_;
  std::optional<cursor_of<stage_type<inner>>> cursor_;
  std::uint64_t epoch_ = 0;
};

template <class Input, class Held, class... Lengths>
struct interleave_stage {
  using slot = expansion<yielded<Input>, typename Held::type>;
  using element = typename slot::element;
  using unsaved = typename slot::unsaved;
  static constexpr properties adds = slot::adds;

  Input input;
  Held function;
  std::uint64_t cycle_length = 1;
  std::uint64_t block_length = unbounded;

  struct cursor {
    cursor_of<Input> input;
    Held function;
    context from;
    std::vector<slot> slots;
    std::uint64_t block_length;
    std::uint64_t turn = 0;
    std::uint64_t taken_in_turn = 0;
    std::uint64_t started = 0;
    std::uint64_t active = 0;
    bool input_ended = false;

    /// A slot that turns out to be exhausted loses its turn, and is refilled at its next.
    std::optional<element> next() {
      while (!input_ended || active != 0) {
        slot& current = slots[turn];
        if (!current.active() && !input_ended) refill(current);
        bool const was_active = current.active();
        if (std::optional<element> found = current.next()) {
          if (++taken_in_turn == block_length) pass_turn();
          return found;
        }
        if (was_active) --active;
        pass_turn();
      }
      return std::nullopt;
    }

    /// A lone slot has no turns to take, so its stream can run as one loop.
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      if (block_length == 1) return push_in_turns(most, sink);
      if (slots.size() != 1 || block_length != unbounded) return push_one_by_one(*this, most, sink);
      slot& only = slots.front();
      if (!only.active() && !input_ended) refill(only);
      if (!only.active()) return false;
      if (!only.push(most, sink)) --active;
      return true;
    }

    /// One element from each slot, up to a slot that needs refilling.
    template <class Sink>
    bool push_in_turns(std::uint64_t most, Sink& sink) {
      if (!slots[turn].active()) return push_one_by_one(*this, 1, sink);
      slot* const first = slots.data();
      slot* const end = first + slots.size();
      slot* current = first + turn;
      at_exit const keep_turn([&] { turn = static_cast<std::uint64_t>(current - first); });
      for (; most != 0 && current->active(); --most) {
        std::optional<element> found = current->next();
        if (++current == end) current = first;
        if (found) {
          sink(std::move(*found));
        } else {
          --active;
        }
      }
      return true;
    }

    void refill(slot& empty) {
      // Inner streams that shuffle must not all shuffle alike.
      context const inner = from.in_epoch(mix(from.epoch, started++));
      regrouping(from.failures.is_zipped(), [&] {
        std::optional<yielded<Input>> outer = input.next();
        input_ended = !outer;
        if (input_ended) return;
        empty.start(*function, std::move(*outer), inner);
        ++active;
      });
    }

    void pass_turn() {
      taken_in_turn = 0;
      if (++turn == slots.size()) turn = 0;
    }

    void transfer(archive& saved) {
      saved.expect(slots.size(), "cycle length");
      saved.expect(block_length, "block length");
      saved(turn, taken_in_turn, started, active, input_ended, input);
      archive::require_fit(turn < slots.size());
      for (slot& each : slots) each.transfer(saved, *function, from);
    }
  };

  cursor open(context from) const {
    context const inner = from.in_epoch(salted_seed(input, from, purpose::inner, from.epoch));
    return {input.open(from.wanting(unbounded)), function, inner, std::vector<slot>(cycle_length),
            block_length};
  }
  static std::uint64_t salt(purpose use, std::uint64_t /*seed*/) {
    return use == purpose::inner && (adds & draws) != 0 ? 1 : 0;
  }
  /// The inner streams do not exist yet, so only their type can tell.
  static bool trims_text() { return (adds & may_trim) != 0; }
  cardinality size() const { return unknown; }
};

template <class Input, class Held>
using expansion_mistake =
    typename call_check<typename Held::type,
                        expansion_argument<typename Held::type, yielded<Input>>,
                        sequence_mistake>::type;

}  // namespace detail

namespace ops {

struct flat_map : detail::stage_op<"flat_map", 1, "function">,
                  detail::binds<detail::interleave_stage> {
  template <class Input, class Held>
  using mistake = detail::expansion_mistake<Input, Held>;
};

struct interleave : detail::stage_op<"interleave", 1, "function", "cycle_length", "block_length">,
                    detail::binds<detail::interleave_stage> {
  template <class Input, class Held, class... Lengths>
  using mistake = detail::expansion_mistake<Input, Held>;
};

}  // namespace ops

/// The elements of `function(element)`, a stream or a range, for one element after another.
template <std::move_constructible Function>
auto flat_map(Function function) {
  return detail::adapt<ops::flat_map>(detail::held<Function>(std::move(function)));
}

/// The same, but taking turns among `cycle_length` inner streams. If those end in `prefetch`, they
/// are read side by side.
template <std::move_constructible Function>
auto interleave(Function function, std::int64_t cycle_length, interleave_options options = {}) {
  constexpr std::uint64_t longest_cycle = 65536;
  constexpr std::string_view what = "interleave: the cycle length";
  std::uint64_t const cycle = detail::at_least(1, cycle_length, what);
  detail::require_at_most(longest_cycle, cycle, what);
  return detail::adapt<ops::interleave>(
      detail::held<Function>(std::move(function)), cycle,
      detail::at_least(1, options.block_length, "interleave: the block length"));
}

}  // namespace sinter::stream
