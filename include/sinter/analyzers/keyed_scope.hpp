#pragma once

#include <sinter/analyzers/per_key.hpp>
#include <sinter/analyzers/scope.hpp>

// The scope of the rows of each key.

namespace sinter {
namespace detail {

/// Gives the terms of a key that has no spread that of all rows, if `Function` says how.
template <class Function, class Terms>
void borrow_spread(Terms& own, Terms const& of_all) {
  if constexpr (is_by_position<Terms>) {
    for (std::size_t i = 0; i < std::min(own.size(), of_all.size()); ++i)
      borrow_spread<typename Function::item_function>(own[i], of_all[i]);
  } else if constexpr (requires { Function::borrow_spread(own, of_all); }) {
    if (!own.has_spread && of_all.has_spread) Function::borrow_spread(own, of_all);
  }
}

}  // namespace detail

namespace functions {

/// Work on statistics, done for each key. All the tables have the same keys.
template <class Function, class Key, class... Statistics>
struct each_key
    : detail::wrapper_of<Function, checked<by_key<Key, detail::result_element<Function>>>(
                                       by_key<Key, Statistics>...)> {
  using terms = detail::result_element<Function>;
  static constexpr bool uses_settings = true;

  static checked<by_key<Key, terms>> eval(call_site const& at,
                                          by_key<Key, Statistics> const&... tables) {
    checked<bool> status{true, true};
    auto const terms_for = [&](Statistics const&... each) {
      auto got = detail::caller<Function>::call(at, detail::certain<Statistics>{each}...);
      if (!got.ok) status = {false, false, got.cause};
      return std::move(got.value);
    };
    auto const& keys = std::get<0>(std::tie(tables...)).keys();
    terms const of_all = terms_for(tables.unseen()...);
    by_key<Key, terms> table(keys, of_all, [&](std::size_t number) {
      terms own = terms_for(tables[keys[number]]...);
      if (status.ok && at.settings.version != 1) detail::borrow_spread<Function>(own, of_all);
      return own;
    });
    return {std::move(table), status.ok, status.cause};
  }
};

/// `Function(x, terms)`, with the terms of the row's key.
template <class Function, class Key, class X, class Terms>
struct with_key
    : detail::wrapper_of<Function, typename Function::result(X, Key, by_key<Key, Terms>)> {
  static constexpr bool uses_site = true;
  static constexpr bool uses_workspace = Function::uses_workspace;

  [[gnu::always_inline]] static typename Function::result eval(call_site const& at, X const& x,
                                                               Key key,
                                                               by_key<Key, Terms> const& table) {
    return detail::caller<Function>::eval(at, x, table.look_up(key, at.settings));
  }
};

}  // namespace functions

namespace detail {

/// The expression's statistic for one key.
template <class Table>
using key_statistic = std::remove_cvref_t<decltype(std::declval<cell_t<Table>>().unseen())>;

template <bool Elementwise, class Key>
struct keyed_scope {
  using inner = whole_scope<Elementwise>;
  static constexpr bool is_elementwise = Elementwise;

  template <class Combiner, class X, class... More>
  using statistic = statistic_t<
      combiners::per_key<typename inner::template combiner<Combiner, X, More...>, value_t<Key>,
                         typename inner::template taken<X>, value_t<More>...>,
      X, Key, More...>;

  template <class Function, class... Tables>
  using deriving =
      functions::each_key<function_for<Function, per_dataset<key_statistic<Tables>>...>,
                          value_t<Key>, key_statistic<Tables>...>;

  template <class Function, class... Tables>
  using derive = call<deriving<Function, Tables...>, Tables...>;

  /// A row with one key looks it up once for all its items.
  template <class Function, class X, class Terms>
  using for_one_key = std::conditional_t<
      sequence_expression<Key>, Function,
      function_for<Function, typename X::value, per_dataset<key_statistic<Terms>>>>;

  template <class Function, class X, class Terms, class Inner = for_one_key<Function, X, Terms>>
  using apply = call<
      functions::with_key<Inner, value_t<Key>, boost::mp11::mp_front<typename Inner::parameters>,
                          key_statistic<Terms>>,
      X, Key, Terms>;

  template <text Name, class X>
  static constexpr auto find_mistake() {
    if constexpr (!key_expression<Key>) {
      return found<key_mistake<Name, Key>>{};
    } else if constexpr (Elementwise && sequence_expression<Key>) {
      return found<mistake<mistakes::needs_one_value_a_row<Name, subject_of<Key>>>>{};
    } else {
      return inner::template find_mistake<Name, X>();
    }
  }
};

}  // namespace detail
}  // namespace sinter
