#pragma once

#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>

// The items of a pipeline.

namespace sinter {
namespace ops {

template <class Input>
struct output {
  static constexpr op_info info{.name = "output",
                                .kind = op_kind::output,
                                .inputs = {1},
                                .outputs = {},
                                .element = element_type_of<typename Input::type>,
                                .optional = Input::optional,
                                .input_types = detail::type_codes<Input>};
};

struct keep {
  static constexpr op_info info{
      .name = "keep", .kind = op_kind::keep, .inputs = {1}, .outputs = {}};
};

}  // namespace ops

template <text Name, class X>
struct output_t {
  using op = sinter::ops::output<typename X::value>;
  using ops = detail::ops_with<op, X>;
  using expression = X;
  static constexpr detail::record record =
      detail::make_record(info_of<op>, label_of<Name>, detail::records_of<X>, 1);
};

template <class X>
struct keep_t {
  using op = sinter::ops::keep;
  using ops = detail::ops_with<op, X>;
  static constexpr detail::record record =
      detail::make_record(info_of<op>, no_label, detail::records_of<X>, 1);
};

/// Several items that go into a pipeline together.
template <class... Items>
struct item_list {
  using items = item_list;
};

namespace mistakes {

template <text Column>
struct not_a_statistic {
  static_assert(accepts<Column>,
                "sinter: this has a value for each row, but a statistic is needed; pass one such "
                "as mean(x), or make the row work an output");
};

}  // namespace mistakes

namespace detail {

template <text Function, class X>
constexpr auto find_statistic_mistake() {
  if constexpr (statistic_expression<X>) {
    return no_mistake{};
  } else if constexpr (expression<X>) {
    return found<mistake<mistakes::not_a_statistic<subject_of<X>>>>{};
  } else {
    return found<operand_mistake<Function, need::elements, X>>{};
  }
}

template <text Function, class... X>
using statistic_mistake =
    first_mistake<typename decltype(find_statistic_mistake<Function, X>())::type...>;

}  // namespace detail

/// A named result. A statistic or constant is repeated for each row.
template <text Name, class X>
constexpr auto output(X /*x*/) {
  if constexpr (element_expression<X>) {
    return output_t<Name, detail::as_rows<X>>{};
  } else {
    return detail::operand_mistake<"output", detail::need::elements, X>{};
  }
}

/// Statistics to fit although no output uses them.
template <class... X>
constexpr auto keep(X... /*statistics*/) {
  return detail::unless<detail::statistic_mistake<"keep", X...>, item_list<keep_t<X>...>>{};
}

}  // namespace sinter
