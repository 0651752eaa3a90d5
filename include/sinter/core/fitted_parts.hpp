#pragma once

#include <sinter/core/fingerprint.hpp>
#include <sinter/core/serialize.hpp>

#include <algorithm>
#include <compare>
#include <cstdint>
#include <span>
#include <vector>

// How a statistic remembers the rows that it was fitted on, so that `transform` knows them again.

namespace sinter::detail {

/// The rows of one source or part, or a run of them, as a hash of their values and their order.
struct fitted_part {
  /// So many rows have a hash of their own, by which other rows are soon told apart.
  static constexpr std::uint64_t head_rows = 64;

  std::uint64_t head = 0;
  std::uint64_t rows = 0;
  std::uint64_t hash = 0;

  /// Adds a row, given its number in the part. The hash is a sum, so runs of rows add up, and so do
  /// the hashes that several statistics have of the same rows.
  void add(std::uint64_t row_hash, std::uint64_t number) {
    std::uint64_t const term = row_hash * (mix(0, number) | 1U);
    head += number < head_rows ? term : 0;
    hash += term;
    ++rows;
  }

  auto operator<=>(fitted_part const&) const = default;
  void write(byte_writer& out) const { out(head, rows, hash); }
  void read(byte_reader& in) { in(head, rows, hash); }
};

/// Part of a combiner's state. Each part numbers its rows from 0.
template <class = void>
class fitted_parts {
 public:
  void add(std::span<std::uint64_t const> row_hashes, std::uint64_t first_row) {
    if (parts_.empty()) {
      parts_.emplace_back();
      continues_a_part_ = first_row != 0;
    }
    fitted_part run = parts_.back();
    for (std::uint64_t const each : row_hashes) run.add(each, first_row++);
    parts_.back() = run;
  }

  /// `later` has the next rows of the last part, or else other parts.
  void merge(fitted_parts const& later) {
    if (later.continues_a_part_ && !parts_.empty()) {
      parts_.back().head += later.parts_[0].head;
      parts_.back().rows += later.parts_[0].rows;
      parts_.back().hash += later.parts_[0].hash;
    } else {
      parts_.insert(parts_.end(), later.parts_.begin(), later.parts_.end());
    }
  }

  [[nodiscard]] std::vector<fitted_part> const& all() const { return parts_; }
  void write(byte_writer& out) const { out(parts_); }
  void read(byte_reader& in) { in(parts_); }

 private:
  std::vector<fitted_part> parts_;
  bool continues_a_part_ = false;
};

}  // namespace sinter::detail
