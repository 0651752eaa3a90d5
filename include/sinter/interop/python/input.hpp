#pragma once

#include <sinter/interop/python/input_stream.hpp>
#include <sinter/io/arrow.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/runtime/tile_runner.hpp>

#include <pybind11/stl.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#pragma GCC visibility push(hidden)
namespace sinter::detail::python {

/// Those that an earlier call found, if the `tables.csv` has kept them.
inline std::vector<source_file> files_of(py::handle given) {
  if (given.attr("found").is_none())
    return find_files(given.attr("paths").cast<std::vector<std::string>>());
  std::vector<source_file> files;
  for (py::handle const file : given.attr("found"))
    files.emplace_back(file[py::int_(0)].cast<std::string>(),
                       file[py::int_(1)].cast<std::size_t>());
  return files;
}

/// The path of each file of a `tables.csv`, and how many of its bytes were spelt out.
inline py::list list_files(py::handle given) {
  py::list files;
  for (source_file const& file : files_of(given))
    files.append(py::make_tuple(py::bytes(file.path()), file.given_bytes()));
  return files;
}

/// The options of a `tables.csv`, but for `skip_bad_rows`.
inline csv_options csv_options_of(py::handle given) {
  csv_options options;
  auto const take = [&]<class T>(char const* name, T& option) {
    option = given.attr(name).cast<T>();
  };
  take("names", options.names);
  take("skip", options.skip);
  take("separator", options.separator);
  take("decimal", options.decimal);
  take("encoding", options.encoding);
  take("quote", options.quote);
  take("escape", options.escape);
  take("comment", options.comment);
  take("thousands", options.thousands);
  take("currency", options.currency);
  take("trim", options.trim);
  take("short_rows", options.short_rows);
  take("keep_trailing_rows", options.keep_trailing_rows);
  take("skip_footer", options.skip_footer);
  take("skip_repeated_headers", options.skip_repeated_headers);

  using by_column = std::vector<std::pair<std::string, std::string>>;
  for (auto const& [column, text] : given.attr("missing").cast<by_column>())
    options.missing.push_back(missing_in(column, text));
  for (auto const& [column, format] : given.attr("time_formats").cast<by_column>())
    options.time_formats.push_back(time_format_in(column, format));
  auto const limit = [most = given.attr("limits")](char const* name, std::size_t& value) {
    value = most.attr("get")(name, value).cast<std::size_t>();
  };
  limit("field_bytes", options.limits.field_bytes);
  limit("row_bytes", options.limits.row_bytes);
  limit("columns", options.limits.columns);
  return options;
}

/// Calls `work` with the source that a `tables.csv` stands for, and then tells its `bad_rows` what
/// was skipped. Rows are judged by the columns of `graph`.
inline void with_csv(py::handle given, graph_view const& graph,
                     std::function<void(csv_source const&)> const& work) {
  csv_options options = csv_options_of(given);
  py::object const report = given.attr("skip_bad_rows");
  if (report.is_none()) return work({files_of(given), std::move(options)});

  growable<column_spec> const columns = source_specs(graph);
  bad_rows const skipped(std::span(columns.begin(), columns.end()));
  if (!report.attr("path").is_none()) skipped.write_to(report.attr("path").cast<std::string>());
  options.skip_bad_rows = skipped;
  work({files_of(given), std::move(options)});
  report.attr("count") = skipped.count();
  report.attr("first_message") =
      py::bytes(skipped.first_message()).attr("decode")("utf-8", "backslashreplace");
}

/// Runs `work` interruptibly on the rows that Python gave: a `tables.csv` or a `tables.Stream`. A
/// stream that is scanned only once is read in flat memory; any other is held, as a table is.
inline void with_source(py::handle rows, graph_view const& graph, bool one_scan,
                        std::size_t threads,
                        std::function<void(any_source, run_options const&)> const& work) {
  if (!py::isinstance<py::tuple>(rows)) {
    return with_csv(rows, graph, [&](csv_source const& files) {
      run_interruptibly(threads,
                        [&](run_options const& options) { work(any_source::of(files), options); });
    });
  }
  auto const length = rows.attr("length").cast<std::optional<std::size_t>>();
  bool const is_brief = length && *length <= chunk_rows;
  arrow_options const reading{.drop_null_items = rows.attr("drop_null_items").cast<bool>()};
  calling_thread caller;
  input_stream stream(rows.attr("capsule"), caller, length.has_value());
  auto const read = [&](run_options const& options) {
    if (one_scan && !length) {
      work(any_source::of(from_arrow_once(stream.until(options.stop), reading)), options);
    } else {
      work(any_source::of(from_arrow(stream.until(options.stop), reading)), options);
    }
  };
  is_brief ? run_briefly(threads, read) : run_beside(caller, threads, read);
}

}  // namespace sinter::detail::python
#pragma GCC visibility pop
