#pragma once

#include <sinter/core/mistake.hpp>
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

namespace detail {

/// A number literal as `digits * 10^exponent`.
struct decimal {
  __uint128_t digits = 0;
  int exponent = 0;
  bool is_real = false;
  bool valid = true;
};

constexpr decimal read_decimal(std::string_view literal) {
  constexpr __uint128_t most_digits = __uint128_t{1} << 118U;
  decimal number;
  std::size_t const exponent_at = literal.find_first_of("eE");
  for (char const each : literal.substr(0, exponent_at)) {
    if (each == '.') {
      number.is_real = true;
    } else if (each >= '0' && each <= '9') {
      bool const has_room = number.digits < most_digits;
      if (has_room) number.digits = number.digits * 10 + static_cast<unsigned>(each - '0');
      number.exponent += (has_room ? 0 : 1) - (number.is_real ? 1 : 0);
    } else if (each != '\'') {
      number.valid = false;
    }
  }
  if (exponent_at != std::string_view::npos) {
    int written = 0;
    for (char const each : literal.substr(exponent_at)) {
      if (each >= '0' && each <= '9' && written < 1000) written = written * 10 + (each - '0');
    }
    number.exponent += literal[exponent_at + 1] == '-' ? -written : written;
    number.is_real = true;
  }
  bool const is_octal = literal.size() > 1 && literal[0] == '0';
  bool const is_huge = number.digits > std::numeric_limits<std::int64_t>::max();
  if (!number.is_real && (is_octal || is_huge)) number.valid = false;
  return number;
}

/// The nearest double, or -1 if it is out of range. No library reads numbers at compile time, so
/// this scales a 120-bit fraction, which leaves over 50 bits to round from.
constexpr double nearest_double(decimal number) {
  if (number.digits == 0) return 0;
  constexpr __uint128_t top = __uint128_t{1} << 123U;
  __uint128_t fraction = number.digits;
  int twos = 0;
  bool inexact = false;
  for (int tens = number.exponent; tens != 0; tens += tens > 0 ? -1 : 1) {
    for (; fraction < top / 2; --twos) fraction *= 2;
    for (; fraction >= top; ++twos) {
      inexact = inexact || fraction % 2 != 0;
      fraction /= 2;
    }
    inexact = inexact || (tens < 0 && fraction % 10 != 0);
    fraction = tens > 0 ? fraction * 10 : fraction / 10;
  }
  auto value = static_cast<double>(fraction | (inexact ? 1U : 0U));
  for (; twos > 0; --twos) {
    if (value > std::numeric_limits<double>::max() / 2) return -1;
    value *= 2;
  }
  for (; twos < 0; ++twos) {
    if (value < std::numeric_limits<double>::min() * 2) return -1;
    value /= 2;
  }
  return value;
}

}  // namespace detail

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
