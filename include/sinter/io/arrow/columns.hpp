#pragma once

#include <sinter/core/source.hpp>
#include <sinter/io/arrow/decoder.hpp>
#include <sinter/io/arrow/match.hpp>

#include <span>
#include <string>

// What the Arrow and Parquet sources share: making tiles of the columns of batches.

namespace sinter::detail::arrow_io {

/// The rows of a column within those of its batch. The nulls of each struct around it count too.
inline array_slice descend(array_slice slice, std::span<std::size_t const> path,
                           presence& present) {
  for (std::size_t const position : path) {
    check_shape({.kind = layout::unreadable}, slice);
    if (std::cmp_less_equal(slice.array->n_children, position))
      fail_as_malformed(0, "it does not match its schema");
    present.remove_nulls(slice);
    slice = {slice.array->children[position], slice.start(), slice.rows};
  }
  return slice;
}

/// Makes the tiles of one reader.
class tile_maker {
 public:
  explicit tile_maker(arrow_options const& options) : decoder_(options) {}

  /// Ends the life of the tiles made so far.
  void clear() { decoder_.clear(); }

  /// The pieces are rows of batches, and make up one tile of `reader`.
  tile make(std::span<array_slice const> pieces, matched_column const& column,
            column_spec const& spec, tile_target scratch, chunk_reader const& reader) {
    std::size_t const width = size_of(spec.type);
    std::size_t done = 0;
    bool has_gaps = false;
    decoder_.allow_for(scratch);
    try {
      for (array_slice const& piece : pieces) {
        std::size_t const rows = piece.rows;
        void* const target = static_cast<char*>(scratch.values) + done * width;
        presence present(scratch.present + done, rows);
        array_slice const slice = descend(piece, column.path, present);
        void const* const values =
            column.lacks_fields
                ? decoder_.read_missing(column.type, slice, spec.type, present, target)
                : decoder_.read(column.type, slice, spec.type, present, target);
        text_codes const* const codes = decoder_.take_codes();
        if (pieces.size() == 1)
          return {values, present.flags(), is_sequence(spec.type) ? nullptr : codes};

        if (values != target) std::memcpy(target, values, rows * width);
        if (present.flags() == nullptr) std::memset(scratch.present + done, 1, rows);
        has_gaps = has_gaps || present.flags() != nullptr;
        done += rows;
      }
    } catch (bad_value const& failure) {
      fail({reader.locate(done + failure.row), ", column '", spec.name,
            "': ", failure.has_wrong_type ? column.wrong_type : failure.cause});
    }
    return {scratch.values, has_gaps ? scratch.present : nullptr};
  }

 private:
  decoder decoder_;
};

/// Calls `use` with each part of `slices` that lies in the `rows` rows from `first` on.
template <class Use>
void for_each_within(std::span<array_slice const> slices, std::size_t first, std::size_t rows,
                     Use use) {
  for (array_slice const& slice : slices) {
    std::size_t const skipped = std::min(first, slice.rows);
    std::size_t const taken = std::min(rows, slice.rows - skipped);
    if (taken != 0) use(array_slice{slice.array, slice.first + skipped, taken});
    first -= skipped;
    rows -= taken;
    if (rows == 0) return;
  }
}

}  // namespace sinter::detail::arrow_io
