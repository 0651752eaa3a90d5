#pragma once

#include <sinter/io/files/output.hpp>
#include <sinter/io/npy/matrix.hpp>
#include <sinter/runtime/write_job.hpp>

#include <memory>
#include <numeric>
#include <string>
#include <utility>

namespace sinter {

namespace mistakes {

template <text Output>
struct not_numeric_in_npy {
  static_assert(accepts<Output>,
                "sinter: a .npy matrix holds numbers, bools and vecs of them, and this output is "
                "text, a time or a list; turn it into numbers, or leave it out with select");
};

}  // namespace mistakes

namespace detail::npy {

/// Version 1.0 of the format. It has one size for any shape, so that it can be written last.
inline std::string header(char kind, std::size_t item_size, std::uint64_t rows,
                          std::size_t columns) {
  constexpr std::size_t size = 128;
  std::string bytes = join({{"\x93NUMPY\x01\x00\x76\x00", 10},
                            "{'descr': '",
                            item_size == 1 ? "|" : "<",
                            {&kind, 1},
                            std::to_string(item_size),
                            "', 'fortran_order': False, 'shape': (",
                            std::to_string(rows),
                            ", ",
                            std::to_string(columns),
                            "), }"});
  bytes.resize(size - 1, ' ');
  return bytes += '\n';
}

template <npy_element T>
class writer final : public file_writer {
 public:
  writer(std::string const& path, std::span<column_spec const> schema)
      : file_writer(path), path_(path), widths_(schema) {
    file().allow_overwriting();
    file().append(current_header());
  }

  void finish() override {
    file().overwrite(0, current_header());
    file_writer::finish();
  }
  [[nodiscard]] bool keeps_names() const override { return false; }

 private:
  [[nodiscard]] std::string current_header() const {
    char const kind = real<T> ? 'f' : std::same_as<T, bool> ? 'b' : std::is_signed_v<T> ? 'i' : 'u';
    return header(kind, sizeof(T), rows_,
                  std::reduce(widths_.each().begin(), widths_.each().end()));
  }

  void before_append(output_chunk const& chunk) override {
    widths_.note(chunk, path_);
    rows_ += chunk.rows();
  }

  void encode(output_chunk const& chunk, byte_buffer& bytes) const override {
    matrix_filler<T> const filler(chunk, path_);
    std::size_t const size = chunk.rows() * filler.width() * sizeof(T);
    filler.fill(reinterpret_cast<T*>(bytes.room(size)));
    bytes.resize(size);
  }

  std::string path_;
  spread_widths widths_;
  std::uint64_t rows_ = 0;
};

}  // namespace detail::npy

/// The result of `to_npy<T>(...)`.
template <npy_element T>
class npy_target {
 public:
  template <class Outputs>
  using mistake =
      detail::refused_output<Outputs, detail::npy::is_refused, mistakes::not_numeric_in_npy>;

  explicit npy_target(std::string path) : path_(std::move(path)) {
    if (path_.ends_with(".gz")) fail({path_, ": a .npy file cannot be written with gzip"});
  }

  [[nodiscard]] std::unique_ptr<table_writer> open_writer(
      std::span<column_spec const> schema) const {
    return std::make_unique<detail::npy::writer<element_of<T>>>(path_, schema);
  }

 private:
  std::string path_;
};

/// A NumPy file as a target of `transform` or `write`: one matrix of `T`, with a row for each row
/// and the outputs in order, each vec spread over columns. A missing value is NaN. A value that `T`
/// cannot hold is an error.
template <npy_element T>
npy_target<T> to_npy(std::string path) {
  return npy_target<T>(std::move(path));
}

}  // namespace sinter
