#pragma once

#include <sinter/expr/column.hpp>
#include <sinter/expr/pipeline.hpp>
#include <sinter/io/tfrecord/example_parser.hpp>
#include <sinter/runtime/table.hpp>
#include <sinter/stream/features/rows.hpp>
#include <sinter/stream/features/transform.hpp>
#include <sinter/stream/stages/map.hpp>

#include <span>
#include <string>
#include <vector>

namespace sinter::mistakes {

template <class Given>
struct not_example_columns {
  static_assert(accepts_type<Given>, "sinter: parse_examples takes columns, or one pipeline");
};

template <class Element>
struct not_a_batch_of_records {
  static_assert(accepts_type<Element>,
                "sinter: parse_examples takes batches of records; put batch(n) before it");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

[[gnu::cold]] inline std::string place_in_batch(std::size_t row) {
  return join({"parse_examples, record ", std::to_string(row + 1), " of its batch"});
}

inline void require_one_width(sinter::detail::column_data const& column, std::size_t rows,
                              std::string_view name) {
  auto const* const offsets = column.values<std::uint64_t>();
  std::uint64_t width = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    std::uint64_t const size = offsets[row + 1] - offsets[row];
    if (width == 0) width = size;
    if (size == width || !column.present(row)) continue;
    fail({place_in_batch(row), ", column '", name, "': it has ", std::to_string(size),
          " values, but earlier ones have ", std::to_string(width), "; declare it as a list"});
  }
}

inline void parse_into(sinter::detail::table_data& table, std::span<std::string const> records) {
  namespace tfrecord = sinter::detail::tfrecord;
  tfrecord::example_parser parser(table.schema(), tfrecord::tile_use::copying);
  parser.parse_tile(
      records.size(), [&](std::size_t row) { return std::string_view(records[row]); },
      place_in_batch);
  table.clear();
  for (std::size_t i = 0; i < table.schema().size() && !records.empty(); ++i) {
    sinter::detail::column_data& column = table.column(static_cast<int>(i));
    column.reserve(records.size(), 0);
    column.write(0, parser.column(i), records.size());
    if (is_vec(column.type())) require_one_width(column, records.size(), table.schema()[i].name);
  }
  table.set_rows(records.size());
}

template <class Holder, std::size_t Index>
constexpr auto same_column_out() {
  constexpr column_spec spec = Holder::schema[Index];
  constexpr auto name = sinter::detail::column_name<Holder, static_cast<int>(Index)>;
  return output<name>(column<name, sinter::detail::cell_for<spec.type, spec.optional>>);
}

template <class Holder, std::size_t... Index>
auto same_columns_out(std::index_sequence<Index...>)
    -> decltype(pipeline(same_column_out<Holder, Index>()...));

/// The pipeline that gives the columns of `Holder::schema` as they are. Its table is a batch.
template <class Holder>
struct passing_through
    : decltype(same_columns_out<Holder>(std::make_index_sequence<std::size(Holder::schema)>{})) {};

template <class Columns>
struct parsing_examples {
  basic_table<passing_through<Columns>> operator()(std::span<std::string const> records) const {
    basic_table<passing_through<Columns>> table;
    parse_into(table.data(), records);
    return table;
  }
};

template <class Columns, class Element>
struct step_check<mapping<parsing_examples<Columns>>, Element> {
  using type = std::conditional_t<std::convertible_to<Element const&, std::span<std::string const>>,
                                  void, mistake<mistakes::not_a_batch_of_records<Element>>>;
};

template <class... Wanted>
constexpr auto find_example_columns() {
  if constexpr (sizeof...(Wanted) != 0 && (named_column<Wanted> && ...)) {
    using listed = listed_columns<Wanted...>;
    return found<unless<sinter::detail::repeated_column_mistake<listed>, listed>>{};
  } else if constexpr (sizeof...(Wanted) == 1 && (has_graph<Wanted> && ...)) {
    return found<sinter::detail::columns_by<graph_of<Wanted>..., all_columns>>{};
  } else {
    using culprit = first_mistake<std::conditional_t<named_column<Wanted>, void, Wanted>...>;
    return found<mistake<mistakes::not_example_columns<culprit>>>{};
  }
}

template <class Columns, class... Options>
auto parse_columns(Options... options) {
  if constexpr (is_mistake<Columns>) {
    return Columns{};
  } else {
    return stream::map(parsing_examples<Columns>{}, options...);
  }
}

}  // namespace detail

/// A map from a batch of serialised tf.Examples to a table. `wanted` is some columns, or a pipeline
/// for all the columns that it reads.
template <class... Wanted>
auto parse_examples(Wanted const&... /*wanted*/) {
  return detail::parse_columns<
      typename decltype(detail::find_example_columns<Wanted...>())::type>();
}

/// The same on several threads.
template <class... Wanted>
auto parse_examples(map_options options, Wanted const&... /*wanted*/) {
  using columns = typename decltype(detail::find_example_columns<Wanted...>())::type;
  return detail::parse_columns<columns>(options);
}

}  // namespace sinter::stream
