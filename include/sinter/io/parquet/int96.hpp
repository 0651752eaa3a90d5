#pragma once

#include <sinter/io/arrow/numbers.hpp>

#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>

#include <cstdint>
#include <string>

// Arrow reads a 96-bit time either in microseconds, which drops a finer fraction, or in
// nanoseconds, which wraps round outside the years 1677 to 2262. Together they give the exact time.

namespace sinter::detail::parquet_io {

inline __int128_t exact_nanoseconds(std::int64_t micro, std::int64_t nano) {
  __int128_t const whole = __int128_t{micro} * 1000;
  auto const fraction = static_cast<std::uint64_t>(nano - whole);
  // Some versions of Arrow write a time before 1970 with a negative time of day. In microseconds,
  // that is read as 2^64 nanoseconds too late.
  bool const is_negative =
      nano < 0 && fraction != 0 && whole + fraction - nano == __int128_t{1} << 64U;
  return is_negative ? nano : whole + fraction;
}

/// Joins two readings of the same column of 96-bit times.
struct int96_joiner {
  /// The unit of the result, which is otherwise microseconds.
  bool in_nanoseconds;

  /// Overwrites the rows of `micro` from `first` to `end`. Throws `bad_value` if one does not fit.
  void join(::arrow::Array const& micro, ::arrow::Array const& nano, std::int64_t first,
            std::int64_t end) const {
    switch (micro.type_id()) {
      case ::arrow::Type::TIMESTAMP:
        return join_times(micro, nano, first, end);
      case ::arrow::Type::LIST:
        return join_items<::arrow::ListArray>(micro, nano, first, end);
      case ::arrow::Type::LARGE_LIST:
        return join_items<::arrow::LargeListArray>(micro, nano, first, end);
      case ::arrow::Type::FIXED_SIZE_LIST:
        return join_items<::arrow::FixedSizeListArray>(micro, nano, first, end);
      case ::arrow::Type::STRUCT:
        return join(*as<::arrow::StructArray>(micro).field(0),
                    *as<::arrow::StructArray>(nano).field(0), first, end);
      default:
        return;  // nothing else is read as times
    }
  }

  /// Corrects the type that Arrow gave the column.
  void set_unit(arrow_io::data_type& type) const {
    if (type.kind == arrow_io::layout::time && in_nanoseconds) type.scale = 1;
    for (arrow_io::data_type& inner : type.inner) set_unit(inner);
  }

 private:
  template <class Array>
  static Array const& as(::arrow::Array const& array) {
    return static_cast<Array const&>(array);
  }

  template <class Lists>
  void join_items(::arrow::Array const& micro, ::arrow::Array const& nano, std::int64_t first,
                  std::int64_t end) const {
    auto const& lists = as<Lists>(micro);
    try {
      join(*lists.values(), *as<Lists>(nano).values(), lists.value_offset(first),
           lists.value_offset(end));
    } catch (arrow_io::bad_value& failure) {
      std::int64_t row = first;
      while (std::cmp_less_equal(lists.value_offset(row + 1), failure.row)) ++row;
      failure.row = static_cast<std::size_t>(row);
      throw;
    }
  }

  void join_times(::arrow::Array const& micro, ::arrow::Array const& nano, std::int64_t first,
                  std::int64_t end) const {
    auto* const counts = micro.data()->GetMutableValues<std::int64_t>(1);
    auto const* const finer = nano.data()->GetValues<std::int64_t>(1);
    for (std::int64_t i = first; i < end; ++i) {
      if (micro.IsNull(i)) continue;
      __int128_t const exact = exact_nanoseconds(counts[i], finer[i]);
      bool const fits = in_nanoseconds ? exact == finer[i] : exact % 1000 == 0;
      if (!fits) {
        throw arrow_io::bad_value{
            static_cast<std::size_t>(i),
            std::string(in_nanoseconds ? arrow_io::distant_time_cause : arrow_io::fine_time_cause)};
      }
      counts[i] = static_cast<std::int64_t>(in_nanoseconds ? exact : exact / 1000);
    }
  }
};

}  // namespace sinter::detail::parquet_io
