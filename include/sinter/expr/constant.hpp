#pragma once

#include <sinter/core/mistake.hpp>
#include <sinter/expr/as_option.hpp>
#include <sinter/expr/decimal_literal.hpp>
#include <sinter/expr/flatten.hpp>

#include <array>
#include <cstdint>
#include <limits>
#include <utility>

namespace sinter {
namespace detail {

/// One type for each kind of constant, so that `constant<2>` and `2_k` are the same expression.
template <class T>
constexpr auto widened(T value) {
  if constexpr (integer<T> && !std::same_as<element_of<T>, std::uint64_t>) {
    return std::int64_t{value};
  } else if constexpr (std::floating_point<T>) {
    return static_cast<double>(value);
  } else {
    return element_of<T>(value);
  }
}

template <class T>
constexpr T const& stored_form(T const& value) {
  return value;
}

template <std::size_t Size>
constexpr std::string_view stored_form(text<Size> const& value) {
  return value.view();
}

template <element T>
constexpr std::array<attribute, 1> constant_attributes(T value) {
  return {attribute("", value)};
}

template <number T, std::size_t Size>
constexpr std::array<attribute, Size> constant_attributes(std::array<T, Size> const& values) {
  std::array<attribute, Size> listed;
  for (std::size_t i = 0; i < Size; ++i) listed[i] = attribute("", widened(values[i]));
  return listed;
}

}  // namespace detail

namespace ops {

template <auto Value>
struct constant {
  static constexpr auto held = Value;
  static constexpr auto known = detail::stored_form(held);
  using value = per_dataset<std::remove_const_t<decltype(known)>>;
  static constexpr auto attributes = detail::constant_attributes(known);
  static constexpr op_info info{.name = "constant",
                                .kind = op_kind::constant,
                                .attributes = attributes,
                                .element = element_type_of<typename value::type>,
                                .signature = detail::portable_type<value>,
                                .result_type = detail::type_code<value>};
};

}  // namespace ops

template <auto Value>
struct constant_t {
  using op = sinter::ops::constant<Value>;
  using value = typename op::value;
  using ops = op_list<op>;
  static constexpr auto known = op::known;
  static constexpr detail::record record = detail::make_record(info_of<op>, no_label, nullptr, 0);

  template <detail::option_value Option>
  constexpr operator Option() const {
    return detail::refuse_as_option<Option, mistake<mistakes::not_a_plain_value<"a constant">>>();
  }
};

/// A number, a `bool`, or a `std::array` of numbers, held in the type.
template <auto Value>
inline constexpr constant_t<detail::widened(Value)> constant{};

namespace mistakes {

template <text Literal>
struct bad_literal {
  static_assert(accepts<Literal>,
                "sinter: a _k literal must be a decimal number in the range of int64 or double; "
                "for any other, write sinter::constant<value>");
};

}  // namespace mistakes

inline namespace literals {

/// `2_k` is an int64 constant, and `2.5_k` a double.
template <char... Characters>
constexpr auto operator""_k() {
  constexpr char spelling[] = {Characters..., '\0'};
  constexpr detail::decimal number = detail::read_decimal(spelling);
  constexpr double real_value = number.is_real ? detail::nearest_double(number) : 0;
  if constexpr (!number.valid || real_value < 0) {
    return mistake<mistakes::bad_literal<text(spelling)>>{};
  } else if constexpr (number.is_real) {
    return constant_t<real_value>{};
  } else {
    return constant_t<static_cast<std::int64_t>(number.digits)>{};
  }
}

template <text Text>
constexpr constant_t<Text> operator""_k() {
  return {};
}

}  // namespace literals

/// A negative literal is still a constant.
template <auto Value>
  requires std::is_signed_v<decltype(Value)>
constexpr constant_t<-Value> operator-(constant_t<Value> /*x*/) {
  return {};
}

}  // namespace sinter
