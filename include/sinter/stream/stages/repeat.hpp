#pragma once

#include <sinter/stream/core/op.hpp>
#include <sinter/stream/core/upstream.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace sinter::mistakes {

template <class Element>
struct cannot_repeat {
  static_assert(accepts_type<Element>,
                "sinter: this stream can be read only once, so it cannot be repeated; put cache() "
                "before repeat");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

/// Counts the rounds in a row that a filter has left empty. One that drops at random will let
/// something through again, but nothing shows whether it can, so the search has an end.
class empty_rounds {
 public:
  /// Notes one more, and returns whether another is worth trying.
  bool go_on(stop_flag const* outer) {
    if (!watch_) {
      watch_ = std::make_unique<watch>();
      watch_->flag.outer = outer;
    }
    if (count_++ == 0) watch_->looks = 0;
    return count_ < most_rounds && watch_->looks < most_looks;
  }
  void reset() { count_ = 0; }

  /// The flag for the next round's sources.
  [[nodiscard]] stop_flag const* flag_or(stop_flag const* outer) const {
    return count_ == 0 ? outer : &watch_->flag;
  }

 private:
  static constexpr std::uint64_t most_rounds = std::uint64_t{1} << 18U;
  static constexpr std::uint64_t most_looks = std::uint64_t{1} << 22U;

  struct watch {
    std::atomic<std::uint64_t> looks = 0;
    stop_flag flag{.looks = &looks};
  };

  std::unique_ptr<watch> watch_;
  std::uint64_t count_ = 0;
};

/// Without a filter, an empty round means an empty source.
struct no_empty_rounds {
  static bool go_on(stop_flag const* /*outer*/) { return false; }
  static void reset() {}
  static stop_flag const* flag_or(stop_flag const* outer) { return outer; }
};

template <class Input, class Count>
struct repeat_stage {
  using element = yielded<Input>;
  static constexpr bool at_most_once =
      std::same_as<Count, fixed<0>> || std::same_as<Count, fixed<1>>;
  static constexpr properties adds = at_most_once ? 0 : repeats;

  Input input;
  std::int64_t count;

  class cursor {
   public:
    cursor(Input source, std::uint64_t rounds, context from)
        : source_(std::move(source)), rounds_(rounds), from_(from) {}

    std::optional<element> next() {
      at_exit const count_pull([&] { ++pulls_; });
      while (round_ < rounds_) {
        if (std::optional<element> found = current().next()) {
          yielded_any_ = true;
          return found;
        }
        end_round();
      }
      return std::nullopt;
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      if (round_ >= rounds_) return false;
      auto const pass_on = [&](std::uint64_t /*position*/, element&& each) {
        yielded_any_ = true;
        sink(std::move(each));
      };
      if (!push_counting(current(), most, pulls_, pass_on)) end_round();
      return true;
    }
    void transfer(archive& saved) {
      saved.expect(rounds_, "count for repeat");
      saved(round_, pulls_, earlier_pulls_, yielded_any_);
      saved(current());
    }

   private:
    /// Round r of epoch e is the input's epoch e * rounds + r, so that `repeat(2)` gives what two
    /// iterations would.
    [[nodiscard]] context round_context() const {
      std::uint64_t const stride = rounds_ == unbounded ? std::uint64_t{1} << 40U : rounds_;
      std::uint64_t const pulls_left = from_.demand - std::min(from_.demand, earlier_pulls_);
      std::uint64_t first = 0;
      bool const overflows = __builtin_mul_overflow(from_.epoch, stride, &first);
      if (overflows && !from_.is_version_1) first = mix(from_.epoch, stride);
      return from_.in_epoch(first + round_)
          .wanting(pulls_left)
          .stopped_by(empty_.flag_or(from_.stop));
    }

    cursor_of<Input>& current() {
      return current_ ? *current_ : current_.emplace(source_.open(round_context()));
    }

    void end_round() {
      bool const is_empty = !std::exchange(yielded_any_, false);
      if (!is_empty) empty_.reset();
      // Repeating nothing for ever would never return. But the next round may differ if the filter
      // draws, or if an earlier round has shown that rounds differ.
      bool const may_differ = (properties_of<Input> & drops_at_random) != 0 || round_ != 0;
      bool const ends =
          is_empty && rounds_ == unbounded && !(may_differ && empty_.go_on(from_.stop));
      round_ = ends ? rounds_ : round_ + 1;
      if (round_ == rounds_) return;
      earlier_pulls_ = pulls_;
      if constexpr (reopens) {
        source_.reopen(current(), round_context());
      } else {
        current_.reset();
      }
    }

    /// A fused shuffle starts its next round in place, and so keeps its buffer.
    static constexpr bool reopens =
        requires(Input const& stage, cursor_of<Input>& spent) { stage.reopen(spent, context{}); };

    Input source_;
    std::uint64_t rounds_;
    context from_;
    [[no_unique_address]] std::conditional_t<(properties_of<Input> & drops) != 0, empty_rounds,
                                             no_empty_rounds> empty_;
    std::optional<cursor_of<Input>> current_;
    std::uint64_t round_ = 0;
    std::uint64_t pulls_ = 0;
    /// Those that came before this round.
    std::uint64_t earlier_pulls_ = 0;
    bool yielded_any_ = false;
  };

  cursor open(context from) const { return {input, limit_of(count), from}; }
  bool has_rounds() const { return count != 1; }
  cardinality size() const {
    cardinality const once = input.size();
    if (count == 0 || once == 0) return cardinality(0);
    if (!once.is_finite()) return once;
    return count < 0 ? infinite : counted(saturated_product(once.count(), limit_of(count)));
  }
};

}  // namespace detail

namespace ops {

struct repeat : detail::stage_op<"repeat", 1, "count">, detail::binds<detail::repeat_stage> {
  template <class Input, class Count>
  using mistake = detail::mistake_if<Input::has(detail::single_pass),
                                     mistakes::cannot_repeat<detail::yielded<Input>>>;
};

}  // namespace ops

/// The input `times` over, or for ever if that is negative. Each round is a new epoch.
template <count Count = int>
auto repeat(Count times = -1) {
  return detail::adapt<ops::repeat>(detail::count_parameter(times));
}

}  // namespace sinter::stream
