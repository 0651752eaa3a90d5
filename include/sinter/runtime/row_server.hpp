#pragma once

#include <sinter/passes/plan.hpp>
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

}  // namespace mistakes

namespace detail {

template <class Row>
using row_type_mistake = std::conditional_t<reported<Row>, invalid,
                                            mistake_if<!row_like<Row>, mistakes::not_a_row<Row>>>;

/// Says how a server schedules each type of row, and what it may find wrong with one.
struct whole_rows {
  template <class Plan, class Row>
  using schedule = whole_row<Plan, Row>;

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

/// The base of a `Server`, which has `serve<Schedule, Result>(row, memory, on_failure)`.
template <class Server, class Features, class Rows>
class row_server {
  template <class Plan, class Row, bool HasWorkspace>
  using mistake_in = typename decltype(find_row_mistake<Plan, Rows, Row, HasWorkspace>())::type;

 public:
  using features_type = Features;

  /// Transforms one row without allocating. Output strings point into the row or into the fitted
  /// pipeline.
  template <class Row, class Plan = plan_for<Features>,
            class Result = typename row_layout<Plan>::result>
  [[nodiscard, gnu::always_inline]] auto operator()(Row const& row) const
      -> unless<mistake_in<Plan, Row, false>, Result> {
    return run<mistake_in<Plan, Row, false>, Result>(row, nullptr, throw_failure<Result>{});
  }

  /// The same if outputs include text or lists that the pipeline makes. They are valid until
  /// `memory` is used again.
  template <class Row, class Plan = plan_for<Features>,
            class Result = typename row_layout<Plan>::result>
  [[nodiscard, gnu::always_inline]] auto operator()(Row const& row, workspace& memory) const
      -> unless<mistake_in<Plan, Row, true>, Result> {
    return run<mistake_in<Plan, Row, true>, Result>(row, &memory, throw_failure<Result>{});
  }

  /// Fields that lack the `row(...)` around them.
  template <class First, row_part Second, class... Rest>
  mistake<mistakes::not_a_row<First>> operator()(First const& /*first*/, Second const& /*second*/,
                                                 Rest const&... /*rest*/) const {
    return {};
  }

  /// Like serving a row, but a failed check or function is returned, not thrown.
  template <class Row, class Plan = plan_for<Features>,
            class Result = result<typename row_layout<Plan>::result, row_error>>
  [[nodiscard, gnu::always_inline]] auto try_serve(Row const& row) const
      -> unless<mistake_in<Plan, Row, false>, Result> {
    return run<mistake_in<Plan, Row, false>, Result>(row, nullptr, return_failure<Result>{});
  }

  template <class Row, class Plan = plan_for<Features>,
            class Result = result<typename row_layout<Plan>::result, row_error>>
  [[nodiscard, gnu::always_inline]] auto try_serve(Row const& row, workspace& memory) const
      -> unless<mistake_in<Plan, Row, true>, Result> {
    return run<mistake_in<Plan, Row, true>, Result>(row, &memory, return_failure<Result>{});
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
