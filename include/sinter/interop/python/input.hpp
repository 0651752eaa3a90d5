#pragma once

#include <sinter/interop/python/interruptible.hpp>
#include <sinter/io/arrow.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/runtime/tile_runner.hpp>

#include <pybind11/stl.h>

#include <cerrno>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sinter::detail::python {

/// The Arrow stream that a capsule held.
class input_stream {
 public:
  explicit input_stream(py::capsule const& capsule) {
    void* const held = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
    if (held == nullptr) throw py::error_already_set();
    auto& given = *static_cast<ArrowArrayStream*>(held);
    if (given.release == nullptr) fail({"the Arrow stream has been read already"});
    stream_ = std::exchange(given, {});
  }
  input_stream(input_stream const&) = delete;
  input_stream& operator=(input_stream const&) = delete;
  ~input_stream() {
    if (stream_.release != nullptr) stream_.release(&stream_);
  }

  /// A view of it that ends on a request to stop, since a producer may be slow or endless.
  ArrowArrayStream* until(std::stop_token stop) {
    stop_ = std::move(stop);
    view_ = {.get_schema = &get_schema,
             .get_next = &get_next,
             .get_last_error = &get_last_error,
             .release = [](ArrowArrayStream* view) { view->release = nullptr; },
             .private_data = this};
    return &view_;
  }

 private:
  static input_stream& behind(ArrowArrayStream* view) {
    return *static_cast<input_stream*>(view->private_data);
  }
  static int get_schema(ArrowArrayStream* view, ArrowSchema* schema) {
    return behind(view).stream_.get_schema(&behind(view).stream_, schema);
  }
  static int get_next(ArrowArrayStream* view, ArrowArray* batch) {
    if (behind(view).stop_.stop_requested()) return ECANCELED;
    return behind(view).stream_.get_next(&behind(view).stream_, batch);
  }
  static char const* get_last_error(ArrowArrayStream* view) {
    if (behind(view).stop_.stop_requested()) return "stopped on request";
    return behind(view).stream_.get_last_error(&behind(view).stream_);
  }

  ArrowArrayStream stream_{};
  ArrowArrayStream view_{};
  std::stop_token stop_;
};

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
  return sinter::csv(given.attr("paths").cast<std::vector<std::string>>(), std::move(options));
}

/// Runs `work` interruptibly on the rows that Python gave: CSV files, or the capsule of an Arrow
/// stream. A capsule may come in a tuple with its number of rows. A stream that is scanned only
/// once is read in flat memory; any other must be held.
inline void with_source(py::handle rows, bool one_scan, std::size_t threads,
                        std::function<void(any_source, run_options const&)> const& work) {
  bool is_brief = false;
  if (py::isinstance<py::tuple>(rows)) {
    is_brief = rows[py::int_(1)].cast<std::size_t>() <= chunk_rows;
    rows = PyTuple_GetItem(rows.ptr(), 0);
  }
  if (!py::isinstance<py::capsule>(rows)) {
    csv_source const files = csv_source_of(rows);
    run_interruptibly(threads,
                      [&](run_options const& options) { work(any_source::of(files), options); });
    return;
  }
  input_stream stream(py::reinterpret_borrow<py::capsule>(rows));
  auto* const run = is_brief ? run_briefly : run_interruptibly;
  run(threads, [&](run_options const& options) {
    // A stream of unknown length would get threads.
    if (one_scan && !is_brief) {
      work(any_source::of(from_arrow_once(stream.until(options.stop))), options);
    } else {
      work(any_source::of(from_arrow(stream.until(options.stop))), options);
    }
  });
}

}  // namespace sinter::detail::python
