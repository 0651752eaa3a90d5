#pragma once

#include <sinter/interop/python/interruptible.hpp>
#include <sinter/io/arrow.hpp>
#include <sinter/io/npy/matrix.hpp>
#include <sinter/runtime/threads.hpp>

#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#pragma GCC visibility push(hidden)
namespace sinter::detail::python {

/// Takes over the stream.
inline py::capsule capsule_of(ArrowArrayStream const& stream) {
  static constexpr char const* name = "arrow_array_stream";
  PyCapsule_Destructor const release = [](PyObject* capsule) {
    std::unique_ptr<ArrowArrayStream> const held(
        static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule, name)));
    if (held && held->release != nullptr) held->release(held.get());
  };
  return py::capsule(new ArrowArrayStream(stream), name, release);
}

/// The result of a transform, which Python takes as an Arrow stream or as a matrix.
class outputs {
 public:
  explicit outputs(std::shared_ptr<table_data const> table) : table_(std::move(table)) {}

  [[nodiscard]] std::size_t rows() const { return table_->rows(); }

  /// The stream shares the table's memory, and keeps it alive.
  [[nodiscard]] py::capsule to_capsule() const {
    ArrowArrayStream stream{};
    {
      gil_release const unlocked;
      stream = arrow_io::make_stream(arrow_io::export_table(table_, {}));
    }
    return capsule_of(stream);
  }

  /// How many columns of a matrix each output takes.
  [[nodiscard]] std::vector<std::size_t> widths() const {
    table_data const& table = *table_;
    table.require_file_order();
    for (column_spec const& spec : table.schema()) {
      if (!npy::is_refused(spec.type)) continue;
      fail({"output '", spec.name, "' is ", name_of(spec.type),
            ", which a matrix of numbers cannot hold; ask for a table, as with output='arrow'"});
    }
    spread_widths found(table.schema());
    if (rows() != 0) found.note({table, 0, rows(), 0}, where);
    return {found.each().begin(), found.each().end()};
  }

  /// `matrix` is a C-contiguous array of float32 or float64, of the right shape.
  void stack_into(py::buffer const& matrix, std::size_t threads) const {
    py::buffer_info const memory = matrix.request(true);
    std::vector<std::size_t> const each = widths();
    std::size_t const width = std::reduce(each.begin(), each.end());
    bool const is_single = memory.format == "f";
    if ((!is_single && memory.format != "d") || std::cmp_not_equal(memory.size, rows() * width) ||
        PyBuffer_IsContiguous(memory.view(), 'C') == 0) {
      fail({"the matrix has the wrong shape or type"});
    }
    auto* const run = rows() <= chunk_rows ? run_briefly : run_interruptibly;
    run(threads, [&](run_options const& options) {
      is_single ? stack(static_cast<float*>(memory.ptr), width, options)
                : stack(static_cast<double*>(memory.ptr), width, options);
    });
  }

 private:
  static constexpr std::string_view where = "the matrix";

  template <class T>
  void stack(T* matrix, std::size_t width, run_options const& options) const {
    // Large pieces, so that two threads seldom fault on the same huge page.
    constexpr std::size_t piece = 8 * chunk_rows;
    std::size_t const pieces = (rows() + piece - 1) / piece;
    spread_widths first(table_->schema());
    if (rows() != 0) first.note({*table_, 0, rows(), 0}, where);
    for_each_index(options, threads_for(options, pieces), pieces, [&](std::size_t index) {
      std::size_t const begin = index * piece;
      output_chunk const chunk{*table_, begin, std::min(begin + piece, rows()), begin};
      spread_widths(first).note(chunk, where);
      npy::matrix_filler<T>(chunk, where).fill(matrix + begin * width);
    });
  }

  std::shared_ptr<table_data const> table_;
};

}  // namespace sinter::detail::python
#pragma GCC visibility pop
