#pragma once

#include <sinter/core/mistake.hpp>
#include <sinter/core/padding.hpp>
#include <sinter/core/training_rows.hpp>
#include <sinter/core/workspace.hpp>
#include <sinter/expr/undone_by.hpp>
#include <sinter/expr/value.hpp>
#include <sinter/graph/op.hpp>

#include <boost/mp11/list.hpp>

#include <span>
#include <string_view>
#include <type_traits>

// The one definition of a piece of row work. The batch path, the row path and work on statistics
// all call its `eval`.

namespace sinter {

/// As a parameter: the function sees missing values, which otherwise make its result missing.
/// As a result: it may produce them.
template <class T>
struct maybe {
  T value;
  bool present;
};

/// As a result: the function may fail. `T` may be a `maybe`.
template <class T>
struct checked {
  T value;
  bool ok;
  /// If it is not the function's `failure`.
  std::string_view cause{};
};

namespace detail {
class input_observer;
}  // namespace detail

/// Where a row function is called.
struct call_site {
  workspace* memory = nullptr;
  /// The row's number in its source. The row path has none.
  std::uint64_t row = 0;
  /// Null unless these are the rows that were fitted.
  training_rows const* training = nullptr;
  fit_settings settings{};
  /// Set while witnesses are being taken.
  detail::input_observer* observer = nullptr;
};

/// How a function may be run over a block of rows.
enum class evaluation : std::uint8_t {
  /// `eval` is a template that also takes xsimd batches, in place of its result type.
  simd,
  /// `eval` is harmless on any values, so it runs on whole blocks and the compiler can vectorise.
  /// If it is `checked`, a block in which it fails is gone through again, row by row.
  branchless,
  /// `eval` runs only on rows that exist and are not missing. A function that gains from seeing
  /// many rows, and is harmless on any, may add `eval_block(results, inputs...)` for a block.
  guarded,
  /// For a function of one row input and one statistic that gains from seeing many rows at once. It
  /// adds `eval_tile(rows, statistic, results)`, which is given whole blocks. It is never fused.
  whole_tile,
};

/// The base of a row function, which adds `name` and `static eval`, and may hide the defaults.
/// Numbers are converted to the parameter types first.
template <class Signature, evaluation How = evaluation::branchless>
struct row_function;

template <class Result, class... Parameters, evaluation How>
struct row_function<Result(Parameters...), How> {
  using result = Result;
  using parameters = boost::mp11::mp_list<Parameters...>;
  static constexpr evaluation how = How;
  static constexpr int version = 1;
  static constexpr std::span<attribute const> attributes{};
  /// Whether every build computes the same bits.
  static constexpr bool exact = true;
  static constexpr std::string_view failure{};
  /// `eval` takes a `workspace&` first, in which to make the text or list that it returns.
  static constexpr bool uses_workspace = false;
  /// The text or list that it returns never points into an input, which may then be a temporary.
  static constexpr bool copies_inputs = false;
  /// `eval` takes a `call_site const&` first instead.
  static constexpr bool uses_site = false;
  /// The same, but only for the site's `settings` and `memory`, so it can also work on statistics.
  static constexpr bool uses_settings = false;
  /// It looks at the settings' `version` or `unicode`.
  static constexpr bool follows_version = false;
  /// Its text arguments are tokens. They lose their padding first if that of the training data did.
  static constexpr bool takes_tokens = false;
  /// It looks at the site's `training`.
  static constexpr bool differs_in_training = false;
  /// It is done for each row even if no input has rows.
  static constexpr bool always_per_row = false;
  /// It gives an item for each item of its first input, the only one that has rows. So rows that
  /// lie end to end can be taken as one.
  static constexpr bool maps_items = false;
  /// No product in `eval` meets a sum, there or in its result. Without this promise, a user's
  /// function of floats is called out of line, so that rows and batches round alike.
  static constexpr bool has_no_products = false;
  /// It looks at how many items its one list has, and not at them.
  static constexpr bool reads_only_size = false;
};

namespace functions {

/// Argument-dependent look-up finds this only for the library's own functions.
void is_built_in(void const* function);

}  // namespace functions

namespace detail {

/// Whether a row function, or the one that it wraps, was written outside the library.
template <class Function>
constexpr bool is_foreign_function() {
  if constexpr (requires { typename Function::item_function; }) {
    return is_foreign_function<typename Function::item_function>();
  } else {
    return !requires(Function const* function) { is_built_in(function); };
  }
}

/// The same, or made by `apply`.
template <class Function>
constexpr bool is_users_function() {
  if constexpr (requires { typename Function::item_function; }) {
    return is_users_function<typename Function::item_function>();
  } else {
    return is_foreign_function<Function>() || requires { typename Function::user_type; };
  }
}

template <class T>
struct wrapping {
  using inner = T;
  static constexpr bool is_maybe = false;
  static constexpr bool is_checked = false;
};

template <class T>
struct wrapping<maybe<T>> : wrapping<T> {
  static constexpr bool is_maybe = true;
};

template <class T>
struct wrapping<checked<T>> : wrapping<T> {
  static constexpr bool is_checked = true;
};

template <class Function>
using result_element = typename wrapping<typename Function::result>::inner;

/// Whether some inputs make it fail. A user's function may throw.
template <class Function>
constexpr bool can_fail() {
  if constexpr (requires { Function::can_fail; }) {
    return Function::can_fail;
  } else {
    return wrapping<typename Function::result>::is_checked || is_users_function<Function>();
  }
}

template <class T, bool Optional>
using maybe_if = std::conditional_t<Optional, maybe<T>, T>;

template <class Function, class Parameters, class... Inputs>
inline constexpr bool result_is_optional = false;

template <class Function, class... Parameters, class... Inputs>
inline constexpr bool result_is_optional<Function, boost::mp11::mp_list<Parameters...>, Inputs...> =
    wrapping<typename Function::result>::is_maybe ||
    !all_of({(!Inputs::optional || wrapping<Parameters>::is_maybe)...});

/// An argument that cannot be missing. It refers to its value, which may be a large statistic.
template <class T>
struct certain {
  T const& value;
  static constexpr bool present = true;
};

/// Converts an argument, a `maybe` or a `certain`, to what the function asks for.
template <class Parameter, class Argument>
[[gnu::always_inline]] inline decltype(auto) as_parameter(Argument const& argument) {
  using inner = typename wrapping<Parameter>::inner;
  if constexpr (wrapping<Parameter>::is_maybe) {
    return Parameter{as_parameter<inner>(argument), argument.present};
  } else if constexpr (sequence<Parameter>) {
    return Parameter(argument.value.data(), argument.value.size());
  } else if constexpr (std::is_scalar_v<Parameter>) {
    return static_cast<Parameter>(argument.value);
  } else {
    return (argument.value);
  }
}

template <class T>
struct outcome {
  T value;
  bool present;
  bool ok;
  std::string_view cause{};
};

template <class Function, class Parameters = typename Function::parameters>
struct caller;

template <class Function, class... Parameters>
struct caller<Function, boost::mp11::mp_list<Parameters...>> {
  using result = wrapping<typename Function::result>;

  /// Applies the function to one row.
  template <class... Arguments>
  [[gnu::always_inline]] static outcome<typename result::inner> call(call_site const& at,
                                                                     Arguments const&... each) {
    bool const present = (1 & ... & int{wrapping<Parameters>::is_maybe || each.present}) != 0;
    if constexpr (Function::how == evaluation::guarded) {
      if (!present) return {{}, false, true};
    }
    if constexpr (result::is_checked) {
      auto got = eval(at, as_parameter<Parameters>(each)...);
      constexpr std::string_view usual = Function::failure;  // a copy: see `copied_attributes`
      std::string_view const cause = got.cause.empty() ? usual : got.cause;
      bool const ok = (int{got.ok} | int{!present}) != 0;
      if constexpr (result::is_maybe) {
        return {got.value.value, present && got.value.present, ok, cause};
      } else {
        return {std::move(got.value), present, ok, cause};
      }
    } else if constexpr (result::is_maybe) {
      auto got = eval(at, as_parameter<Parameters>(each)...);
      return {got.value, (int{present} & int{got.present}) != 0, true};
    } else {
      return {eval(at, as_parameter<Parameters>(each)...), present, true};
    }
  }

  template <class... Arguments>
  [[gnu::always_inline]] static typename Function::result eval(call_site const& at,
                                                               Arguments const&... each) {
    constexpr bool has_floats = real<item_of<typename result::inner>> ||
                                (real<item_of<typename wrapping<Parameters>::inner>> || ...);
    if constexpr (has_floats && !Function::has_no_products && is_foreign_function<Function>()) {
      return eval_apart(at, each...);
    } else if constexpr (Function::takes_tokens) {
      return eval_here(at, as_fitted(each, at.settings)...);
    } else {
      return eval_here(at, each...);
    }
  }

  template <class... Arguments>
  [[gnu::noinline]] static typename Function::result eval_apart(call_site const& at,
                                                                Arguments const&... each) {
    return eval_here(at, each...);
  }

  /// `Function::eval`, with what else it has asked for.
  template <class... Arguments>
  [[gnu::always_inline]] static typename Function::result eval_here(
      [[maybe_unused]] call_site const& at, Arguments const&... each) {
    if constexpr (Function::uses_site || Function::uses_settings) {
      return Function::eval(at, each...);
    } else if constexpr (Function::uses_workspace) {
      return Function::eval(*at.memory, each...);
    } else {
      return Function::eval(each...);
    }
  }
};

template <class Function, class... Inputs>
inline constexpr bool is_row_work =
    (Inputs::is_row || ...) || Function::always_per_row || Function::uses_workspace ||
    Function::uses_site || wrapping<typename Function::result>::is_maybe;

/// A function that makes ids says with `may_be_unknown` whether -1 is among them. One that passes
/// ids on lists its `id_inputs`, or else gives its `unknown` rule outright.
template <class Function>
constexpr unknown_ids unknown_ids_of() {
  if constexpr (requires { Function::may_be_unknown; }) {
    return Function::may_be_unknown ? unknown_ids::possible : unknown_ids::never;
  } else if constexpr (requires { unknown_ids{Function::unknown}; }) {
    return Function::unknown;
  } else if constexpr (requires { typename Function::id_inputs; }) {
    return unknown_ids::passed_on;
  } else if constexpr (requires { typename Function::item_function; }) {
    return unknown_ids_of<typename Function::item_function>();
  } else {
    return unknown_ids::as_inputs;
  }
}

template <class Function>
concept looks_up_text = std::same_as<typename Function::token, std::string_view>;

template <class Function>
constexpr std::span<attribute const> attributes_in() {
  if constexpr (is_users_function<Function>()) {
    return copied_attributes<Function>;
  } else {
    return Function::attributes;
  }
}

template <class Function, class Value, class... Inputs>
constexpr op_info function_info(op_kind kind) {
  return {.name = Function::name,
          .version = Function::version,
          .kind = kind,
          .inputs = widths::singles(sizeof...(Inputs)),
          .attributes = attributes_in<Function>(),
          .element = element_type_of<typename Value::type>,
          .optional = Value::optional,
          // A user's "log" must not have the fingerprint of the built-in one.
          .signature = portable_types<Value, Inputs...>::value + is_foreign_function<Function>(),
          .input_types = type_codes<Inputs...>,
          .result_type = type_code<Value>,
          .worker_type = type_code<Function>,
          .fusable = kind == op_kind::row && Function::how != evaluation::whole_tile,
          .uses_workspace = Function::uses_workspace,
          .can_fail = can_fail<Function>(),
          .is_users = is_users_function<Function>(),
          .copies_inputs = Function::copies_inputs,
          .takes_tokens = Function::takes_tokens || looks_up_text<Function>,
          .follows_version = Function::follows_version,
          .differs_in_training = Function::differs_in_training,
          .reads_only_size = Function::reads_only_size,
          .unknown = unknown_ids_of<Function>()};
}

}  // namespace detail

namespace ops {

/// `Function` on each row. `Inputs` are `per_row` and `per_dataset` types.
template <class Function, class... Inputs>
struct row {
  using function = Function;
  using inputs = boost::mp11::mp_list<Inputs...>;
  using value =
      per_row<detail::result_element<Function>,
              detail::result_is_optional<Function, typename Function::parameters, Inputs...>>;
  static constexpr op_info info = detail::function_info<Function, value, Inputs...>(op_kind::row);
};

/// `Function` once, on statistics, constants and parameters.
template <class Function, class... Inputs>
struct derive {
  using function = Function;
  using inputs = boost::mp11::mp_list<Inputs...>;
  using value = per_dataset<detail::result_element<Function>>;
  static constexpr op_info info =
      detail::function_info<Function, value, Inputs...>(op_kind::derive);
};

}  // namespace ops
}  // namespace sinter
