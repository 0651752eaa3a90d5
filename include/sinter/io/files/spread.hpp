#pragma once

#include <sinter/core/schema.hpp>
#include <sinter/runtime/writer.hpp>

#include <span>
#include <string>
#include <vector>

// For formats whose rows are single values, so that a vec is spread over columns.

namespace sinter::detail {

/// One output of a chunk. Row `r` of the chunk is `width` values from `first + r * width` on.
struct spread_column {
  column_spec const* spec;
  column_data const* values;
  std::size_t first;
  std::size_t width;
};

/// Rows are numbered from 0, as everywhere in memory.
[[noreturn, gnu::cold]] inline void refuse_value(std::string_view path, std::uint64_t row,
                                                 std::string_view output, std::string_view cause) {
  fail({path, ": row ", std::to_string(row), ", output '", output, "': ", cause});
}

inline std::vector<spread_column> spread(output_chunk const& chunk, std::string_view path) {
  std::vector<spread_column> columns;
  for (column_spec const& spec : chunk.table.schema()) {
    column_data const& column = chunk.column(columns.size());
    if (!is_sequence(spec.type)) {
      columns.push_back({&spec, &column, chunk.begin, 1});
      continue;
    }
    std::uint64_t const* const offsets = column.values<std::uint64_t>() + chunk.begin;
    std::size_t const width = offsets[1] - offsets[0];
    for (std::size_t row = 0; row < chunk.rows(); ++row) {
      if (column.present(chunk.begin + row) && offsets[row + 1] - offsets[row] == width) continue;
      refuse_value(path, chunk.first_row + row, spec.name,
                   "a vec that is missing or of another width cannot be spread over columns");
    }
    columns.push_back({&spec, &column.items(), offsets[0], width});
  }
  return columns;
}

/// The width of each output, which every chunk must share.
class spread_widths {
 public:
  /// Before any row has come, a vec has no columns.
  explicit spread_widths(std::span<column_spec const> schema) {
    for (column_spec const& spec : schema) widths_.push_back(is_sequence(spec.type) ? 0 : 1);
  }

  /// For each chunk, in order.
  void note(output_chunk const& chunk, std::string_view path) {
    for (std::size_t i = 0; i < widths_.size(); ++i) {
      if (!is_sequence(chunk.table.schema()[i].type)) continue;
      std::uint64_t const* const offsets = chunk.column(i).values<std::uint64_t>() + chunk.begin;
      if (chunk.first_row == 0) widths_[i] = offsets[1] - offsets[0];
      if (widths_[i] != offsets[1] - offsets[0])
        refuse_value(path, chunk.first_row, chunk.table.schema()[i].name,
                     "the vec changes its width");
    }
  }

  [[nodiscard]] std::span<std::size_t const> each() const { return widths_; }

 private:
  std::vector<std::size_t> widths_;
};

template <class Outputs>
constexpr int first_output_where(bool (*test)(element_type)) {
  for (int i = 0; i < schema_size<Outputs>; ++i) {
    if (test(std::data(Outputs::schema)[i].type)) return i;
  }
  return -1;
}

template <class Outputs, bool (*Test)(element_type), template <text> class Reason>
constexpr auto find_refused_output() {
  if constexpr (constexpr int index = first_output_where<Outputs>(Test); index < 0) {
    return no_mistake{};
  } else {
    return found<mistake<Reason<column_name<Outputs, index>>>>{};
  }
}

/// The mistake `Reason` about the first output whose type passes `Test`, or void.
template <class Outputs, bool (*Test)(element_type), template <text> class Reason>
using refused_output = typename decltype(find_refused_output<Outputs, Test, Reason>())::type;

constexpr bool is_ragged_list(element_type type) { return is_sequence(type) && !is_vec(type); }

}  // namespace sinter::detail
