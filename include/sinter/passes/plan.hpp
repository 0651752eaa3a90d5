#pragma once

#include <sinter/expr/pipeline.hpp>
#include <sinter/passes/lists.hpp>
#include <sinter/passes/verify.hpp>

namespace sinter {

/// A pipeline, or a selection from one.
template <class X>
concept pipeline_like =
    graph_type<X> && (requires { typename X::items; } || requires { X::is_selection; });

template <class X>
concept plan_like = graph_type<X> && requires { typename X::planned; };

namespace detail {

template <class X, class Passes>
using planning = rewriting_of<X, decltype(passes::of(Passes{}, passes::assign_phases{}))>;

}  // namespace detail

/// The graph that is executed: `X` after `Passes`.
template <class X, class Passes>
struct plan_t {
  using planned = X;
  using graph = typename detail::planning<X, Passes>::graph;
  using ops = typename graph::ops;
  [[gnu::visibility("hidden")]] static constexpr graph_view table = graph::table;
};

namespace mistakes {

template <text Node>
struct ill_typed_node {
  static_assert(accepts<Node>,
                "sinter: after the passes, this node has inputs of the wrong number or type; a "
                "pass must replace a value with one of the same type");
};

template <class Given>
struct not_a_pipeline {
  static_assert(accepts_type<Given>,
                "sinter: this is not a pipeline; write pipeline(output<\"name\">(...)), or use "
                "analyze for statistics alone");
};

}  // namespace mistakes

namespace detail {

template <class X, class... Passes>
constexpr bool needs_verifying(pass_list<Passes...> /*passes*/) {
  bool const sound_start = pipeline_like<X> || plan_like<X> || definition_node<X>;
  return !sound_start || !(std::is_base_of_v<builtin_pass, Passes> && ...);
}

template <class X, class Passes>
constexpr auto find_plan() {
  using problem = typename planning<X, Passes>::mistake;
  if constexpr (!std::is_void_v<problem>) {
    return found<problem>{};
  } else if constexpr (!needs_verifying<X>(Passes{})) {
    return found<plan_t<X, Passes>>{};
  } else if constexpr (constexpr int node = find_ill_typed(plan_t<X, Passes>::table);
                       node == no_node) {
    return found<plan_t<X, Passes>>{};
  } else {
    constexpr std::string_view title = plan_t<X, Passes>::table.title(node);
    return found<mistake<mistakes::ill_typed_node<text<title.size() + 1>(title)>>>{};
  }
}

using default_passes = std::remove_const_t<decltype(passes::all)>;

/// What runs for X: X itself if it is a plan.
template <class X>
using plan_for = std::conditional_t<plan_like<X>, X, plan_t<X, default_passes>>;

template <class X>
concept stream_like = requires { typename X::is_stream; };

template <class X>
using pipeline_mistake =
    std::conditional_t<reported<X>, invalid,
                       mistake_if<!pipeline_like<X>, mistakes::not_a_pipeline<X>>>;

}  // namespace detail

/// The graph that runs for a pipeline or an expression, after a pass or a list of them.
template <class X, class Passes = detail::default_passes>
  requires(!detail::stream_like<X>)
constexpr auto plan(X const& /*x*/, Passes /*passes*/ = {}) ->
    typename decltype(detail::find_plan<X, typename detail::as_pass_list<Passes>::type>())::type {
  return {};
}

}  // namespace sinter
