#pragma once

#include <sinter/passes/plan.hpp>
#include <sinter/runtime/borrowed_outputs.hpp>
#include <sinter/runtime/row_path.hpp>

// The four ways to serve a row: with or without a workspace, and throwing or not.

namespace sinter {
namespace mistakes {

template <class Given>
struct not_a_row {
  static_assert(accepts_type<Given>,
                "sinter: this is not a row; write sinter::row(age = 39.0F, ...), or pass a "
                "Hana-adapted struct, or use transform for a whole source");
};

template <text Output>
struct needs_workspace {
  static_assert(accepts<Output>,
                "sinter: this output is text or a list that must be kept somewhere; serve the row "
                "with a sinter::workspace, as in fitted(row, memory)");
};

template <text Output>
struct output_into_temporary_row {
  static_assert(accepts<Output>,
                "sinter: this output may point into the row, which is a temporary; keep the row "
                "in a variable");
};

template <text Output>
struct output_into_temporary_server {
  static_assert(accepts<Output>,
                "sinter: this output may point into the fitted pipeline or broadcast, which is a "
                "temporary; keep that in a variable");
};

}  // namespace mistakes

namespace detail {

template <class Row>
using row_type_mistake = std::conditional_t<reported<Row>, invalid,
                                            mistake_if<!row_like<Row>, mistakes::not_a_row<Row>>>;

/// Says how a server schedules each type of row, and what it may find wrong with one.
struct whole_rows {
  template <class Plan, class Row>
  using schedule = whole_row<Plan, Row>;

  /// The first output that may point into the server, or `no_node`.
  template <class Plan>
  static constexpr int output_into_server =
      planned_output_into<Plan>(views_of_statistics(unplanned<Plan>::table));

  template <class Plan, class Row>
  static constexpr auto find_mistake() {
    return find_schema_mistake<columns_by<Plan, columns_to_transform>, row_access<Row>, true>();
  }
};

/// `HasWorkspace`: the caller has given memory that outlives the call.
template <class Plan, class Rows, class Row, bool HasWorkspace>
constexpr auto find_row_mistake() {
  if constexpr (!row_like<Row>) {
    return found<row_type_mistake<Row>>{};
  } else {
    using problem = typename decltype(Rows::template find_mistake<Plan, Row>())::type;
    constexpr int output = workspace_use<Plan, converts_any<Row>>.first_output;
    if constexpr (!std::is_void_v<problem> || HasWorkspace || output == no_node) {
      return found<problem>{};
    } else {
      return found<mistake<mistakes::needs_workspace<text_of<Plan::table.nodes[output].name>>>>{};
    }
  }
}

template <class Plan, class Row>
concept lends_to_outputs = owning_row<Row> && (first_output_into_row<Plan, Row> != no_node);

template <class Plan, class Rows>
concept serves_own_data = Rows::template output_into_server<Plan> != no_node;

template <class Plan, template <text> class Reason, int Node>
using mistake_about = mistake<Reason<text_of<Plan::table.nodes[Node].name>>>;

/// The base of a `Server`, which has `serve<Schedule, Result>(row, memory, on_failure)`.
template <class Server, class Features, class Rows>
class row_server {
  template <class Plan, class Row, bool HasWorkspace>
  using mistake_in = typename decltype(find_row_mistake<Plan, Rows, Row, HasWorkspace>())::type;

  template <class Plan, class Row>
  using temporary_row =
      mistake_about<Plan, mistakes::output_into_temporary_row, first_output_into_row<Plan, Row>>;

  template <class Plan>
  using temporary_server = mistake_about<Plan, mistakes::output_into_temporary_server,
                                         Rows::template output_into_server<Plan>>;

 public:
  using features_type = Features;

  /// Transforms one row without allocating. Output strings point into the row or into the fitted
  /// pipeline.
  template <class Row, class Plan = plan_for<Features>,
            class Result = typename row_layout<Plan>::result>
  [[nodiscard, gnu::always_inline]] auto operator()(
      Row const& row) const& -> unless<mistake_in<Plan, Row, false>, Result> {
    return run<mistake_in<Plan, Row, false>, Result>(row, nullptr, throw_failure<Result>{});
  }

  /// The same if outputs include text or lists that the pipeline makes. They are valid until
  /// `memory` is used again.
  template <class Row, class Plan = plan_for<Features>,
            class Result = typename row_layout<Plan>::result>
  [[nodiscard, gnu::always_inline]] auto operator()(
      Row const& row, workspace& memory) const& -> unless<mistake_in<Plan, Row, true>, Result> {
    return run<mistake_in<Plan, Row, true>, Result>(row, &memory, throw_failure<Result>{});
  }

  /// Fields that lack the `row(...)` around them.
  template <class First, row_part Second, class... Rest>
  mistake<mistakes::not_a_row<First>> operator()(First const& /*first*/, Second const& /*second*/,
                                                 Rest const&... /*rest*/) const& {
    return {};
  }

  /// Like serving a row, but a failed check or function is returned, not thrown.
  template <class Row, class Plan = plan_for<Features>,
            class Result = result<typename row_layout<Plan>::result, row_error>>
  [[nodiscard, gnu::always_inline]] auto try_serve(
      Row const& row) const& -> unless<mistake_in<Plan, Row, false>, Result> {
    return run<mistake_in<Plan, Row, false>, Result>(row, nullptr, return_failure<Result>{});
  }

  template <class Row, class Plan = plan_for<Features>,
            class Result = result<typename row_layout<Plan>::result, row_error>>
  [[nodiscard, gnu::always_inline]] auto try_serve(
      Row const& row, workspace& memory) const& -> unless<mistake_in<Plan, Row, true>, Result> {
    return run<mistake_in<Plan, Row, true>, Result>(row, &memory, return_failure<Result>{});
  }

  // A temporary row or server is refused if an output may point into it.

  template <class Row, std::same_as<workspace>... Memory, class Plan = plan_for<Features>>
    requires lends_to_outputs<Plan, Row>
  temporary_row<Plan, Row> operator()(Row const&& /*row*/, Memory&... /*memory*/) const& {
    return {};
  }

  template <class Row, std::same_as<workspace>... Memory, class Plan = plan_for<Features>>
    requires serves_own_data<Plan, Rows>
  temporary_server<Plan> operator()(Row&& /*row*/, Memory&... /*memory*/) const&& {
    return {};
  }

  template <class Row, std::same_as<workspace>... Memory, class Plan = plan_for<Features>>
    requires lends_to_outputs<Plan, Row>
  temporary_row<Plan, Row> try_serve(Row const&& /*row*/, Memory&... /*memory*/) const& {
    return {};
  }

  template <class Row, std::same_as<workspace>... Memory, class Plan = plan_for<Features>>
    requires serves_own_data<Plan, Rows>
  temporary_server<Plan> try_serve(Row&& /*row*/, Memory&... /*memory*/) const&& {
    return {};
  }

 private:
  friend Server;
  row_server() = default;

  /// `Memory` is `workspace*`, or `std::nullptr_t` to keep passing values on the stack.
  template <class Mistake, class Result, class Row, class Memory, class OnFailure>
  [[gnu::always_inline]] unless<Mistake, Result> run(Row const& row, Memory memory,
                                                     OnFailure on_failure) const {
    if constexpr (!std::is_void_v<Mistake>) {
      return {};
    } else {
      using plan = plan_for<Features>;
      using schedule = typename Rows::template schedule<plan, Row>;
      auto const& server = static_cast<Server const&>(*this);
      if constexpr (std::is_null_pointer_v<Memory> && workspace_use<plan, converts_any<Row>>.any) {
        local_workspace local;
        return server.template serve<schedule, Result>(row, &local.memory, on_failure);
      } else {
        if constexpr (workspace_use<plan, converts_any<Row>>.any) memory->clear();
        return server.template serve<schedule, Result>(row, memory, on_failure);
      }
    }
  }
};

}  // namespace detail
}  // namespace sinter
