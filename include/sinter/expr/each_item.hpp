#pragma once

#include <sinter/core/by_position.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/expr/row_function.hpp>

#include <algorithm>

// A function of single values, given a list, a vec or a `by_position` statistic, is applied to each
// item. Its other arguments are the same for every item.

namespace sinter {
namespace detail {

/// Whether an input is taken apart for a parameter.
template <class Parameter, class Input, class Wanted = typename wrapping<Parameter>::inner,
          class Given = typename Input::type>
inline constexpr bool is_itemised =
    (sequence<Given> && !sequence<Wanted>) || (is_by_position<Given> && !is_by_position<Wanted>);

/// One argument of a function that is applied to items. This one is the same for all of them.
template <class Parameter, class Input, bool Itemised = is_itemised<Parameter, Input>>
struct item_argument {
  using whole = Parameter;
  static constexpr bool is_ragged = false;
  static constexpr bool gives_length = false;

  static bool agrees(whole const& /*given*/, std::size_t& /*length*/) { return true; }

  [[gnu::always_inline]] static auto at(whole const& given, std::size_t /*item*/) {
    if constexpr (wrapping<Parameter>::is_maybe) {
      return given;
    } else {
      return certain<Parameter>{given};
    }
  }
  [[gnu::always_inline]] static decltype(auto) vector_at(whole const& given, std::size_t /*item*/,
                                                         std::size_t /*length*/) {
    if constexpr (real<Parameter>) {
      return simd<Parameter>(given);
    } else {
      return (given);
    }
  }
};

inline constexpr std::size_t unknown_length = ~std::size_t{0};

template <class Parameter, class Input>
struct item_argument<Parameter, Input, true> {
  using cell = typename Input::type;
  using item = typename cell::value_type;
  /// The function sees the items of a missing row as missing values.
  static constexpr bool sees_missing = wrapping<Parameter>::is_maybe && Input::optional;
  using whole = maybe_if<cell, sees_missing>;
  static constexpr bool is_ragged = list_cell<cell>;
  static constexpr bool gives_length = !sees_missing;

  static bool agrees(whole const& given, std::size_t& length) {
    if constexpr (sees_missing) {
      return !given.present || has_length(given.value, length);
    } else {
      return has_length(given, length);
    }
  }

  [[gnu::always_inline]] static auto at(whole const& given, std::size_t index) {
    if constexpr (sees_missing) {
      return maybe<item>{given.present ? given.value[index] : item{}, given.present};
    } else if constexpr (std::is_scalar_v<item>) {
      return maybe<item>{given[index], true};
    } else {
      return certain<item>{given[index]};
    }
  }

  [[gnu::always_inline]] static simd<Parameter> vector_at(whole const& given, std::size_t index,
                                                          std::size_t length) {
    constexpr std::size_t lanes = simd<Parameter>::size;
    if (index + lanes <= length) return load_as<Parameter>(given.data() + index);
    return load_some_as<Parameter>(given.data() + index, length - index);
  }

 private:
  static bool has_length(cell const& given, std::size_t& length) {
    if (length == unknown_length) length = given.size();
    return length == given.size();
  }
};

/// What the two ways to apply `Function` to items have in common.
template <class Function, class Parameters, class... Inputs>
struct item_loop;

template <class Function, class... Parameters, class... Inputs>
struct item_loop<Function, boost::mp11::mp_list<Parameters...>, Inputs...> {
  template <class Parameter, class Input>
  using whole = typename item_argument<Parameter, Input>::whole;

  using item = result_element<Function>;
  static constexpr bool is_ragged = (item_argument<Parameters, Inputs>::is_ragged || ...);
  static constexpr bool has_length = (item_argument<Parameters, Inputs>::gives_length || ...);
  static constexpr bool loses_rows =
      wrapping<typename Function::result>::is_maybe || (!is_ragged && !has_length);
  using cell = std::conditional_t<is_ragged, list<item>, vec<item>>;

  template <class Result>
  using signature = Result(whole<Parameters, Inputs>...);

  static constexpr std::string_view mismatch =
      "the operands have different numbers of values, or not as many as were fitted";

  static bool find_length(std::size_t& length, whole<Parameters, Inputs> const&... given) {
    return (item_argument<Parameters, Inputs>::agrees(given, length) && ...);
  }

  /// Stops at the first item that fails or is missing, and returns that outcome.
  template <class Out>
  [[gnu::always_inline]] static outcome<bool> fill(Out out, std::size_t length, call_site const& at,
                                                   whole<Parameters, Inputs> const&... given) {
    if constexpr (takes_vectors) {
      for (std::size_t i = 0; i < length; i += simd<item>::size) {
        Function::eval(item_argument<Parameters, Inputs>::vector_at(given, i, length)...)
            .store_unaligned(out + i);
      }
    } else {
      for (std::size_t i = 0; i < length; ++i) {
        auto got = caller<Function>::call(at, item_argument<Parameters, Inputs>::at(given, i)...);
        if (!got.ok || !got.present) return {false, got.present, got.ok, got.cause};
        out[static_cast<std::ptrdiff_t>(i)] = std::move(got.value);
      }
    }
    return {true, true, true};
  }

  static constexpr bool maps_items =
      boost::mp11::mp_front<boost::mp11::mp_list<Inputs...>>::is_row &&
      (int{Inputs::is_row} + ...) == 1 && (int{is_itemised<Parameters, Inputs>} + ...) == 1 &&
      ((sequence<typename Inputs::type> == Inputs::is_row) && ...) && has_length && !loses_rows &&
      !Function::uses_site;

  static constexpr bool can_mismatch = (int{is_itemised<Parameters, Inputs>} + ...) > 1;

  static constexpr bool takes_vectors =
      Function::how == evaluation::simd && (Inputs::is_row || ...) &&
      ((!is_itemised<Parameters, Inputs> || (real<Parameters> && Inputs::is_row)) && ...);
};

template <class Function, class... Inputs>
using loop_of = item_loop<Function, typename Function::parameters, Inputs...>;

/// A function that stands for another, under the other's name.
template <class Function, class Signature>
struct wrapper_of : row_function<Signature, evaluation::guarded> {
  using item_function = Function;
  static constexpr std::string_view name = Function::name;
  static constexpr int version = Function::version;
  static constexpr std::span<attribute const> attributes = Function::attributes;
  static constexpr bool exact = Function::exact;
  static constexpr bool follows_version = Function::follows_version;
  static constexpr bool differs_in_training = Function::differs_in_training;
  static constexpr std::string_view failure = Function::failure;
};

template <class Loop>
using items_result = checked<maybe_if<typename Loop::cell, Loop::loses_rows>>;

}  // namespace detail

namespace functions {

/// Gives a list if any argument is one, else a vec. The row is missing if any item would be.
template <class Function, class Loop>
struct each_item
    : detail::wrapper_of<Function, typename Loop::template signature<detail::items_result<Loop>>> {
  static constexpr bool uses_site = true;
  static constexpr bool uses_workspace = true;
  static constexpr bool maps_items = Loop::maps_items;
  static constexpr bool can_fail = Loop::can_mismatch || detail::can_fail<Function>();
  static constexpr bool copies_inputs =
      Function::copies_inputs || !std::same_as<typename Loop::item, std::string_view>;

  template <class... Given>
  static detail::items_result<Loop> eval(call_site const& at, Given const&... given) {
    using item = typename Loop::item;
    std::size_t length = detail::unknown_length;
    if (!Loop::find_length(length, given...)) return {{}, false, Loop::mismatch};
    if (length == detail::unknown_length) return {{}, true};

    // Vectors are stored whole, and the next allocation may cover what they write past the end.
    constexpr std::size_t spare = Loop::takes_vectors ? 64 / sizeof(item) : 0;
    item* const out = at.memory->allocate<item>(length, spare);
    auto const done = Loop::fill(out, length, at, given...);
    if constexpr (Loop::loses_rows) {
      return {{{out, done.present ? length : 0}, done.present}, done.ok, done.cause};
    } else {
      return {{out, length}, done.ok, done.cause};
    }
  }
};

/// The same, on statistics alone.
template <class Function, class Loop>
struct each_position
    : detail::wrapper_of<
          Function, typename Loop::template signature<checked<by_position<typename Loop::item>>>> {
  static constexpr bool uses_settings = true;

  template <class... Given>
  static checked<by_position<typename Loop::item>> eval(call_site const& at,
                                                        Given const&... given) {
    std::size_t length = detail::unknown_length;
    if (!Loop::find_length(length, given...)) return {{}, false, Loop::mismatch};
    by_position<typename Loop::item> out(length);
    auto const done = Loop::fill(out.begin(), length, at, given...);
    return {std::move(out), done.ok, done.cause};
  }
};

}  // namespace functions

namespace detail {

template <class Parameters, class... Inputs>
inline constexpr bool any_itemised = false;

template <class... Parameters, class... Inputs>
inline constexpr bool any_itemised<boost::mp11::mp_list<Parameters...>, Inputs...> =
    (is_itemised<Parameters, Inputs> || ...);

template <class Function, class... Inputs>
struct find_fitting_function : found<Function> {};

template <class Function, class... Inputs>
  requires any_itemised<typename Function::parameters, Inputs...>
struct find_fitting_function<Function, Inputs...>
    : found<std::conditional_t<is_row_work<Function, Inputs...>,
                               functions::each_item<Function, loop_of<Function, Inputs...>>,
                               functions::each_position<Function, loop_of<Function, Inputs...>>>> {
};

/// `Function`, or else the function that applies it to each item of these inputs.
template <class Function, class... Inputs>
using function_for = typename find_fitting_function<Function, Inputs...>::type;

}  // namespace detail
}  // namespace sinter
