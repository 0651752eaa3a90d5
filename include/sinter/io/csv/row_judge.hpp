#pragma once

#include <sinter/io/csv/column_parser.hpp>
#include <sinter/io/csv/row_splitter.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace sinter::detail::csv {

struct skipped_row {
  std::uint64_t line;
  std::string_view column;
  std::string cause;
  /// In the chunk.
  std::string_view text;
};

/// Takes the bad rows out of the runs of a chunk.
template <type_set Types>
class row_judge {
 public:
  /// `options.skip_bad_rows` is set.
  row_judge(text_chunk& chunk, csv_options const& options)
      : chunk_(chunk),
        specs_(options.skip_bad_rows->columns()),
        splitter_(chunk, options),
        columns_(parsers_for(specs_, &column_parser::parser_among<Types>, options,
                             row_splitter::batch_rows)) {}

  /// Returns the rows that it took out.
  std::span<skipped_row const> judge() {
    skipped_.clear();
    lines_ = chunk_.first_line;
    lines_end_ = 0;
    growable<row_run> const runs = std::exchange(chunk_.runs, {});
    for (row_run const& run : runs) {
      if (run.is_missing) {
        chunk_.runs.push_back(run);
        continue;
      }
      splitter_.seek(run.start);
      starts_run_ = true;
      for (std::size_t left = run.rows; left != 0;) left -= judge_batch(left);
    }
    return skipped_;
  }

 private:
  /// Returns how many rows it took.
  std::size_t judge_batch(std::size_t most) {
    field_column const fields = splitter_.split(most);
    bad_.assign(splitter_.faults().begin(), splitter_.faults().end());
    for (row_fault const& fault : bad_) refuse_unless_skippable(fault);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (chunk_.file->judged_field_of[i] != layout::absent) find_bad_values(fields, i);
    }

    auto next = bad_.begin();
    for (std::size_t row = 0; row < fields.rows; ++row) {
      std::uint32_t const start = fields.start(row);
      bool is_bad = false;
      for (; next != bad_.end() && next->start <= start; ++next) {
        is_bad = next->start == start;
        skip(*next);
      }
      if (is_bad) continue;
      if (std::exchange(starts_run_, false)) chunk_.runs.push_back({start, 0, false});
      ++chunk_.runs[chunk_.runs.size() - 1].rows;
    }
    for (; next != bad_.end(); ++next) skip(*next);
    return fields.rows + splitter_.faults().size();
  }

  /// Keeps `bad_` in order, with the first fault of each row.
  void find_bad_values(field_column const& fields, std::size_t index) {
    std::size_t const field = chunk_.file->judged_field_of[index];
    column_parser& column = columns_[index];
    for (std::size_t row = 0; row < fields.rows; ++row) {
      row += column.parse(fields.from_row(row), row, chunk_, field);
      if (row == fields.rows) break;
      row_fault fault{fields.start(row), column.problem(), field};
      if (column.blames_file()) fail({message(fault)});
      auto const is_earlier = [&](row_fault const& other) { return other.start < fault.start; };
      auto const place = std::partition_point(bad_.begin(), bad_.end(), is_earlier);
      if (place == bad_.end() || place->start != fault.start) bad_.insert(place, std::move(fault));
    }
  }

  /// A stray quote joins lines into one row. Skipping that would lose good rows without counting
  /// them.
  void refuse_unless_skippable(row_fault const& fault) const {
    if (fault.is_fatal) fail({message(fault)});
    if (chunk_.row_at(fault.start).find_first_of("\r\n") == std::string_view::npos) return;
    fail({message(fault), "; the row is not skipped, since its quotes may have joined several"});
  }

  void skip(row_fault const& fault) {
    std::string_view const text = chunk_.row_at(fault.start);
    auto const start = static_cast<std::size_t>(text.data() - chunk_.text.data());
    lines_.pass({chunk_.text.data() + lines_end_, start - lines_end_});
    lines_end_ = start;
    skipped_.push_back(
        {lines_.line, culprit(fault), chunk_.with_advice(fault.cause, text, lines_.line), text});
    starts_run_ = true;
  }

  [[nodiscard]] std::string_view culprit(row_fault const& fault) const {
    return culprit_of(fault, specs_, chunk_.file->judged_field_of);
  }
  [[nodiscard]] std::string message(row_fault const& fault) const {
    return chunk_.describe(fault.start, culprit(fault), fault.cause);
  }

  text_chunk& chunk_;
  std::span<column_spec const> specs_;
  row_splitter splitter_;
  fixed_array<column_parser> columns_;
  std::vector<row_fault> bad_;
  std::vector<skipped_row> skipped_;
  /// The next good row does not follow the last.
  bool starts_run_ = true;
  /// The line at the offset `lines_end_`.
  line_counter lines_;
  std::size_t lines_end_ = 0;
};

}  // namespace sinter::detail::csv
