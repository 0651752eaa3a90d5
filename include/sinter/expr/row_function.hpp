#pragma once

#include <sinter/core/mistake.hpp>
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

/// As a result: the function may fail, for the reason in its `failure`.
template <class T>
struct checked {
  T value;
  bool ok;
};

/// How a function may be run over a block of rows.
enum class evaluation : std::uint8_t {
  /// `eval` is a template that also takes xsimd batches, in place of its result type.
  simd,
  /// `eval` is harmless on any values, so it runs on whole blocks and the compiler can vectorise.
  branchless,
  /// `eval` runs only on rows that exist and are not missing.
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
};

namespace detail {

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
    return Parameter{static_cast<inner>(argument.value), argument.present};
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
};

template <class Function, class Parameters = typename Function::parameters>
struct caller;

template <class Function, class... Parameters>
struct caller<Function, boost::mp11::mp_list<Parameters...>> {
  using result = wrapping<typename Function::result>;

  /// Applies the function to one row.
  template <class... Arguments>
  [[gnu::always_inline]] static outcome<typename result::inner> call(Arguments const&... each) {
    bool const present = (1 & ... & int{wrapping<Parameters>::is_maybe || each.present}) != 0;
    if constexpr (Function::how == evaluation::guarded) {
      if (!present) return {{}, false, true};
    }
    if constexpr (result::is_maybe) {
      auto got = Function::eval(as_parameter<Parameters>(each)...);
      return {got.value, (int{present} & int{got.present}) != 0, true};
    } else if constexpr (result::is_checked) {
      auto got = Function::eval(as_parameter<Parameters>(each)...);
      return {std::move(got.value), present, got.ok};
    } else {
      return {Function::eval(as_parameter<Parameters>(each)...), present, true};
    }
  }
};

template <class Function, class Value, class... Inputs>
constexpr op_info function_info(op_kind kind) {
  return {.name = Function::name,
          .version = Function::version,
          .kind = kind,
          .inputs = widths::singles(sizeof...(Inputs)),
          .attributes = Function::attributes,
          .element = element_type_of<typename Value::type>,
          .optional = Value::optional,
          .signature = portable_types<Value, Inputs...>::value,
          .input_types = type_codes<Inputs...>,
          .result_type = type_code<Value>,
          .fusable = kind == op_kind::row && Function::how != evaluation::whole_tile};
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
