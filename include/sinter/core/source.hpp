#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/error.hpp>
#include <sinter/core/tile.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sinter {

/// One thread's way into a scan. It claims a chunk, then goes through it tile by tile.
class chunk_reader {
 public:
  virtual ~chunk_reader() = default;

  /// Takes the scan's next chunk and returns its rows: `chunk_rows` if it can, 0 at the end. Calls
  /// on one scan never overlap, so do here only what must happen in order.
  virtual std::size_t claim() = 0;

  /// Moves to the next `rows` rows of the chunk, at most `tile_rows`.
  virtual void next_tile(std::size_t rows) = 0;

  /// The current tile of the `index`th column asked for. It is valid until the next tile. A reader
  /// may build it in `scratch`, which has room for the tile.
  virtual tile column(std::size_t index, tile_target scratch) = 0;

  /// Where a row of the current tile came from, such as "train.csv, line 7"; empty if its row
  /// number says it all.
  [[nodiscard]] virtual std::string locate(std::size_t /*row*/) const { return {}; }
};

namespace detail {

inline constexpr std::string_view missing_value_cause =
    "the value is missing; declare the column as std::optional to allow that";

/// Where a row of the reader's current tile came from. `row_number` counts from the scan's start.
[[gnu::cold]] inline std::string place_of(chunk_reader const& reader, std::size_t row_in_tile,
                                          std::uint64_t row_number) {
  std::string place = reader.locate(row_in_tile);
  return place.empty() ? join({"row ", std::to_string(row_number)}) : place;
}

/// From a claim that has passed over one bad row. The scan can go on.
struct unreadable_row : error {
  using error::error;
};

/// From the last claim of a scan in which no row has named some optional columns.
struct absent_columns : error {
  absent_columns(std::string const& message, std::vector<std::size_t> positions)
      : error(message), columns(std::move(positions)) {}

  std::vector<std::size_t> columns;
};

[[noreturn]] inline void fail_for_missing(std::string_view place, std::string_view column) {
  fail({place, ", column '", column, "': ", missing_value_cause});
}

}  // namespace detail

/// How much a scan holds.
struct scan_extent {
  /// The number of rows if `exact`, else an estimate that may improve as chunks are claimed.
  std::uint64_t rows = 0;
  /// Also promises that only the last chunk is short.
  bool exact = false;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes = 0;
};

/// One pass over some columns of a source.
class scan {
 public:
  virtual ~scan() = default;

  /// Neither function is called while a reader claims a chunk.
  virtual std::unique_ptr<chunk_reader> make_reader() = 0;
  [[nodiscard]] virtual scan_extent extent() const = 0;

  /// Asks a claim that is taking long to throw `stopped`. Any thread may call it at any time.
  virtual void interrupt() noexcept {}

  /// Whether the reader drops spaces and tabs around text. What is fitted through such a reader
  /// also tries the trimmed form of a token that it does not know.
  [[nodiscard]] virtual bool trims_text() const { return false; }
};

/// Anything that can be scanned. The specs outlive the scan. Two optional members add checks at
/// compile time: `static constexpr bool one_shot = true` if a second scan is impossible, and
/// `static constexpr` `schema`, a range of `column_spec`, if the type fixes the columns. With
/// `static constexpr bool is_handle = true`, a stream keeps a copy of it and not a reference.
template <class Source>
concept scannable = requires(Source const& source, std::span<column_spec const> columns) {
  { source.open(columns) } -> std::same_as<std::unique_ptr<scan>>;
};

/// A source whose layout depends on the columns that are looked for, as the header of a CSV file
/// does. Each pass gives it those of the whole pipeline too, so that all passes see the same rows.
/// The source need not have them all. For the cache, it has `identity(pipeline_columns)`.
template <class Source>
concept laid_out_by_columns = requires(Source const& source, std::span<column_spec const> columns) {
  { source.open(columns, /*pipeline_columns=*/columns) } -> std::same_as<std::unique_ptr<scan>>;
};

/// A source whose columns lie apart in memory, so that a scan of some costs nothing for the others.
/// A pass may then open it several times, each for other columns. Its extent is exact.
template <class Source>
concept columnar = Source::is_columnar;

namespace detail {

/// A source that compiles the code to read only the types that a plan has.
template <class Source>
concept opens_by_type = requires(Source const& source, std::span<column_spec const> columns) {
  source.template open<all_types>(columns);
};

/// `make_unique` for an owner of the base, which spares compiling an owner of `Derived`.
template <class Base, class Derived, class... Arguments>
std::unique_ptr<Base> make_as(Arguments&&... arguments) {
  return std::unique_ptr<Base>(
      static_cast<Base*>(new Derived(std::forward<Arguments>(arguments)...)));
}

}  // namespace detail

}  // namespace sinter
