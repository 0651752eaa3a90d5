#pragma once

#include <sinter/io/arrow/calendar.hpp>
#include <sinter/io/common/name_index.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

// Finds the wanted columns in a schema. A struct's field is the column `parent.field`.

namespace sinter::detail::arrow_io {

struct matched_column {
  /// The column's position in the schema, and then that of a field in each struct.
  std::vector<std::size_t> path{};
  data_type type{};
  /// The path ends early, at a column that is no struct. That will do if it is all missing.
  bool lacks_fields = false;
  /// What to say of a value that the declared type cannot be read from.
  std::string wrong_type{};
};

/// A column, or a field of a struct at any depth.
struct named_field {
  std::string name;
  std::vector<std::size_t> path;
  ArrowSchema const* schema;

  [[nodiscard]] bool has_fields() const {
    return std::string_view(schema->format) == "+s" && schema->n_children > 0;
  }
};

/// Those nearest to the top come first.
inline std::vector<named_field> all_fields(ArrowSchema const& schema) {
  std::vector<named_field> fields;
  auto const add_children = [&](named_field const& parent) {
    for (std::size_t i = 0; std::cmp_less(i, parent.schema->n_children); ++i) {
      ArrowSchema const* const child = parent.schema->children[i];
      std::string_view const name = child->name == nullptr ? "" : child->name;
      fields.push_back(
          {join({parent.name, parent.path.empty() ? "" : ".", name}), parent.path, child});
      fields.back().path.push_back(i);
    }
  };
  add_children({"", {}, &schema});
  for (std::size_t next = 0; next < fields.size(); ++next) {
    // A copy, since adding to the list may move it.
    if (fields[next].has_fields()) add_children(named_field(fields[next]));
  }
  return fields;
}

/// pandas and Polars do not know that a column of missing structs has fields.
inline named_field const& parent_without_fields(std::span<named_field const> fields,
                                                std::string_view name, std::string_view origin) {
  name_list found;
  for (named_field const& field : fields) {
    if (field.has_fields()) continue;
    if (name.starts_with(field.name) && name.substr(field.name.size()).starts_with('.'))
      return field;
    found.add(field.name);
  }
  fail({origin, ": no column is named '", name, "'; found ", found.text()});
}

inline matched_column match_of(named_field const& field, column_spec const& wanted) {
  matched_column column{field.path, type_of(*field.schema), field.name != wanted.name};
  std::string_view const stored = column.type.name;
  if (column.lacks_fields) {
    column.wrong_type = join({"'", field.name, "' is stored as ", stored, ", not as a struct"});
    return column;
  }
  column.wrong_type =
      join({"it is stored as ", stored, ", which cannot be read as ", name_of(wanted.type)});
  if (field.has_fields())
    column.wrong_type += join({"; declare its fields, as in '", field.name, ".field'"});
  return column;
}

/// `origin` starts each message. Of a column 'a.b' and the field 'b' of 'a', the column is meant.
/// Types are left to be checked with the values, since a column that is all missing has any type.
inline std::vector<matched_column> match_columns(ArrowSchema const& schema,
                                                 std::span<column_spec const> wanted,
                                                 std::string_view origin) {
  if (wanted.empty()) return {};
  std::vector<named_field> const fields = all_fields(schema);
  std::vector<named_field const*> chosen(wanted.size());
  name_index const index(wanted);
  for (named_field const& field : fields) {
    std::size_t const i = index.find(field.name);
    if (i == name_index::absent) continue;
    if (chosen[i] == nullptr) {
      chosen[i] = &field;
    } else if (chosen[i]->path.size() == field.path.size()) {
      fail({origin, ": two columns are named '", field.name, "'"});
    }
  }

  std::vector<matched_column> columns;
  columns.reserve(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (chosen[i] == nullptr) chosen[i] = &parent_without_fields(fields, wanted[i].name, origin);
    columns.push_back(match_of(*chosen[i], wanted[i]));
    note_calendar(schema, columns.back().type);
  }
  return columns;
}

}  // namespace sinter::detail::arrow_io
