#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

// Where a row came from. A row may pass through any stage and outlive its stream, so it carries
// only two numbers, and its file and line are looked up if an error needs them.

namespace sinter::stream::detail {

class row_locator {
 public:
  virtual ~row_locator() = default;
  /// Such as "train.csv, line 7". It reads the source again, and is empty if that fails.
  [[nodiscard]] virtual std::string locate(std::uint64_t row) const = 0;
};

/// The sources that rows may name.
class locators {
 public:
  /// For a source whose row numbers say it all.
  static constexpr std::uint32_t numbered = 1;
  static constexpr std::uint32_t most_id = (1U << 24U) - 1;

  /// It is never destroyed, since streams on other threads may outlast `main`.
  static locators& all() {
    static locators& only = *new locators;
    return only;
  }

  /// The locators of the last few hundred `files` are kept, because an inner stream may end while
  /// its rows wait in a buffer. Others, which have no files, last as long as their stream.
  [[gnu::noinline]] std::uint32_t add(std::shared_ptr<row_locator const> const& locator,
                                      std::size_t files) {
    std::scoped_lock const lock(mutex_);
    if (by_id_.size() > 2 * alive_) {
      std::erase_if(by_id_, [](auto const& entry) { return entry.second.expired(); });
      alive_ = by_id_.size();
    }
    if (files != 0 && files <= most_files) {
      recent_.emplace_back(locator, files);
      for (files_ += files; files_ > most_files; recent_.pop_front())
        files_ -= recent_.front().second;
    }
    do {
      last_id_ = last_id_ == most_id ? numbered + 1 : last_id_ + 1;
    } while (!by_id_.emplace(last_id_, locator).second);
    return last_id_;
  }

  /// Null once the source is gone.
  [[nodiscard]] std::shared_ptr<row_locator const> find(std::uint32_t id) {
    std::scoped_lock const lock(mutex_);
    auto const found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : found->second.lock();
  }

 private:
  static constexpr std::size_t most_files = 512;

  std::mutex mutex_;
  std::map<std::uint32_t, std::weak_ptr<row_locator const>> by_id_;
  std::size_t alive_ = 0;
  std::deque<std::pair<std::shared_ptr<row_locator const>, std::size_t>> recent_;
  std::size_t files_ = 0;
  std::uint32_t last_id_ = numbered;
};

/// The id of a source and the number of a row in it, in one word.
class row_place {
 public:
  row_place() = default;
  row_place(std::uint32_t source, std::uint64_t row) : bits_(row << 24U | source) {}

  /// Empty if it is not known.
  [[nodiscard, gnu::cold]] std::string describe() const {
    auto const source = static_cast<std::uint32_t>(bits_ & locators::most_id);
    if (source == locators::numbered) return "row " + std::to_string(bits_ >> 24U);
    std::shared_ptr<row_locator const> const locator = locators::all().find(source);
    return locator ? locator->locate(bits_ >> 24U) : std::string();
  }

 private:
  std::uint64_t bits_ = 0;
};

template <class Row>
concept placed = requires(Row const& row) {
  { row.place } -> std::same_as<row_place const&>;
};

/// Unknown, unless the row came from `rows`.
template <class Row>
[[gnu::always_inline]] inline row_place place_of([[maybe_unused]] Row const& row) {
  if constexpr (placed<Row>) return row.place;
  return {};
}

}  // namespace sinter::stream::detail
