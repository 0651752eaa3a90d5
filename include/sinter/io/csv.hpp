#pragma once

#include <sinter/core/standard.hpp>

#include <sinter/core/serialize.hpp>
#include <sinter/io/csv/file_scan.hpp>

#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sinter {

/// The result of `csv(...)`. Files are opened for each pass. The source and its copies stand for
/// the files as they first found them: once one has changed, reading fails.
class csv_source {
 public:
  [[gnu::noinline]] csv_source(std::vector<detail::source_file> files, csv_options options,
                               detail::csv::cut_sizes sizes = {})
      : job_(new detail::csv::job const {std::move(files), std::move(options), sizes}) {
    if (job_->files.empty()) fail({"csv: the list of files is empty"});
    detail::csv::refuse_bad_marks(job_->options);
    if (job_->options.limits.row_bytes > std::size_t{1} << 30U)
      fail({"csv: .limits.row_bytes must be at most 1 GiB"});
    check_time_formats();
  }

  /// The columns are all of `Types`. Each file's layout is settled from `pipeline_columns`, which
  /// include them, or else from them alone.
  template <detail::type_set Types = detail::all_types>
  [[nodiscard]] std::unique_ptr<scan> open(
      std::span<column_spec const> wanted,
      std::span<column_spec const> pipeline_columns = {}) const {
    refuse_sequences(wanted);
    if (job_->options.skip_bad_rows) refuse_sequences(job_->options.skip_bad_rows->columns());
    detail::csv::file_columns const stored(job_,
                                           pipeline_columns.empty() ? wanted : pipeline_columns,
                                           &detail::csv::column_parser::parser_among<Types>);
    return detail::partitioned_scan::open(stored, wanted, &detail::parse_partition<Types>);
  }

  /// One source for each file.
  [[nodiscard]] std::vector<csv_source> parts() const {
    std::vector<csv_source> each;
    each.reserve(job_->files.size());
    for (detail::source_file const& file : job_->files) {
      if (job_->options.skip_bad_rows) job_->options.skip_bad_rows->note_input(file);
      each.emplace_back(std::vector{file}, job_->options, job_->sizes);
    }
    return each;
  }

  /// A hash that a copy of the files shares.
  [[nodiscard]] std::uint64_t content_stamp() const { return detail::content_stamp(job_->files); }

  /// Bytes that differ whenever the rows may.
  [[nodiscard]] std::string identity() const {
    byte_writer out;
    out(std::string_view("csv 2"), job_->options.names, job_->options.skip, job_->options.separator,
        job_->options.decimal, job_->options.encoding);
    csv_options const& options = job_->options;
    out(options.quote.has_value(), options.quote.value_or(0), options.escape, options.comment,
        options.thousands);
    out(options.currency.has_value(), options.currency.value_or(""), options.trim,
        options.short_rows, options.keep_trailing_rows);
    out(options.skip_footer.has_value(), options.skip_footer.value_or(0),
        options.skip_repeated_headers.has_value(), options.skip_repeated_headers.value_or(false));
    out(job_->options.missing.size(), job_->options.time_formats.size(), job_->files.size());
    for (missing_marker const& marker : job_->options.missing) out(marker.column, marker.text);
    for (time_format const& format : job_->options.time_formats) out(format.column, format.text);
    for (detail::source_file const& file : job_->files) out(file.identity());
    out(job_->options.skip_bad_rows.has_value());
    if (job_->options.skip_bad_rows) {
      for (column_spec const& spec : job_->options.skip_bad_rows->columns())
        out(spec.name, spec.type, spec.optional);
    }
    return out.bytes();
  }

  /// The same for the rows that a pipeline with these columns sees. It reads the start of each
  /// file.
  [[nodiscard]] std::string identity(std::span<column_spec const> pipeline_columns) const {
    std::string bytes = identity();
    growable<column_spec> const stored =
        detail::without_partitions(pipeline_columns, job_->files[0]);
    for (detail::source_file const& file : job_->files)
      bytes += detail::csv::cutter(file, *job_, {}, {stored.begin(), stored.end()}, nullptr)
                   .settled()
                   .identity();
    return bytes;
  }

 private:
  /// Trying two formats on one column would be a guess.
  void check_time_formats() const {
    std::vector<time_format> const& formats = job_->options.time_formats;
    for (std::size_t i = 0; i < formats.size(); ++i) {
      detail::csv::check_time_format(formats[i].text);
      for (std::size_t j = 0; j < i; ++j) {
        if (!detail::csv::equal_ignoring_case(formats[i].column, formats[j].column)) continue;
        fail({"csv: .time_formats has both '", formats[j].text, "' and '", formats[i].text,
              "' for the same columns; give each its own with time_format_in(column, format)"});
      }
    }
  }

  void refuse_sequences(std::span<column_spec const> columns) const {
    for (column_spec const& spec : columns) {
      if (!is_sequence(spec.type)) continue;
      fail({job_->files[0].path(), ": column '", spec.name,
            "' is a list or a vec, which CSV cannot hold; read it as text and split that, or use "
            "Parquet, Arrow or TFRecord"});
    }
  }

  std::shared_ptr<detail::csv::job const> job_;
};

/// Several files, one after another. Each has its own header and separator.
[[gnu::noinline]] inline csv_source csv(std::vector<std::string> const& paths,
                                        csv_options options = {}) {
  return {detail::find_files(paths), std::move(options)};
}

inline csv_source csv(std::initializer_list<std::string> paths, csv_options options = {}) {
  return csv(std::vector(paths), std::move(options));
}

/// A CSV file, or a folder or pattern of them, as a source. docs/csv.md gives the rules.
inline csv_source csv(std::string const& path, csv_options options = {}) {
  return csv(std::vector{path}, std::move(options));
}

}  // namespace sinter
