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

/// The files and options of a `tables.csv`.
inline csv_source csv_source_of(py::handle given) {
  using by_column = std::vector<std::pair<std::string, std::string>>;
  csv_options options{.names = given.attr("names").cast<std::vector<std::string>>(),
                      .skip = given.attr("skip").cast<std::size_t>(),
                      .separator = given.attr("separator").cast<char>(),
                      .decimal = given.attr("decimal").cast<char>()};
  for (auto const& [column, text] : given.attr("missing").cast<by_column>())
    options.missing.push_back(missing_in(column, text));
  for (auto const& [column, format] : given.attr("time_formats").cast<by_column>())
    options.time_formats.push_back(time_format_in(column, format));
  return {files_of(given), std::move(options)};
}

/// Runs `work` interruptibly on the rows that Python gave: a `tables.csv` or a `tables.Stream`. A
/// stream that is scanned only once is read in flat memory; any other must be held.
inline void with_source(py::handle rows, bool one_scan, std::size_t threads,
                        std::function<void(any_source, run_options const&)> const& work) {
  if (!py::isinstance<py::tuple>(rows)) {
    csv_source const files = csv_source_of(rows);
    run_interruptibly(threads,
                      [&](run_options const& options) { work(any_source::of(files), options); });
    return;
  }
  auto const length = rows.attr("length").cast<std::optional<std::size_t>>();
  bool const is_brief = length && *length <= chunk_rows;
  arrow_options const reading{.drop_null_items = rows.attr("drop_null_items").cast<bool>()};
  calling_thread caller;
  input_stream stream(rows.attr("capsule"), caller, length.has_value());
  auto const read = [&](run_options const& options) {
    // A stream of unknown length would get threads.
    if (one_scan && !is_brief) {
      work(any_source::of(from_arrow_once(stream.until(options.stop), reading)), options);
    } else {
      work(any_source::of(from_arrow(stream.until(options.stop), reading)), options);
    }
  };
  is_brief ? run_briefly(threads, read) : run_beside(caller, threads, read);
}

}  // namespace sinter::detail::python
#pragma GCC visibility pop
