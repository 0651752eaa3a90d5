#pragma once

// From a model's prediction back to label units, or to a class name.

#include <sinter/expr/column.hpp>
#include <sinter/mappers/undo.hpp>
#include <sinter/runtime/fitted.hpp>

namespace sinter {
namespace detail {

template <class X>
concept gives_token_ids = !reported<lookup_behind<X>>;

/// Ids or doubles, in the shape of X.
template <class X, class Item = std::conditional_t<gives_token_ids<X>, std::int64_t, double>>
using predicted_cell =
    std::conditional_t<sequence_expression<X>,
                       std::conditional_t<vec_expression<X>, vec<Item>, list<Item>>, Item>;

template <class X>
using prediction_of = column_t<"(prediction)", predicted_cell<X>>;

template <class X>
constexpr auto find_undone() {
  if constexpr (reported<X>) {
    return found<X>{};
  } else if constexpr (gives_token_ids<X>) {
    return found<decltype(token_of(prediction_of<X>{}, X{}))>{};
  } else {
    return undo<X>(prediction_of<X>{});
  }
}

template <class X>
using undone = typename decltype(find_undone<X>())::type;

template <text Name, class X>
struct undoing : pipeline_t<output_t<Name, undone<X>>> {};

template <text Name, class Features,
          class Backward = undone<fitted_output<Name, basic_fitted<Features>>>>
using inverse_mistake = first_mistake<output_mistake<Features, Name>,
                                      std::conditional_t<reported<Backward>, Backward, void>>;

}  // namespace detail

/// The result of `inverse`: a fitted pipeline with the one output `Name`. Its input is the column
/// `prediction`, and the key if the label was scaled per key.
template <text Name, class X>
class inverse_of : public basic_fitted<detail::undoing<Name, X>> {
  using base = basic_fitted<detail::undoing<Name, X>>;

 public:
  static constexpr detail::prediction_of<X> prediction{};

  using base::base;
  template <row_like Row, std::same_as<workspace>... Memory>
  [[nodiscard]] auto operator()(Row const& given, Memory&... memory) const& {
    return base::operator()(given, memory...);
  }
  template <row_like Row, std::same_as<workspace>... Memory>
    requires detail::serves_own_data<typename base::plan_type, detail::whole_rows>
  [[nodiscard]] auto operator()(Row const& /*given*/, Memory&... /*memory*/)
      const&& -> mistake<mistakes::output_into_temporary_server<Name>> {
    return {};
  }

  /// One prediction: a double, or a `std::optional` token.
  template <number T>
    requires(scalar_expression<X> && (integer<T> || !detail::gives_token_ids<X>))
  [[nodiscard]] auto operator()(T predicted) const& {
    return get<Name>((*this)(row(prediction = static_cast<detail::predicted_cell<X>>(predicted))));
  }

  /// A temporary gives its own copy of the token.
  template <integer T>
    requires(scalar_expression<X> && detail::gives_token_ids<X>)
  [[nodiscard]] auto operator()(T predicted) const&& {
    return detail::with_owned_text((*this)(predicted));
  }
};

/// What undoes the output `Name`. It has its own copy of the statistics that it needs.
template <text Name, class Features>
[[nodiscard]] auto inverse(basic_fitted<Features> const& fitted)
    -> detail::unless<detail::inverse_mistake<Name, Features>,
                      inverse_of<Name, detail::fitted_output<Name, basic_fitted<Features>>>> {
  using result = decltype(inverse<Name>(fitted));
  if constexpr (reported<result>) {
    return {};
  } else {
    auto values = detail::statistics::for_plan<typename result::plan_type>();
    values.settings() = fitted.statistics().settings();
    detail::copy_values<typename result::plan_type>(fitted.statistics(), op_kind::parameter,
                                                    values);
    detail::copy_values<typename result::plan_type>(fitted.statistics(), op_kind::extract, values);
    if (std::string const failure = values.derive(); !failure.empty()) fail({failure});
    return result(std::move(values));
  }
}

}  // namespace sinter
