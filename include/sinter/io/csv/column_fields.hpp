#pragma once

#include <sinter/core/error.hpp>
#include <sinter/io/csv/layout.hpp>
#include <sinter/io/csv/name_matcher.hpp>
#include <sinter/io/csv/options.hpp>

#include <span>
#include <string>
#include <vector>

// Finds the field of each column among the names of a header.

namespace sinter::detail::csv {

[[gnu::cold]] inline growable<std::string_view> columns_lacking(
    std::vector<std::string> const& names, std::span<column_spec const> columns) {
  name_matcher matcher(names);
  growable<std::string_view> lacking;
  for (column_spec const& column : columns) {
    if (matcher.find(column.name) == name_matcher::absent) lacking.push_back(column.name);
  }
  return lacking;
}

class column_placer {
 public:
  /// The names start at the field `first`. An error starts with `place` and ends with `advice`.
  [[gnu::cold]] column_placer(std::vector<std::string> const& names, std::size_t first,
                              layout& found, std::string_view place, std::string_view advice)
      : names_(names),
        matcher_(names),
        first_(first),
        found_(found),
        place_(place),
        advice_(advice) {}

  /// The file must have `wanted`. It may lack others of the pipeline's `columns`, as one to be
  /// transformed lacks the label.
  [[gnu::cold]] void place(csv_options const& options, std::span<column_spec const> wanted,
                           std::span<column_spec const> columns) {
    found_.columns = fixed_array<field_facts>(found_.fields);
    found_.keeps_missing_rows = !columns.empty();
    fixed_array<std::size_t> const all = fields_of(columns);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (all[i] == layout::absent) continue;
      found_.columns[all[i]].type = columns[i].type;
      found_.keeps_missing_rows &= columns[i].optional;
    }
    found_.field_of = fields_of(wanted);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (found_.field_of[i] == layout::absent) refuse(wanted[i].name);
      found_.keeps_missing_rows &= wanted[i].optional;
    }
    if (options.skip_bad_rows) found_.judged_field_of = fields_of(options.skip_bad_rows->columns());
    for (missing_marker const& marker : options.missing) refuse_if_misspelt(marker.column);
    for (time_format const& format : options.time_formats) refuse_if_misspelt(format.column);
  }

 private:
  [[gnu::cold]] fixed_array<std::size_t> fields_of(std::span<column_spec const> columns) {
    fixed_array<bool> taken(found_.fields);
    fixed_array<std::size_t> fields(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      int const match = matcher_.find(columns[i].name);
      std::size_t const field = first_ + static_cast<std::size_t>(match);
      fields[i] = match < 0 || std::exchange(taken[field], true) ? layout::absent : field;
      if (match >= 0) found_.named_fields = std::max(found_.named_fields, field + 1);
    }
    return fields;
  }

  [[gnu::cold]] void refuse_if_misspelt(std::string_view column) {
    if (!column.empty() && matcher_.find(column) == name_matcher::absent) refuse(column);
  }

  [[noreturn, gnu::cold]] void refuse(std::string_view column) {
    constexpr std::size_t most_shown = 50;
    std::string shown;
    for (std::size_t i = 0; i < std::min(names_.size(), most_shown); ++i)
      shown += join({i == 0 ? "" : ", ", excerpt(names_[i])});
    int const match = matcher_.find(column);
    fail({place_, ": column '", column, "' ",
          match == name_matcher::absent      ? "is absent"
          : match == name_matcher::ambiguous ? "matches more than one name"
                                             : "matches the same name as another column",
          "; the names are ", shown, names_.size() > most_shown ? ", ..." : "", advice_});
  }

  std::vector<std::string> const& names_;
  name_matcher matcher_;
  std::size_t first_;
  layout& found_;
  std::string_view place_;
  std::string_view advice_;
};

}  // namespace sinter::detail::csv
