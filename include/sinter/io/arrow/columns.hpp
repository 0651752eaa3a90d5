#pragma once

#include <sinter/core/source.hpp>
#include <sinter/io/arrow/decoder.hpp>
#include <sinter/io/common/name_index.hpp>

#include <span>
#include <string>
#include <vector>

// What the Arrow and Parquet sources share: finding columns, and making tiles of them.

namespace sinter::detail::arrow_io {

/// A wanted column in a schema.
struct matched_column {
  std::size_t position = name_index::absent;
  data_type type{};
};

inline std::string_view field_name(ArrowSchema const& field) {
  return field.name == nullptr ? "" : field.name;
}

[[gnu::cold]] inline std::string field_names(std::span<ArrowSchema* const> fields) {
  name_list names;
  for (ArrowSchema const* const field : fields) names.add(field_name(*field));
  return names.text();
}

/// `origin` starts each message.
inline std::vector<matched_column> match_columns(ArrowSchema const& schema,
                                                 std::span<column_spec const> wanted,
                                                 std::string_view origin) {
  std::span<ArrowSchema* const> const fields(schema.children,
                                             static_cast<std::size_t>(schema.n_children));
  std::vector<matched_column> columns(wanted.size());
  name_index const index(wanted);
  for (std::size_t position = 0; position < fields.size(); ++position) {
    std::size_t const i = index.find(field_name(*fields[position]));
    if (i == name_index::absent) continue;
    if (columns[i].position != name_index::absent)
      fail({origin, ": two columns are named '", wanted[i].name, "'"});
    columns[i] = {position, type_of(*fields[position])};
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (columns[i].position == name_index::absent)
      fail({origin, ": no column is named '", wanted[i].name, "'; found ", field_names(fields)});
    if (!can_read(columns[i].type, wanted[i].type)) {
      fail({origin, ", column '", wanted[i].name, "': it is stored as ", columns[i].type.name,
            ", which cannot be read as ", name_of(wanted[i].type)});
    }
  }
  return columns;
}

/// Some rows of one column.
struct column_piece {
  array_slice values;
  /// The same rows of the struct array around it, whose nulls count too; or no array.
  array_slice parent{};
};

/// Makes the tiles of one reader.
class tile_maker {
 public:
  explicit tile_maker(arrow_options const& options) : decoder_(options) {}

  /// Ends the life of the tiles made so far.
  void clear() { decoder_.clear(); }

  /// The pieces make up one tile of `reader`.
  tile make(std::span<column_piece const> pieces, data_type const& type, column_spec const& spec,
            tile_target scratch, chunk_reader const& reader) {
    std::size_t const width = size_of(spec.type);
    std::size_t done = 0;
    bool has_gaps = false;
    decoder_.allow_for(scratch);
    try {
      for (column_piece const& piece : pieces) {
        std::size_t const rows = piece.values.rows;
        void* const target = static_cast<char*>(scratch.values) + done * width;
        presence present(scratch.present + done, rows);
        if (piece.parent.array != nullptr) present.remove_nulls(piece.parent);
        void const* const values = decoder_.read(type, piece.values, spec.type, present, target);
        text_codes const* const codes = decoder_.take_codes();
        if (pieces.size() == 1)
          return {values, present.flags(), is_sequence(spec.type) ? nullptr : codes};

        if (values != target) std::memcpy(target, values, rows * width);
        if (present.flags() == nullptr) std::memset(scratch.present + done, 1, rows);
        has_gaps = has_gaps || present.flags() != nullptr;
        done += rows;
      }
    } catch (bad_value const& failure) {
      fail({reader.locate(done + failure.row), ", column '", spec.name, "': ", failure.cause});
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
