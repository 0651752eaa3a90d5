#pragma once

#include <sinter/analyzers/elementwise.hpp>
#include <sinter/core/choose.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/expr/roles.hpp>
#include <sinter/expr/saved_as.hpp>

#include <limits>

// A scope says which values a statistic is taken over: all of them, each position of a vec, or
// (in keyed_scope.hpp) the rows of each key. Analyzers and mappers are written once, for any scope:
//
//   statistic<Combiner, X, More...>   the statistic of X
//   derive<Function, Statistics...>   work on such statistics
//   deriving<Function, Statistics...> the function that `derive` calls
//   apply<Function, X, Terms>         row work with the result of that
//   find_mistake<Name, X>()                  why X cannot be analysed in this scope, or void

namespace sinter {

struct statistic_options {
  /// One result for each position of a vec, where the default pools all values.
  bool elementwise = false;
};

namespace functions {

/// A combiner never sees NaN, so that is how a value without weight is left out.
struct usable_weight : row_function<checked<double>(double)> {
  static constexpr std::string_view name = "weight";
  static constexpr std::string_view failure = "a weight is negative or infinite";
  static checked<double> eval(double weight) {
    using limits = std::numeric_limits<double>;
    bool const is_bad = (int{weight < 0} | int{weight == limits::infinity()}) != 0;
    return {detail::choose(weight > 0, weight, limits::quiet_NaN()), !is_bad};
  }
};

}  // namespace functions

namespace detail {

/// The input that `weights(w)` gives a combiner.
template <class Weights>
using weight_input = call<functions::usable_weight, typename Weights::expression>;

template <bool Elementwise>
struct whole_scope {
  /// What the combiner takes for one X.
  template <class X>
  using taken = std::conditional_t<Elementwise, cell_t<X>, value_t<X>>;

  template <class Combiner, class X, class... More>
  using combiner =
      std::conditional_t<Elementwise,
                         combiners::elementwise<Combiner, value_t<X>, value_t<More>...>, Combiner>;

  template <class Combiner, class X, class... More>
  using statistic = statistic_t<combiner<Combiner, X, More...>, X, More...>;

  template <class Function, class... Statistics>
  using deriving = Function;

  template <class Function, class... Statistics>
  using derive = call<Function, Statistics...>;

  template <class Function, class X, class Terms>
  using apply = call<Function, X, Terms>;

  template <text Name, class X>
  static constexpr auto find_mistake() {
    if constexpr (Elementwise && !vec_expression<X>) {
      return found<mistake<mistakes::needs_vec<Name, subject_of<X>>>>{};
    } else {
      return no_mistake{};
    }
  }
  static constexpr bool is_elementwise = Elementwise;
};

/// Why X, which must meet `Need`, cannot be analysed in a scope with these weights; or void.
template <text Name, need Need, class Scope, class X, class... Weights>
constexpr auto find_scope_mistake() {
  using first = first_mistake<analyzer_mistake<Name, Need, X>, weights_mistake<Name, Weights...>>;
  if constexpr (!std::is_void_v<first>) {
    return found<first>{};
  } else if constexpr (Scope::is_elementwise &&
                       (sequence_expression<typename Weights::expression> || ...)) {
    return found<mistake<mistakes::needs_one_value_a_row<"weights", subject_of<X>>>>{};
  } else {
    return Scope::template find_mistake<Name, X>();
  }
}

template <text Name, class Scope, class X, class... Weights>
using scope_mistake =
    typename decltype(find_scope_mistake<Name, need::numbers, Scope, X, Weights...>())::type;

/// `Builder::type<Scope, X, Weights...>` for numbers X, or the mistake. A builder with options says
/// whether they are `valid`, and has the `bad_options<X>` to report if not.
template <text Name, class Builder, class Scope, class X, class... Weights>
constexpr auto find_scoped() {
  if constexpr (!std::is_void_v<scope_mistake<Name, Scope, X, Weights...>>) {
    return found<scope_mistake<Name, Scope, X, Weights...>>{};
  } else if constexpr (requires { requires !Builder::valid; }) {
    return found<mistake<typename Builder::template bad_options<X>>>{};
  } else {
    return found<
        typename boost::mp11::mp_defer<Builder::template type, Scope, X, Weights...>::type>{};
  }
}

template <text Name, class Builder, class Scope, class X, class... Weights>
using scoped = typename decltype(find_scoped<Name, Builder, Scope, X, Weights...>())::type;

/// A statistic that version 1 files lack. They give it the value of `Older`, which has the same
/// type and accumulator, and so must its combiner under their settings. Nothing may use that value.
template <class Statistic, class Older>
using added_beside = saved_as<Statistic, version_1_hash(Older::record)>;

/// `Scope::derive`, for terms that version 1 files know as `Old`.
template <class Old, class Scope, class Function, class... Statistics>
using derive_saved_as =
    call_saved_as<Old, typename Scope::template deriving<Function, Statistics...>, Statistics...>;

/// Builds the statistic of a combiner for X's type, or of `Weighted` if there are weights.
template <template <class> class Plain, template <class> class Weighted = Plain>
struct statistic_of {
  template <class Scope, class X, class... Weights>
  using type = typename Scope::template statistic<
      std::conditional_t<sizeof...(Weights) == 0, Plain<value_t<X>>, Weighted<value_t<X>>>, X,
      weight_input<Weights>...>;
};

}  // namespace detail
}  // namespace sinter
