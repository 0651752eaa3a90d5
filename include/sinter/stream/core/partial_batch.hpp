#pragma once

#include <sinter/stream/core/cursor.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace sinter::stream::detail {

/// Memory grows in steps from here, so a batch size far beyond the data costs nothing.
inline constexpr std::size_t first_batch_capacity = 4096;

/// The batch being filled. It keeps what it has when the input throws.
template <class T>
class partial_batch {
 public:
  [[nodiscard]] std::size_t size() const { return items_.size() - spent_; }

  template <class Cursor>
  void fill(Cursor& input, std::size_t wanted) {
    if constexpr (overwrites<Cursor, T>) {
      for (; spent_ != 0 && size() < wanted; --spent_) {
        if (!input.next_into(items_[size()])) return;
      }
    }
    drop_spent();
    items_.reserve(std::min(wanted, first_batch_capacity));
    auto const append = [&](T&& item) { items_.push_back(std::move(item)); };
    for (bool more = true; more && size() < wanted;) {
      more = push_from(input, wanted - size(), append);
    }
  }
  std::vector<T> take() {
    drop_spent();
    return std::exchange(items_, {});
  }
  /// The elements are kept only if the input can write over them.
  template <class Cursor>
  void reuse(std::vector<T>& spent, std::size_t /*wanted*/) {
    items_ = std::move(spent);
    if constexpr (!overwrites<Cursor, T>) items_.clear();
    spent_ = items_.size();
  }
  void transfer(archive& saved) {
    drop_spent();
    saved(items_);
  }

 private:
  void drop_spent() {
    for (; spent_ != 0; --spent_) items_.pop_back();
  }

  std::vector<T> items_;
  /// So many at the end are left from an earlier batch.
  std::size_t spent_ = 0;
};

template <class T>
struct array_writer {
  T* items;
  std::size_t count;

  void operator()(T&& item) { items[count++] = std::move(item); }
};

/// Lets a filter do without a branch: the next item overwrites one that was not kept.
template <class T>
struct branchless_writer : array_writer<T> {
  void take_if(bool kept, T& item) {
    this->items[this->count] = std::move(item);
    this->count += kept ? 1 : 0;
  }
};

/// Tells whether a filter's verdicts look random, from how much the number that it keeps of equal
/// runs varies. A branch is fastest if the processor can predict it, and four times slower if not.
class verdict_watch {
 public:
  void note(std::size_t kept) {
    std::size_t const change = kept > last_ ? kept - last_ : last_ - kept;
    last_ = kept;
    recent_changes_ += change - recent_changes_ / memory;
  }
  [[nodiscard]] bool erratic() const { return recent_changes_ > 2 * memory; }

 private:
  static constexpr std::size_t memory = 8;

  std::size_t last_ = 0;
  /// About the sum of the last `memory` changes.
  std::size_t recent_changes_ = 0;
};

/// Plain values are written into a vector that has its size already, so that the loop is the one a
/// person would write.
template <class T>
  requires(std::is_trivial_v<T> && !std::is_same_v<T, bool>)
class partial_batch<T> {
 public:
  [[nodiscard]] std::size_t size() const { return filled_; }

  template <class Cursor>
  void fill(Cursor& input, std::size_t wanted) {
    for (bool more = true, first = true; more && filled_ < wanted; first = false) {
      if (filled_ == items_.size()) grow(wanted);
      if constexpr (sizeof(T) <= 16 && requires { requires Cursor::filters; }) {
        more = verdicts_.erratic() ? write<branchless_writer<T>>(input) : write(input);
        if (first) verdicts_.note(filled_);
      } else {
        more = write(input);
      }
    }
  }
  std::vector<T> take() {
    items_.erase(items_.begin() + static_cast<std::ptrdiff_t>(std::exchange(filled_, 0)),
                 items_.end());
    return std::exchange(items_, {});
  }
  template <class Cursor>
  void reuse(std::vector<T>& spent, std::size_t wanted) {
    if (spent.size() <= wanted) items_ = std::move(spent);
  }
  void transfer(archive& saved) {
    items_.resize(filled_);
    saved(items_);
    filled_ = items_.size();
  }

 private:
  [[gnu::noinline]] void grow(std::size_t wanted) {
    items_.resize(std::min(wanted, std::max(2 * filled_, first_batch_capacity)));
  }

  template <class Writer = array_writer<T>, class Cursor>
  bool write(Cursor& input) {
    Writer sink{array_writer<T>{items_.data(), filled_}};
    at_exit const count_items([&] { filled_ = sink.count; });
    return push_from(input, items_.size() - filled_, sink);
  }

  std::vector<T> items_;
  std::size_t filled_ = 0;
  verdict_watch verdicts_;
};

}  // namespace sinter::stream::detail
