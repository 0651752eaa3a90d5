#pragma once

#include <sinter/runtime/table.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>

// What a format implements so that `transform` and `write` can stream to it.

namespace sinter {

/// One chunk of output: rows `begin` to `end` of a table. It is never empty, and `begin` is a
/// multiple of 8. Very wide rows come in short chunks.
struct output_chunk {
  detail::table_data const& table;
  std::size_t begin = 0;
  std::size_t end = 0;
  /// The number of row `begin` in the whole output.
  std::uint64_t first_row = 0;

  [[nodiscard]] std::size_t rows() const { return end - begin; }
  [[nodiscard]] detail::column_data const& column(std::size_t index) const {
    return *table.find(static_cast<int>(index));
  }
};

/// Takes one chunk at a time through both steps. The chunk is valid until `append` returns.
class chunk_writer {
 public:
  virtual ~chunk_writer() = default;

  /// Runs beside other writers' calls, so do here all that does not need an order.
  virtual void encode(output_chunk const& chunk) = 0;

  /// Calls on one output never overlap, and come in the source's order.
  virtual void append(output_chunk const& chunk) = 0;
};

/// One output that is being written. If it is destroyed before `finish`, it leaves nothing behind.
class table_writer {
 public:
  virtual ~table_writer() = default;

  /// Called a few times for each thread, before the first chunk.
  virtual std::unique_ptr<chunk_writer> make_writer() = 0;

  /// Called after the last chunk, or after none if there are no rows.
  virtual void finish() = 0;

  /// If not, a reader knows the outputs only by their order, which must then be the fitted one.
  [[nodiscard]] virtual bool keeps_names() const { return true; }
};

/// Anything that can be written to. The specs outlive the writer. An optional member adds a check
/// at compile time: `template <class Outputs> using mistake`, which is void or a `sinter::mistake`
/// about `Outputs::schema`.
template <class Target>
concept writable = requires(Target const& target, std::span<column_spec const> columns) {
  { target.open_writer(columns) } -> std::convertible_to<std::unique_ptr<table_writer>>;
};

}  // namespace sinter
