#pragma once

#include <sinter/core/fitted_parts.hpp>
#include <sinter/core/growable.hpp>

#include <algorithm>
#include <vector>

namespace sinter::detail {

/// Finds out whether a sequence of rows consists of whole fitted parts, in any order, each at most
/// once. A short part may begin as a longer one does, so several readings are followed at a time.
template <class = void>
class part_matcher {
 public:
  explicit part_matcher(std::vector<fitted_part> parts) : parts_(std::move(parts)) {
    std::sort(parts_.begin(), parts_.end());
    for (fitted_part const& each : parts_) rows_left_ += each.rows;
    attempts_.push_back({});
    boundaries_.push_back({});
  }

  /// Takes the hash of the next row. False once no reading is left.
  bool add(std::uint64_t row_hash) {
    if (rows_left_-- == 0) attempts_.clear();
    ++rows_;
    bool needs_a_look = false;
    for (attempt& each : attempts_) {
      each.so_far.add(row_hash, each.so_far.rows);
      needs_a_look = needs_a_look || each.so_far.rows == each.next_look;
    }
    if (needs_a_look) review();
    return !attempts_.empty();
  }

  /// Where each part starts, or nothing if the rows so far are not whole parts.
  [[nodiscard]] growable<std::uint64_t> part_starts() const {
    if (attempts_.empty() || boundaries_.back().row != rows_) return {};
    growable<std::uint64_t> starts;
    std::vector<std::ptrdiff_t> uses(parts_.size());
    for (boundary at = boundaries_.back(); at.row != 0; at = boundaries_[at.previous]) {
      auto const [first, last] = std::equal_range(parts_.begin(), parts_.end(), at.part);
      if (++uses[static_cast<std::size_t>(first - parts_.begin())] > last - first) return {};
      starts.push_back(at.row - at.part.rows);
    }
    std::reverse(starts.begin(), starts.end());
    return starts;
  }

 private:
  /// The rows before `row` are whole parts, of which this is the last.
  struct boundary {
    std::uint64_t row = 0;
    fitted_part part;
    std::size_t previous = 0;
  };

  /// The rows from a boundary on, which may prove to be a part.
  struct attempt {
    std::size_t from = 0;
    fitted_part so_far;
    /// The next length at which it may be a part, or 0 if there is none.
    std::uint64_t next_look = 1;
  };

  void review() {
    std::size_t const known = boundaries_.size();
    for (attempt& each : attempts_) {
      if (each.so_far.rows != each.next_look) continue;
      if (boundaries_.size() == known &&
          std::binary_search(parts_.begin(), parts_.end(), each.so_far))
        boundaries_.push_back({rows_, each.so_far, each.from});
      each.next_look = next_length(each.so_far);
    }
    std::erase_if(attempts_, [](attempt const& each) { return each.next_look == 0; });
    if (boundaries_.size() != known) attempts_.push_back({known, {}, 1});
  }

  /// Once the head is known, only parts with that head count.
  [[nodiscard]] std::uint64_t next_length(fitted_part const& so_far) const {
    if (so_far.rows < fitted_part::head_rows) return so_far.rows + 1;
    auto const longer = std::lower_bound(parts_.begin(), parts_.end(),
                                         fitted_part{so_far.head, so_far.rows + 1, 0});
    return longer != parts_.end() && longer->head == so_far.head ? longer->rows : 0;
  }

  std::vector<fitted_part> parts_;
  std::vector<boundary> boundaries_;
  std::vector<attempt> attempts_;
  std::uint64_t rows_ = 0;
  std::uint64_t rows_left_ = 0;
};

}  // namespace sinter::detail
