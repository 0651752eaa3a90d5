#pragma once

#include <sinter/core/mistake.hpp>
#include <sinter/graph/storage.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/type.hpp>
#include <boost/mp11/set.hpp>

#include <type_traits>

namespace sinter {

/// A pass is an empty type that edits a table. If it adds operations that the graph may lack, it
/// lists them: `using adds = op_list<...>`.
template <class Pass>
concept pass = std::is_empty_v<Pass> && requires(graph_editor& graph) { Pass::rewrite(graph); };

/// Passes, in the order they run.
template <class... Passes>
using pass_list = boost::hana::basic_tuple<Passes...>;

namespace detail {

template <class Pass>
struct ops_added_by : found<op_list<>> {};

template <class Pass>
  requires requires { typename Pass::adds; }
struct ops_added_by<Pass> : found<typename Pass::adds> {};

template <class Graph, class Pass>
struct pass_recipe {
  using ops = boost::mp11::mp_set_union<typename Graph::ops, typename ops_added_by<Pass>::type>;
  static constexpr graph_view start = Graph::table;
  static constexpr table_size capacity{start.node_count + 16, 2 * start.edge_count + 16,
                                       start.member_count + start.edge_count + 16};
  static constexpr void edit(graph_editor& editor) { Pass::rewrite(editor); }
};

}  // namespace detail

/// The graph type that `Pass` makes of `Graph`.
template <graph_type Graph, pass Pass>
struct rewritten {
  using ops = typename detail::pass_recipe<Graph, Pass>::ops;
  static constexpr detail::built_table built = detail::build<detail::pass_recipe<Graph, Pass>>();
  [[gnu::visibility("hidden")]] static constexpr graph_view table = built.table;
};

namespace mistakes {

template <class Given>
struct not_a_graph {
  static_assert(accepts_type<Given>,
                "sinter: this is not a graph; pass an expression, a pipeline, a plan or a stream");
};

template <class Given>
struct not_a_pass {
  static_assert(accepts_type<Given>,
                "sinter: this is not a pass; write an empty class with "
                "`static constexpr void rewrite(sinter::graph_editor&)`");
};

template <class Editor, fault_kind Fault, text Culprit>
struct refused_edit {
  static_assert(Fault != fault_kind::unknown_node,
                "sinter: an edit names a node that is not in the graph; check it with has_node");
  static_assert(Fault != fault_kind::unknown_port,
                "sinter: an edit names a port that this node lacks; check it with fanin_count");
  static_assert(Fault != fault_kind::unknown_op,
                "sinter: a pass uses an operation that the graph lacks; list it in the pass with "
                "`using adds = sinter::op_list<...>`");
  static_assert(Fault != fault_kind::repeated_name,
                "sinter: two nodes have this name; give the new one another");
  static_assert(
      Fault != fault_kind::dangling_edge,
      "sinter: deleting this node would leave a dangling edge; redirect its fanouts first");
  static_assert(Fault != fault_kind::cycle,
                "sinter: an edit makes a cycle through this node; a node cannot depend on itself");
};

}  // namespace mistakes

namespace detail {

/// The mistake for the fault of `Built::built`, blamed on `Editor`.
template <class Editor, class Built>
using fault_mistake = mistake<mistakes::refused_edit<Editor, Built::built.fault.kind,
                                                     text<Built::built.fault.culprit.size() + 1>(
                                                         Built::built.fault.culprit)>>;

/// A graph on its way through the passes, or the first mistake found.
template <class Graph, class Mistake>
struct rewriting {
  using graph = Graph;
  using mistake = Mistake;
};

struct apply_pass {
  template <class SoFar, class Pass>
  constexpr auto operator()(SoFar so_far, Pass /*pass*/) const {
    using boost::hana::type_c;
    using graph = typename SoFar::type::graph;
    if constexpr (!std::is_void_v<typename SoFar::type::mistake>) {
      return so_far;
    } else if constexpr (!pass<Pass>) {
      return type_c<rewriting<graph, mistake<mistakes::not_a_pass<Pass>>>>;
    } else if constexpr (rewritten<graph, Pass>::built.fault.kind != fault_kind::none) {
      return type_c<rewriting<graph, fault_mistake<Pass, rewritten<graph, Pass>>>>;
    } else {
      return type_c<rewriting<rewritten<graph, Pass>, void>>;
    }
  }
};

template <class X>
using graph_mistake =
    std::conditional_t<reported<X>, invalid, mistake_if<!has_graph<X>, mistakes::not_a_graph<X>>>;

template <class X>
struct rewriting_start : found<rewriting<void, graph_mistake<X>>> {};

template <has_graph X>
struct rewriting_start<X> : found<rewriting<graph_of<X>, void>> {};

template <class Passes>
struct as_pass_list : found<pass_list<Passes>> {};

template <class... Passes>
struct as_pass_list<pass_list<Passes...>> : found<pass_list<Passes...>> {};

/// The `rewriting` of X by a pass or a list of passes.
template <class X, class Passes>
using rewriting_of = typename std::remove_cvref_t<decltype(boost::hana::fold_left(
    std::declval<typename as_pass_list<Passes>::type>(),
    boost::hana::type_c<typename rewriting_start<X>::type>, apply_pass{}))>::type;

}  // namespace detail

/// The graph that a pass, or a list of passes, makes of `x`.
template <class X, class Passes>
constexpr auto rewrite(X const& /*x*/, Passes /*passes*/)
    -> detail::unless<typename detail::rewriting_of<X, Passes>::mistake,
                      typename detail::rewriting_of<X, Passes>::graph> {
  return {};
}

/// The table of anything that has a graph.
template <class X>
constexpr auto view(X const& /*x*/) {
  if constexpr (has_graph<X>) {
    return graph_of<X>::table;
  } else {
    static_cast<void>(sizeof(detail::graph_mistake<X>));
    return graph_view{};
  }
}

}  // namespace sinter
