#pragma once

#include <sinter/core/schema.hpp>
#include <sinter/expr/name_clashes.hpp>
#include <sinter/expr/output.hpp>
#include <sinter/expr/row.hpp>

#include <boost/mp11/algorithm.hpp>

namespace sinter {

/// Outputs and kept statistics, as one graph. To give it a short name in errors and in the binary,
/// derive a tag from it: `struct census : decltype(features) {};`.
template <class... Items>
struct pipeline_t : detail::flattened<Items...> {
  using items = item_list<Items...>;
};

namespace mistakes {

template <text Output>
struct repeated_output {
  static_assert(accepts<Output>, "sinter: two outputs have this name; rename one");
};

template <text Name>
struct one_name_two_types {
  static_assert(accepts<Name>,
                "sinter: this column or param is declared with two types; declare it once, and "
                "use sinter::cast where you need another type");
};

template <text Function>
struct one_name_two_functions {
  static_assert(accepts<Function>,
                "sinter: two different functions or combiners have this name, so a saved file "
                "could not tell them apart; rename one, list its options in `attributes`, or "
                "define it once and reuse it");
};

template <text About>
struct not_an_item {
  static_assert(accepts<About>,
                "sinter: a pipeline holds outputs, kept statistics and other pipelines; wrap this "
                "in output<\"name\">(...) or keep(...), and attach a check with after(x, check)");
};

}  // namespace mistakes

namespace detail {

template <class Part>
concept single_item = definition_node<Part> && (Part::op::info.kind == op_kind::output ||
                                                Part::op::info.kind == op_kind::keep);

template <class Part>
concept pipeline_part = single_item<Part> || requires { typename Part::items; };

template <class Part>
struct items_of : found<item_list<Part>> {};

template <class Part>
  requires requires { typename Part::items; }
struct items_of<Part> : found<typename Part::items> {};

template <class... Parts>
using joined_items = boost::mp11::mp_append<item_list<>, typename items_of<Parts>::type...>;

template <class Item>
using is_foreign = std::bool_constant<!single_item<Item>>;

template <class Items>
constexpr auto find_foreign_part() {
  using part = boost::mp11::mp_at<Items, boost::mp11::mp_find_if<Items, is_foreign>>;
  if constexpr (reported<part>) {
    return found<invalid>{};
  } else if constexpr (definition_node<part>) {
    return found<mistake<mistakes::not_an_item<subject_of<part>>>>{};
  } else {
    return found<mistake<mistakes::plain_value<"pipeline", part>>>{};
  }
}

template <class Pipeline>
constexpr auto validated() {
  using ops = typename Pipeline::ops;
  constexpr int output = find_repeated_output(Pipeline::roots, Pipeline::root_count);
  constexpr int retyped = find_retyped_name(Pipeline::table);
  constexpr graph_fault conflated = Pipeline::stored.fault;
  constexpr std::string_view shared =
      conflated.kind != fault_kind::none
          ? conflated.culprit
          : find_shared_name(boost::mp11::mp_copy_if<ops, calls_user>{},
                             boost::mp11::mp_copy_if<ops, needs_own_definition>{});
  if constexpr (output >= 0) {
    return found<mistake<mistakes::repeated_output<text_of<Pipeline::roots[output]->name>>>>{};
  } else if constexpr (retyped != no_node) {
    return found<
        mistake<mistakes::one_name_two_types<text_of<Pipeline::table.nodes[retyped].name>>>>{};
  } else if constexpr (!shared.empty()) {
    return found<mistake<mistakes::one_name_two_functions<text<shared.size() + 1>(shared)>>>{};
  } else {
    return found<Pipeline>{};
  }
}

template <class... Parts>
constexpr auto find_pipeline() {
  using items = joined_items<Parts...>;
  if constexpr (boost::mp11::mp_none_of<items, is_foreign>::value) {
    return validated<boost::mp11::mp_rename<items, pipeline_t>>();
  } else {
    return find_foreign_part<items>();
  }
}

template <text Name, class... Items>
constexpr auto find_output_expression(item_list<Items...> /*items*/) {
  constexpr fingerprint names[] = {Items::record.name->hash..., 0};
  constexpr int index = find_hash(names, sizeof...(Items), label_of<Name>.hash);
  if constexpr (index < 0) {
    return found<mistake<mistakes::unknown_output<Name>>>{};
  } else {
    using item = boost::mp11::mp_at_c<item_list<Items...>, static_cast<std::size_t>(index)>;
    return found<typename item::expression>{};
  }
}

}  // namespace detail

/// Joins outputs, `keep`s, the results of `each`, and whole pipelines.
template <class... Parts>
constexpr auto pipeline(Parts const&... /*parts*/) ->
    typename decltype(detail::find_pipeline<Parts...>())::type {
  return {};
}

/// The expression behind an output, to build on in another pipeline.
template <text Name, class Pipeline>
constexpr auto get(Pipeline const& /*features*/) ->
    typename decltype(detail::find_output_expression<Name>(typename Pipeline::items{}))::type {
  return {};
}

}  // namespace sinter
