#pragma once

#include <sinter/core/fingerprint.hpp>
#include <sinter/stream/core/call.hpp>
#include <sinter/stream/core/cursor.hpp>
#include <sinter/stream/core/position.hpp>

#include <cstddef>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>

namespace sinter::stream {

/// One pass over a stream. It owns all that it needs, so it may outlive the stream.
///
/// An element is pulled when it is first looked at, not by `++`: whoever stops after n elements
/// has not caused work on the next. An exception from a pull ends the iteration.
template <class Stage, fingerprint Structure, class Obstacle>
class iterator {
 public:
  using value_type = detail::yielded<Stage>;
  using difference_type = std::ptrdiff_t;
  using iterator_concept = std::input_iterator_tag;

  [[gnu::always_inline]] iterator(Stage const& stage, std::uint64_t epoch)
      : cursor_(stage.open({.epoch = epoch})), epoch_(epoch) {}

  /// Goes on from a saved position.
  iterator(Stage const& stage, archive saved) : iterator(stage, transfer_header(saved, {})) {
    saved(cursor_);
    if (saved.exchange(false)) {
      transfer_peeked(saved);
      state_ = state::peeked;
    }
    archive::require_fit(saved.all_read());
  }

  /// The element may be moved from.
  [[gnu::always_inline]] value_type& operator*() const {
    if (!has_element()) fail({"there is no element at the end of a stream"});
    state_ = state::seen;
    return *current_;  // NOLINT(bugprone-unchecked-optional-access): has_element checks
  }
  value_type* operator->() const { return std::addressof(**this); }

  [[gnu::always_inline]] iterator& operator++() {
    if (has_element()) state_ = state::due;
    return *this;
  }
  void operator++(int) { ++*this; }

  [[gnu::always_inline]] friend bool operator==(iterator const& self,
                                                std::default_sentinel_t /*end*/) {
    return !self.has_element();
  }

  /// Which of the stream's sequence of shuffles this pass is.
  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }

  /// The position after the last element that was dereferenced or stepped over.
  [[nodiscard]] position save() const
    requires std::is_void_v<Obstacle>
  {
    if (state_ == state::failed) fail({"cannot save the position of an iteration that failed"});
    archive saved;
    transfer_header(saved, {.epoch = epoch_, .is_version_1 = is_version_1_});
    saved(cursor_);
    if (saved.exchange(state_ == state::peeked)) transfer_peeked(saved);
    return detail::sealed(saved);
  }
  template <class Cause = Obstacle>
  typename Cause::reported_as save() const {
    return {};
  }

 private:
  /// `peeked` means pulled only to answer a comparison with the end.
  enum class state : std::uint8_t { due, peeked, seen, ended, failed };

  iterator(Stage const& stage, detail::context from)
      : cursor_(stage.open(from)), is_version_1_(from.is_version_1), epoch_(from.epoch) {}

  /// A loop calls this three times for each element. If one call stayed, as it would in a large
  /// program, the iterator could not live in registers.
  [[gnu::always_inline]] bool has_element() const {
    if (state_ != state::due) return state_ == state::peeked || state_ == state::seen;
    state_ = state::failed;  // unless the next line returns
    if (replace_element()) {
      state_ = state::peeked;
      return true;
    }
    state_ = state::ended;
    return false;
  }

  [[gnu::always_inline]] bool replace_element() const
    requires detail::overwrites<detail::cursor_of<Stage>, value_type>
  {
    return cursor_.next_into(current_ ? *current_ : current_.emplace());
  }

  bool replace_element() const {
    if constexpr (requires(value_type& spent) { cursor_.recycle(spent); }) {
      if (current_) cursor_.recycle(*current_);
    }
    // Now, so that the next element can have its memory.
    if constexpr (!std::is_trivially_destructible_v<value_type>) current_.reset();
    // Not by assignment: GCC copies a small optional through memory, and stalls on its flag.
    if (auto next = cursor_.next()) {
      current_.emplace(std::move(*next));
      return true;
    }
    current_.reset();
    return false;
  }

  static detail::context transfer_header(archive& saved, detail::context pass) {
    saved.expect(Structure, "sequence of stages");
    saved(pass.epoch);
    pass.is_version_1 = saved.version() == 1 || saved.exchange(pass.is_version_1);
    return pass;
  }

  void transfer_peeked(archive& saved) const {
    if constexpr (savable<value_type>) {
      saved(current_);
      archive::require_fit(current_.has_value());
    } else {
      fail(
          {"cannot save the position: comparing with the end pulled an element that cannot be "
           "saved; save before the comparison, or after using the element"});
    }
  }

  mutable detail::cursor_of<Stage> cursor_;
  mutable std::optional<value_type> current_;
  mutable state state_ = state::due;
  bool is_version_1_ = false;
  std::uint64_t epoch_;
};

}  // namespace sinter::stream
