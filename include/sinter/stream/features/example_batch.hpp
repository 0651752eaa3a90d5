#pragma once

#include <sinter/io/tfrecord/example_parser.hpp>
#include <sinter/io/tfrecord/name_watch.hpp>
#include <sinter/runtime/table.hpp>
#include <sinter/stream/core/archive.hpp>
#include <sinter/stream/features/recovery.hpp>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

// The work of `parse_examples` that does not depend on the types of its columns.

namespace sinter::stream::detail {

[[gnu::cold]] inline std::string place_in_batch(std::size_t row) {
  return join({"parse_examples, record ", std::to_string(row + 1), " of its batch"});
}

/// Some records of a batch. `numbers` has their positions in it, unless they are all.
struct record_choice {
  std::span<std::string const> batch;
  row_list numbers{};

  [[nodiscard]] std::size_t size() const { return numbers.empty() ? batch.size() : numbers.size(); }
  [[nodiscard]] std::size_t number(std::size_t row) const {
    return numbers.empty() ? row : numbers[row];
  }
};

/// It does not look at the widths of vecs.
inline void parse_into(sinter::detail::table_data& table, record_choice records) {
  namespace tfrecord = sinter::detail::tfrecord;
  tfrecord::example_parser parser(table.schema(), tfrecord::tile_use::copying);
  parser.parse_tile(
      records.size(),
      [&](std::size_t row) { return std::string_view(records.batch[records.number(row)]); },
      [&](std::size_t row) { return place_in_batch(records.number(row)); });
  table.clear();
  for (std::size_t i = 0; i < table.schema().size() && records.size() != 0; ++i) {
    sinter::detail::column_data& column = table.column(static_cast<int>(i));
    column.reserve(records.size(), 0);
    column.write(0, parser.column(i), records.size());
  }
  table.set_rows(records.size());
}

inline std::uint64_t width_at(sinter::detail::column_data const& vecs, std::size_t row) {
  return vecs.values<std::uint64_t>()[row + 1] - vecs.values<std::uint64_t>()[row];
}

[[gnu::cold]] inline error odd_width(std::size_t record, std::string_view column,
                                     std::uint64_t size, std::string_view others,
                                     std::uint64_t width) {
  return error(
      join({place_in_batch(record), ", column '", column, "': it has ", std::to_string(size),
            " values, but ", others, " have ", std::to_string(width), "; declare it as a list"}));
}

inline void require_one_width(sinter::detail::table_data const& table) {
  for (std::size_t i = 0; i < table.schema().size(); ++i) {
    if (!is_vec(table.schema()[i].type)) continue;
    sinter::detail::column_data const& column = *table.find(static_cast<int>(i));
    std::uint64_t width = 0;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      std::uint64_t const size = width_at(column, row);
      if (width == 0) width = size;
      if (size != width && column.present(row))
        throw odd_width(row, table.schema()[i].name, size, "earlier ones", width);
    }
  }
}

/// Logs and leaves out the records that cannot be parsed, and those in which a vec has another
/// width than in most.
[[gnu::cold]] inline void parse_good_records(sinter::detail::table_data& table,
                                             std::span<std::string const> batch, failure_log& log) {
  auto const parse = [&](row_list rows) { parse_into(table, {batch, rows}); };
  std::vector<std::size_t> good = row_sieve(parse, log).good_rows(batch.size());
  parse(good);
  for (std::size_t i = 0; i < table.schema().size(); ++i) {
    if (!is_vec(table.schema()[i].type)) continue;
    sinter::detail::column_data const& column = table.column(static_cast<int>(i));
    std::map<std::uint64_t, std::size_t> rows_of_width;
    std::uint64_t usual = 0;
    for (std::size_t row = 0; row < good.size(); ++row) {
      std::uint64_t const width = width_at(column, row);
      if (column.present(row) && ++rows_of_width[width] > rows_of_width[usual]) usual = width;
    }
    std::vector<std::size_t> kept;
    for (std::size_t row = 0; row < good.size(); ++row) {
      std::uint64_t const width = width_at(column, row);
      if (width == usual || !column.present(row)) {
        kept.push_back(good[row]);
      } else {
        log.record(odd_width(good[row], table.schema()[i].name, width, "most", usual));
      }
    }
    if (kept.size() != good.size()) parse(good = std::move(kept));
  }
}

/// Looks for the names of optional columns, in all the batches of all passes, until it has met
/// each.
class shared_name_watch {
 public:
  explicit shared_name_watch(std::span<column_spec const> columns)
      : columns_(columns), names_(columns), is_done_(names_.has_met_all()) {}

  void look_at(std::span<std::string const> batch) {
    if (is_done_) return;
    std::scoped_lock const lock(mutex_);
    for (std::size_t i = 0; i < batch.size() && !names_.has_met_all(); ++i)
      names_.look_at(batch[i]);
    is_done_ = names_.has_met_all();
    records_ += batch.size();
    if (records_ >= most_records) require_all();
  }

  void finish() {
    if (is_done_) return;
    std::scoped_lock const lock(mutex_);
    if (records_ != 0) require_all();
  }

  /// The records before a version 1 position are not known, and may have had every name.
  void transfer(archive& saved) {
    std::scoped_lock const lock(mutex_);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (saved.version() >= 2) saved.expect(fingerprint_of(columns_[i].name), "list of columns");
      if (saved.version() == 1 || !saved.exchange(names_.awaits(i))) names_.meet(columns_[i].name);
    }
    is_done_ = names_.has_met_all();
  }

 private:
  /// A stream may have no end.
  static constexpr std::uint64_t most_records = std::uint64_t{1} << 20U;

  void require_all() const {
    try {
      names_.require_all("parse_examples");
    } catch (error const& failure) {
      throw fatal_error(failure.what());
    }
  }

  std::span<column_spec const> columns_;
  std::mutex mutex_;
  sinter::detail::tfrecord::name_watch names_;
  std::atomic<bool> is_done_;
  std::uint64_t records_ = 0;
};

}  // namespace sinter::stream::detail
