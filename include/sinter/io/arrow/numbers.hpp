#pragma once

#include <sinter/io/arrow/buffers.hpp>
#include <sinter/io/arrow/calendar.hpp>
#include <sinter/io/common/numbers.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>

// From Arrow's values of fixed width to the numbers, booleans and times of a tile.

namespace sinter::detail::arrow_io {

/// Values as Arrow stores them, except that a boolean takes a byte. A missing one holds anything.
struct stored_values {
  data_type const& type;
  void const* values;
  std::size_t rows;
};

/// Copies `count` values from `first` on, with 0 for each that is missing.
template <class Stored, class To>
void copy_present(void const* values, bool const* flags, std::size_t first, std::size_t count,
                  To* target) {
  // NOLINTBEGIN(bugprone-signed-char-misuse): int8 is a number here
  if (flags == nullptr) {
    for (std::size_t i = 0; i < count; ++i) target[i] = load<Stored>(values, first + i);
  } else {
    // Masking has no branch to mispredict, and vectorises.
    using bits = std::conditional_t<integer<To>, To, std::uint64_t>;
    for (std::size_t i = 0; i < count; ++i) {
      To const value = load<Stored>(values, first + i);
      auto const mask = static_cast<bits>(bits{0} - load<std::uint8_t>(flags, first + i));
      target[i] = std::bit_cast<To>(static_cast<bits>(std::bit_cast<bits>(value) & mask));
    }
  }
  // NOLINTEND(bugprone-signed-char-misuse)
}

/// For a stored type that is the declared one.
inline void copy_same(stored_values const& from, bool const* flags, void* target) {
  auto const copy = [&]<class Bits>(Bits /*type*/) {
    // The target holds floats or signed numbers as well, so it is written as bytes.
    auto* const out = static_cast<Bits*>(target);
    auto const* const values = static_cast<char const*>(from.values);
    std::size_t const rows = from.rows;
    if (flags == nullptr)
      return static_cast<void>(std::memcpy(target, values, rows * sizeof(Bits)));
    constexpr std::size_t step = 64;
    std::size_t first = 0;
    for (; first + step <= rows; first += step) {
      prefetch_beyond<step * sizeof(Bits)>(values + first * sizeof(Bits));
      Bits masked[step];
      copy_present<Bits>(values, flags, first, step, masked);
      std::memcpy(out + first, masked, sizeof masked);
    }
    Bits masked[step];
    copy_present<Bits>(values, flags, first, rows - first, masked);
    std::memcpy(out + first, masked, (rows - first) * sizeof(Bits));
  };
  if (from.type.width == 1) copy(std::uint8_t{});
  if (from.type.width == 2) copy(std::uint16_t{});
  if (from.type.width == 4) copy(std::uint32_t{});
  if (from.type.width == 8) copy(std::uint64_t{});
}

inline double from_half(std::uint16_t bits) {
  int const exponent = bits >> 10 & 31;
  int const fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >> 15 == 0 ? size : -size;
}

inline __int128_t decimal_digits(stored_values const& from, std::size_t row) {
  if (from.type.width == 4) return load<std::int32_t>(from.values, row);
  if (from.type.width == 8) return load<std::int64_t>(from.values, row);
  return load<__int128_t>(from.values, row);
}

inline std::string decimal_text(__int128_t digits, std::int64_t scale) {
  std::string text = join({"e", std::to_string(-scale)});
  for (__int128_t rest = digits; rest != 0; rest /= 10)
    text.insert(text.begin(), static_cast<char>('0' + std::abs(static_cast<int>(rest % 10))));
  return join({digits < 0 ? "-0" : "0", text});
}

/// The nearest double, as reading the same number from text gives.
inline double from_decimal(__int128_t digits, std::int64_t scale) {
  constexpr std::int64_t exact_below = std::int64_t{1} << 53U;
  if (digits > -exact_below && digits < exact_below && scale >= 0 && scale <= 22) {
    double power = 1;
    for (std::int64_t i = 0; i < scale; ++i) power *= 10;
    return static_cast<double>(static_cast<std::int64_t>(digits)) / power;
  }
  return std::strtod(decimal_text(digits, scale).c_str(), nullptr);
}

/// A double that rounds to the float nearest to the decimal. The nearest double does, unless it has
/// landed halfway between two floats. Below the normal floats, halfway is at other bits.
inline double float_from_decimal(__int128_t digits, std::int64_t scale) {
  using bounds = std::numeric_limits<float>;
  constexpr std::uint64_t last_float_bit = std::uint64_t{1} << (53U - bounds::digits);
  double const nearest = from_decimal(digits, scale);
  bool const is_halfway =
      std::bit_cast<std::uint64_t>(nearest) % last_float_bit == last_float_bit / 2;
  if (digits == 0 || (!is_halfway && std::abs(nearest) >= bounds::min())) return nearest;
  float const rounded = std::strtof(decimal_text(digits, scale).c_str(), nullptr);
  return std::abs(rounded) <= bounds::max() ? rounded : nearest;
}

template <wide_number Wide>
Wide whole_decimal(__int128_t digits, std::int64_t scale, std::size_t row, element_type wanted) {
  auto const fits = [](__int128_t value) { return value == static_cast<Wide>(value); };
  __int128_t value = digits;
  std::int64_t places = digits == 0 ? 0 : scale;
  for (; places > 0 && value % 10 == 0; --places) value /= 10;
  for (; places < 0 && fits(value); ++places) value *= 10;
  if (places == 0 && fits(value)) return static_cast<Wide>(value);
  throw bad_value{row, conversion_failure(from_decimal(digits, scale), wanted)};
}

/// Converts through `Wide`, a block at a time. `widen(first, count, wide)` fills a block.
template <wide_number Wide, class Widen>
void convert_through(std::size_t rows, element_type wanted, presence& present, void* target,
                     Widen widen) {
  constexpr std::size_t step = 256;
  converter<Wide> const convert = converter_to<Wide>(wanted);
  auto* const bytes = static_cast<std::byte*>(target);
  Wide wide[step];
  for (std::size_t first = 0; first < rows; first += step) {
    std::size_t const count = std::min(step, rows - first);
    widen(first, count, wide);
    for (std::size_t done = 0; done < count;) {
      done += convert(wide + done, count - done, bytes + (first + done) * size_of(wanted));
      if (done == count) break;
      // An integer column with gaps reaches pandas as floats with NaN.
      if (!is_nan(wide[done]))
        throw bad_value{first + done, conversion_failure(wide[done], wanted)};
      present.remove(first + done);
      wide[done] = 0;
    }
  }
}

inline void convert_plain(stored_values const& from, element_type stored, element_type wanted,
                          presence& present, void* target) {
  auto const convert = [&]<class Wide>(Wide /*type*/) {
    void (*widen)(void const*, bool const*, std::size_t, std::size_t, Wide*) = nullptr;
    visit_scalar(stored, [&]<class T>(found<T>) {
      if constexpr (std::is_arithmetic_v<T> && real<T> == real<Wide> &&
                    std::same_as<T, std::uint64_t> == std::same_as<Wide, std::uint64_t>) {
        widen = copy_present<T, Wide>;
      }
    });
    convert_through<Wide>(from.rows, wanted, present, target,
                          [&](std::size_t first, std::size_t count, Wide* wide) {
                            widen(from.values, present.flags(), first, count, wide);
                          });
  };
  if (is_real(stored)) return convert(double{});
  stored == element_type::uint64 ? convert(std::uint64_t{}) : convert(std::int64_t{});
}

/// For the rare types, where `value_at(row)` gives one value.
template <class ValueAt>
void convert_each(std::size_t rows, element_type wanted, presence& present, void* target,
                  ValueAt value_at) {
  using wide_type = decltype(value_at(rows));
  convert_through<wide_type>(rows, wanted, present, target,
                             [&](std::size_t first, std::size_t count, wide_type* wide) {
                               for (std::size_t i = 0; i < count; ++i)
                                 wide[i] = present.has(first + i) ? value_at(first + i) : 0;
                             });
}

inline std::int64_t nanoseconds_in(element_type time) {
  return nanoseconds_in_unit[distance_from(element_type::time_s, time)];
}

inline constexpr std::string_view distant_time_cause =
    "the time is too far from 1970 for the declared unit; declare a coarser one";
inline constexpr std::string_view fine_time_cause =
    "the time has a fraction of the declared unit; declare a finer one";

inline void convert_times(stored_values const& from, element_type wanted, presence& present,
                          void* target) {
  std::int64_t const unit = nanoseconds_in(wanted);
  std::int64_t const factor = std::max<std::int64_t>(from.type.scale / unit, 1);
  std::int64_t const divisor = std::max<std::int64_t>(unit / from.type.scale, 1);
  std::int64_t const earliest = from.type.has_legacy_calendar
                                    ? first_unchanged_count(from.type)
                                    : std::numeric_limits<std::int64_t>::min();
  convert_each(from.rows, element_type::int64, present, target, [&](std::size_t row) {
    std::int64_t count = from.type.width == 4 ? load<std::int32_t>(from.values, row)
                                              : load<std::int64_t>(from.values, row);
    if (count < earliest) throw bad_value{row, std::string(legacy_calendar_cause)};
    if (__builtin_mul_overflow(count, factor, &count))
      throw bad_value{row, std::string(distant_time_cause)};
    if (divisor == 1) return count;
    if (count % divisor != 0) throw bad_value{row, std::string(fine_time_cause)};
    return count / divisor;
  });
}

inline void convert_decimals(stored_values const& from, element_type wanted, presence& present,
                             void* target) {
  std::int64_t const scale = from.type.scale;
  auto const convert = [&](auto value_of) {
    convert_each(from.rows, wanted, present, target,
                 [&](std::size_t row) { return value_of(decimal_digits(from, row), row); });
  };
  if (wanted == element_type::float32) {
    convert([&](__int128_t digits, std::size_t) { return float_from_decimal(digits, scale); });
  } else if (wanted == element_type::float64) {
    convert([&](__int128_t digits, std::size_t) { return from_decimal(digits, scale); });
  } else if (wanted == element_type::uint64) {
    convert([&](__int128_t digits, std::size_t row) {
      return whole_decimal<std::uint64_t>(digits, scale, row, wanted);
    });
  } else {
    convert([&](__int128_t digits, std::size_t row) {
      return whole_decimal<std::int64_t>(digits, scale, row, wanted);
    });
  }
}

/// Whether a value of any type is NaN.
inline bool is_nan_at(data_type const& type, array_slice const& slice, std::size_t row) {
  std::size_t const at = slice.start() + row;
  if (type.kind == layout::half_float)
    return is_nan(from_half(load<std::uint16_t>(slice.buffer(1), at)));
  if (type.kind != layout::number || !is_real(type.stored)) return false;
  return type.width == 4 ? is_nan(load<float>(slice.buffer(1), at))
                         : is_nan(load<double>(slice.buffer(1), at));
}

inline bool is_stored_as(data_type const& type, element_type wanted) {
  if (type.kind != layout::time) return type.stored == wanted;
  return type.width == 8 && type.scale == nanoseconds_in(wanted) && !type.has_legacy_calendar;
}

/// Whether the values that are present can be used where they are.
inline bool is_usable_as(stored_values const& from, element_type wanted) {
  return is_stored_as(from.type, wanted) &&
         reinterpret_cast<std::uintptr_t>(from.values) % from.type.width == 0;
}

/// The values as `wanted`: where they are if they can be used as they are, or else in `target`.
inline void const* convert_values(stored_values const& from, element_type wanted, presence& present,
                                  void* target) {
  data_type const& type = from.type;
  if (present.flags() == nullptr && is_usable_as(from, wanted)) return from.values;
  if (is_stored_as(type, wanted)) {
    copy_same(from, present.flags(), target);
  } else if (type.kind == layout::time) {
    convert_times(from, wanted, present, target);
  } else if (type.kind == layout::half_float) {
    convert_each(from.rows, wanted, present, target,
                 [&](std::size_t row) { return from_half(load<std::uint16_t>(from.values, row)); });
  } else if (type.kind == layout::decimal) {
    convert_decimals(from, wanted, present, target);
  } else {
    convert_plain(from, type.stored, wanted, present, target);
  }
  return target;
}

}  // namespace sinter::detail::arrow_io
