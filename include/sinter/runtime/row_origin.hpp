#pragma once

#include <sinter/core/schema.hpp>
#include <sinter/graph/reach.hpp>

#include <utility>

// Target encoding gives the rows that were fitted other values than new rows. `transform` finds out
// which it has by reading the source twice. Where it cannot, the program has to say.

namespace sinter {

/// The result of `new_rows(source)`. It keeps a temporary source, and refers to a named one.
template <class Source>
struct new_rows_of {
  Source source;
};

struct new_rows_t {
  template <class Source>
  [[nodiscard]] constexpr new_rows_of<Source> operator()(Source&& source) const {
    return {std::forward<Source>(source)};
  }
};

/// Says that rows were not fitted: `fitted.transform(new_rows(source))`, or in a stream
/// `transform(fitted, new_rows)`.
inline constexpr new_rows_t new_rows{};

namespace mistakes {

template <text Output>
struct rows_of_unknown_origin {
  static_assert(
      accepts<Output>,
      "sinter: target_encode must know whether these rows were fitted; start training "
      "rows with stream::fitted_rows(stream, fitted), and for others write "
      "stream::transform(fitted, sinter::new_rows) or transform(sinter::new_rows(source))");
};

}  // namespace mistakes

namespace detail {

/// The column in which `stream::fitted_rows` gives each row its number among those fitted.
inline constexpr text fitted_row_column = "(fitted row)";

/// For anything with a `schema`.
template <class Holder>
concept has_fitted_rows =
    requires { Holder::schema; } && column_position<Holder, fitted_row_column> >= 0;

/// The first output that a fitted row gets another value of than a new one, or `no_node`.
constexpr int first_training_output(graph_view const& graph) {
  if (!graph.any_op(&op_info::differs_in_training)) return no_node;
  growable<bool> differs(graph.size(), false);
  for (int node = 0; node < graph.size(); ++node) {
    if (graph.kind(node) == op_kind::extract) continue;
    differs[node] = graph.has_property(node, &op_info::differs_in_training);
    for (port const input : graph.inputs(node, controls::ignored))
      differs[node] = differs[node] || differs[input.node];
    if (differs[node] && graph.kind(node) == op_kind::output) return node;
  }
  return no_node;
}

template <class Plan>
inline constexpr int training_output = first_training_output(Plan::table);

template <class Plan>
concept differs_in_training = training_output<Plan> != no_node;

template <class Plan>
constexpr auto find_origin_mistake() {
  if constexpr (differs_in_training<Plan>) {
    constexpr label const* output = Plan::table.nodes[training_output<Plan>].name;
    return found<mistake<mistakes::rows_of_unknown_origin<text_of<output>>>>{};
  } else {
    return no_mistake{};
  }
}

/// For rows that cannot be recognised and that the program has said nothing about.
template <class Plan>
using origin_mistake = typename decltype(find_origin_mistake<Plan>())::type;

}  // namespace detail
}  // namespace sinter
