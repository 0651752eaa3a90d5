#pragma once

#include <sinter/runtime/row_server.hpp>

#include <algorithm>

// One request joined to many candidates. The steps of the row path are split in two: those that
// need only the request's columns run once, and the rest run for each candidate.

namespace sinter {
namespace mistakes {

template <text Column>
struct broadcast_of_temporary_request {
  static_assert(accepts<Column>,
                "sinter: a broadcast points into this member of the request, which is a "
                "temporary; keep the request in a variable");
};

template <class Request>
struct broadcast_of_temporary_pipeline {
  static_assert(accepts_type<Request>,
                "sinter: a broadcast refers to the fitted pipeline, which is a temporary; keep "
                "the result of fit or load in a variable");
};

}  // namespace mistakes

namespace detail {

template <class Plan, class Request>
concept lends_to_broadcast = owning_row<Request> && (first_lent_column<Plan, Request> != no_node);

template <class Plan, class Request>
using temporary_request =
    mistake_about<Plan, mistakes::broadcast_of_temporary_request, first_lent_column<Plan, Request>>;

/// The schedule of the request: it skips whatever needs another column.
template <class Plan, class Request>
struct shared_steps {
  [[gnu::visibility("hidden")]] static constexpr auto positions = [] {
    using layout = row_layout<Plan>;
    using offered = row_access<Request>;
    constexpr graph_view graph = Plan::table;
    int const* next_column = positions_in<columns_by<Plan, columns_to_transform>, offered>.data();
    node_numbers<layout::served.count> found{};
    growable<bool> skipped(graph.node_count, false);
    for (int step = 0; step < layout::served.count; ++step) {
      int const node = layout::served.node[step];
      node_entry const& entry = graph.nodes[node];
      if (entry.kind == op_kind::source) {
        found.node[step] = *next_column++;
        skipped[node] =
            found.node[step] < 0 || !interchangeable(offered::schema.data()[found.node[step]].type,
                                                     graph.ops[entry.op].element);
      }
      for (int i = 0; i < entry.regular + entry.controls; ++i)
        skipped[node] = skipped[node] || skipped[graph.edges[entry.first_input + i].node];
      if (skipped[node]) found.node[step] = step_skipped;
    }
    return found;
  }();
};

/// The schedule of a candidate.
template <class Plan, class Request, class Candidate>
struct remaining_steps {
  [[gnu::visibility("hidden")]] static constexpr auto positions = [] {
    auto found = whole_row<Plan, Candidate>::positions;
    for (int step = 0; step < row_layout<Plan>::served.count; ++step) {
      if (shared_steps<Plan, Request>::positions.node[step] != step_skipped)
        found.node[step] = step_shared;
    }
    return found;
  }();
};

template <class Request, class Candidate>
struct joined_columns {
  static constexpr auto schema = [] {
    constexpr auto const& first = row_access<Request>::schema;
    constexpr auto const& second = row_access<Candidate>::schema;
    std::array<column_spec, first.size() + second.size()> all{};
    std::copy(second.begin(), second.end(), std::copy(first.begin(), first.end(), all.begin()));
    return all;
  }();
};

template <class Request>
struct candidate_rows {
  template <class Plan, class Row>
  using schedule = remaining_steps<Plan, Request, Row>;

  /// A broadcast holds the text and lists that the request's steps have made.
  template <class Plan>
  static constexpr int output_into_server = [] {
    constexpr graph_view graph = Plan::table;
    growable<bool> made(graph.node_count, false);
    for (int step = 0; step < row_layout<Plan>::served.count; ++step) {
      if (shared_steps<Plan, Request>::positions.node[step] == step_skipped) continue;
      int const node = row_layout<Plan>::served.node[step];
      element_type const type = result_op(graph, node).element;
      made[node] = graph.kind(node) == op_kind::source
                       ? converts_any<Request> && is_sequence(type)
                       : uses_workspace(graph, node) && is_view(type);
    }
    return first_output_into(graph, std::move(made));
  }();

  /// A column that the plan needs must come from exactly one side.
  template <class Plan, class Row>
  static constexpr auto find_mistake() {
    using needed = columns_by<Plan, columns_to_transform>;
    constexpr int repeated = [] {
      int const* const in_request = positions_in<needed, row_access<Request>>.data();
      int const* const in_row = positions_in<needed, row_access<Row>>.data();
      for (int i = 0; i < schema_size<needed>; ++i) {
        if (in_request[i] >= 0 && in_row[i] >= 0) return i;
      }
      return -1;
    }();
    if constexpr (repeated >= 0) {
      return found<mistake<mistakes::repeated_column<column_name<needed, repeated>>>>{};
    } else {
      return find_schema_mistake<needed, joined_columns<Request, Row>, true>();
    }
  }
};

}  // namespace detail

/// The result of `fitted.broadcast(request)`. It serves rows as the fitted pipeline does, from any
/// number of threads. If the request itself fails, so does every candidate.
template <class Features, class Request>
class broadcast_of : public detail::row_server<broadcast_of<Features, Request>, Features,
                                               detail::candidate_rows<Request>> {
 public:
  using plan_type = detail::plan_for<Features>;

  [[gnu::always_inline]] broadcast_of(detail::statistics const& fitted, Request const& request)
      : fitted_(fitted) {
    auto given = detail::row_access<Request>::addresses(request);
    detail::caught_exception thrown;
    detail::row_frame frame{given.data(), cells_, fitted, &local_.memory, nullptr, thrown};
    detail::run_steps<plan_type, detail::shared_steps<plan_type, Request>, Request>(
        frame, typename layout::all_steps{});
    if (frame.failed_node != no_node)
      failure_ = row_error(&plan_type::table, frame.failed_node, frame.failure, std::move(thrown));
  }

  /// The untyped values, for the library's other headers.
  [[nodiscard]] detail::statistics const& statistics() const { return fitted_; }

 private:
  friend typename broadcast_of::row_server;
  using layout = detail::row_layout<plan_type>;

  template <class Schedule, class Result, class Row, class OnFailure>
  [[gnu::always_inline]] Result serve(Row const& row, workspace* memory,
                                      OnFailure on_failure) const {
    if (!failure_.cause().empty()) return on_failure(failure_);
    return detail::serve_row<plan_type, Schedule, Result>(fitted_, row, memory, cells_, on_failure);
  }

  detail::statistics const& fitted_;
  row_error failure_;
  detail::row_cell cells_[layout::served.count + 1]{};
  detail::local_workspace local_;
};

}  // namespace sinter
