#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/name.hpp>
#include <sinter/graph/op.hpp>
#include <sinter/stream/core/call.hpp>
#include <sinter/stream/core/cursor.hpp>
#include <sinter/stream/core/facts.hpp>
#include <sinter/stream/core/held.hpp>

#include <boost/hana/basic_tuple.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

// The operations of a stream's graph. A stage's node takes its input streams, then its parameters.

namespace sinter::stream {
namespace ops {

/// A run-time value. The node's `slot` says which of the stream's values it is.
struct parameter {
  static constexpr op_info info{.name = "parameter", .kind = op_kind::parameter};
};

/// A parameter that passes can read. Like the others, it is no work for `op_count`.
template <auto Value>
struct constant {
  static constexpr std::integral_constant<decltype(Value), Value> value{};
  static constexpr attribute shown[] = {{"", Value}};
  static constexpr op_info info{
      .name = "constant", .kind = op_kind::parameter, .attributes = shown};
};

}  // namespace ops

namespace detail {

/// The operation of the node that stands for a parameter of this type.
template <class Parameter>
struct op_of_parameter : found<ops::parameter> {};

template <class T, T Value>
struct op_of_parameter<std::integral_constant<T, Value>> : found<ops::constant<Value>> {};

template <std::int64_t Value>
using fixed = std::integral_constant<std::int64_t, Value>;

/// The base of an operation with `Inputs` input streams and these parameters. The operation adds
/// `bind`, which makes its stage from theirs, and may hide `mistake` with a check of their types.
template <text Name, int Inputs, text... Parameters>
struct stage_op {
  static constexpr op_info info{
      .name = Name.view(),
      .kind = Inputs == 0 ? op_kind::source : op_kind::function,
      .inputs = widths::singles(Inputs + static_cast<int>(sizeof...(Parameters)))};

  static constexpr label const& label_of_port(int index) {
    label const* const labels[] = {&label_of<Parameters>..., &no_label};
    return index < Inputs ? no_label : *labels[index - Inputs];
  }

  template <class... Arguments>
  using mistake = void;
};

/// `bind` for a stage that is a plain aggregate of the node's arguments.
template <template <class...> class Stage>
struct binds {
  template <class... Arguments>
  static Stage<Arguments...> bind(Arguments... arguments) {
    return {std::move(arguments)...};
  }
};

/// The operation of a source that is one value: its stage.
template <text Name, text Parameter>
struct source_op : stage_op<Name, 0, Parameter> {
  template <class Stage>
  static Stage bind(Stage stage) {
    return stage;
  }
};

/// A stage that waits for its input: the right side of `|`.
template <class Op, class... Parameters>
struct adaptor {
  using is_stream_adaptor = void;

  explicit adaptor(Parameters... values) : parameters(std::move(values)...) {}

  boost::hana::basic_tuple<Parameters...> parameters;
};

template <class Op, class... Parameters>
adaptor<Op, Parameters...> adapt(Parameters... parameters) {
  return adaptor<Op, Parameters...>(std::move(parameters)...);
}

/// The value of a `sinter::constant` or a `std::integral_constant`.
template <class T>
  requires integer<std::remove_cv_t<decltype(T::known)>>
constexpr std::int64_t fixed_value() {
  return T::known;
}

template <class T>
  requires std::is_empty_v<T> && integer<std::remove_cv_t<decltype(T::value)>>
constexpr std::int64_t fixed_value() {
  return T::value;
}

template <class T>
concept fixed_count = requires { fixed_value<T>(); };

/// A count as a parameter: a constant stays in the type, where passes can see it.
template <class Count>
auto count_parameter(Count count) {
  if constexpr (fixed_count<Count>) {
    return fixed<fixed_value<Count>()>{};
  } else if constexpr (std::is_unsigned_v<Count>) {
    return std::in_range<std::int64_t>(count) ? static_cast<std::int64_t>(count) : INT64_MAX;
  } else {
    return std::int64_t{count};
  }
}

/// `value`, which a user gave as `what` and which must not be below `least`.
inline std::uint64_t at_least(std::int64_t least, std::int64_t value, std::string_view what) {
  if (value < least) [[unlikely]] {
    fail({what, " must be at least ", std::to_string(least), ", not ", std::to_string(value)});
  }
  return static_cast<std::uint64_t>(value);
}

inline void require_at_most(std::uint64_t most, std::uint64_t value, std::string_view what) {
  if (value > most) [[unlikely]] {
    fail({what, " must be at most ", std::to_string(most), ", not ", std::to_string(value)});
  }
}

/// A count for which a negative number means no limit.
constexpr std::uint64_t limit_of(std::int64_t count) {
  return count < 0 ? unbounded : static_cast<std::uint64_t>(count);
}

}  // namespace detail

/// An integer, or an integer constant such as `constant<0>`.
template <class T>
concept count = integer<T> || detail::fixed_count<T>;

template <class T>
concept stream_adaptor = requires { typename T::is_stream_adaptor; };

namespace detail {

/// Two adaptors, applied one after the other.
template <class First, class Second>
struct adaptor_pair {
  using is_stream_adaptor = void;

  First first;
  Second second;
};

template <stream_adaptor First, stream_adaptor Second>
adaptor_pair<First, Second> operator|(First first, Second second) {
  return {std::move(first), std::move(second)};
}

}  // namespace detail
}  // namespace sinter::stream
