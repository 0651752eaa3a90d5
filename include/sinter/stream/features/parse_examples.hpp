#pragma once

#include <sinter/expr/column.hpp>
#include <sinter/expr/pipeline.hpp>
#include <sinter/runtime/table.hpp>
#include <sinter/stream/features/example_batch.hpp>
#include <sinter/stream/features/rows.hpp>
#include <sinter/stream/features/transform.hpp>
#include <sinter/stream/stages/map.hpp>

#include <memory>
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

struct example_options {
  /// Reads an optional column that no record names as missing. Otherwise it is taken for a
  /// misspelling, which is an error at the end of the input or after 2^20 records.
  bool allow_absent_features = false;
};

namespace detail {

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
  using table = basic_table<passing_through<Columns>>;
  static constexpr bool recovers = true;
  static constexpr bool finishes = true;

  std::shared_ptr<shared_name_watch> names;
  bool allows_absent_features;

  table operator()(std::span<std::string const> records) const {
    if (!allows_absent_features) names->look_at(records);
    table parsed;
    parse_into(parsed.data(), {records});
    require_one_width(parsed.data());
    return parsed;
  }
  [[nodiscard]] table recover(std::span<std::string const> records,
                              failure_policy const& policy) const {
    if (!policy.may_drop_rows) throw;
    static_cast<void>(skippable_failure());
    table parsed;
    parse_good_records(parsed.data(), records, *policy.log);
    return parsed;
  }
  void finish() const { names->finish(); }
  void transfer_shared(archive& saved) const { saved(*names); }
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
auto parse_columns([[maybe_unused]] example_options given, Options... options) {
  if constexpr (is_mistake<Columns>) {
    return Columns{};
  } else {
    auto names = std::make_shared<shared_name_watch>(Columns::schema);
    return stream::map(parsing_examples<Columns>{std::move(names), given.allow_absent_features},
                       options...);
  }
}

}  // namespace detail

/// A map from a batch of serialised tf.Examples to a table. `wanted` is some columns, or a pipeline
/// for all the columns that it reads.
template <example_options Options = example_options{}, class... Wanted>
auto parse_examples(Wanted const&... /*wanted*/) {
  return detail::parse_columns<typename decltype(detail::find_example_columns<Wanted...>())::type>(
      Options);
}

/// The same on several threads.
template <example_options Options = example_options{}, class... Wanted>
auto parse_examples(map_options options, Wanted const&... /*wanted*/) {
  using columns = typename decltype(detail::find_example_columns<Wanted...>())::type;
  return detail::parse_columns<columns>(Options, options);
}

}  // namespace sinter::stream
