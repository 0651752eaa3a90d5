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
  csv_source(std::vector<detail::source_file> files, csv_options options,
             detail::csv::cut_sizes sizes = {})
      : files_(std::move(files)), options_(std::move(options)), sizes_(sizes) {
    if (files_.empty()) fail({"csv: the list of files is empty"});
    detail::csv::check_separator(options_.separator);
    if (options_.decimal != 0 && options_.decimal != '.' && options_.decimal != ',') {
      fail({"csv: .decimal must be a point or a comma"});
    }
    if (options_.limits.row_bytes > std::size_t{1} << 30U)
      fail({"csv: .limits.row_bytes must be at most 1 GiB"});
    check_time_formats();
  }

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    refuse_sequences(wanted);
    if (options_.skip_bad_rows) refuse_sequences(options_.skip_bad_rows->columns());
    return std::make_unique<detail::csv::file_scan>(files_, options_, wanted, sizes_);
  }

  /// One source for each file.
  [[nodiscard]] std::vector<csv_source> parts() const {
    std::vector<csv_source> each;
    each.reserve(files_.size());
    for (detail::source_file const& file : files_)
      each.emplace_back(std::vector{file}, options_, sizes_);
    return each;
  }

  /// Bytes that differ whenever the rows may.
  [[nodiscard]] std::string identity() const {
    byte_writer out;
    out(std::string_view("csv 1"), options_.names, options_.skip, options_.separator,
        options_.decimal);
    out(options_.missing.size(), options_.time_formats.size(), files_.size());
    for (missing_marker const& marker : options_.missing) out(marker.column, marker.text);
    for (time_format const& format : options_.time_formats) out(format.column, format.text);
    for (detail::source_file const& file : files_) out(file.identity());
    out(options_.skip_bad_rows.has_value());
    if (options_.skip_bad_rows) {
      for (column_spec const& spec : options_.skip_bad_rows->columns())
        out(spec.name, spec.type, spec.optional);
    }
    return out.bytes();
  }

 private:
  /// Trying two formats on one column would be a guess.
  void check_time_formats() const {
    std::vector<time_format> const& formats = options_.time_formats;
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
      fail({files_[0].path(), ": column '", spec.name,
            "' is a list or a vec, which CSV cannot hold; read it as text and split that, or use "
            "Parquet, Arrow or TFRecord"});
    }
  }

  std::vector<detail::source_file> files_;
  csv_options options_;
  detail::csv::cut_sizes sizes_;
};

/// Several files, one after another. Each has its own header and separator.
inline csv_source csv(std::vector<std::string> const& paths, csv_options options = {}) {
  return {std::vector<detail::source_file>(paths.begin(), paths.end()), std::move(options)};
}

inline csv_source csv(std::initializer_list<std::string> paths, csv_options options = {}) {
  return csv(std::vector(paths), std::move(options));
}

/// A CSV file as a source. docs/csv.md gives the rules.
inline csv_source csv(std::string const& path, csv_options options = {}) {
  return csv(std::vector{path}, std::move(options));
}

}  // namespace sinter
