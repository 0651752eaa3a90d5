#pragma once

#include <sinter/core/source.hpp>
#include <sinter/io/arrow/utf8.hpp>
#include <sinter/io/csv/time_forms.hpp>
#include <sinter/io/files/partition_path.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace sinter::detail {

/// Reads a number, a bool or a time into `cell`, as a CSV field would be read.
using partition_parser = bool (*)(std::string_view text, element_type type, void* cell);

template <class T>
bool parse_into(std::string_view text, void* cell) {
  T value{};
  bool const is_valid = csv::read_value(text, '.', value) == csv::reading::ok;
  std::memcpy(cell, &value, sizeof value);
  return is_valid;
}

/// A narrower integer is the first bytes of the wide one.
inline bool parse_integer(std::string_view text, element_type type, void* cell) {
  using enum element_type;
  std::int64_t value = 0;
  if (!parse_into<std::int64_t>(text, &value)) return false;
  std::memcpy(cell, &value, std::min(size_of(type), sizeof value));
  bool const is_unsigned = type == uint8 || type == uint16 || type == uint32;
  std::int64_t const high_bits = value >> (8 * size_of(type) - (is_unsigned ? 0 : 1));
  return high_bits == 0 || (high_bits == -1 && !is_unsigned);
}

/// It compiles only what `Types` need.
template <type_set Types>
[[gnu::cold]] bool parse_partition(std::string_view text, element_type type, void* cell) {
  using enum element_type;
  constexpr type_set times = set_of(time_s) | set_of(time_ms) | set_of(time_us) | set_of(time_ns);
  constexpr type_set within_int64 = set_of(uint64) - set_of(int8);
  if constexpr ((Types & times) != 0) {
    if (is_time(type)) {
      std::int64_t& ticks = *static_cast<std::int64_t*>(cell);
      return csv::read_plain_time(text, csv::ticks_per_second(type), ticks) == csv::reading::ok;
    }
  }
  if constexpr ((Types & within_int64) != 0) {
    if ((set_of(type) & within_int64) != 0) return parse_integer(text, type, cell);
  }
  if constexpr ((Types & set_of(uint64)) != 0) {
    if (type == uint64) return parse_into<std::uint64_t>(text, cell);
  }
  if constexpr ((Types & set_of(float32)) != 0) {
    if (type == float32) return parse_into<float>(text, cell);
  }
  if constexpr ((Types & set_of(float64)) != 0) {
    if (type == float64) return parse_into<double>(text, cell);
  }
  if constexpr ((Types & set_of(boolean)) != 0) {
    if (type == boolean) return parse_into<bool>(text, cell);
  }
  return false;
}

/// What one column holds in every row of one file. It must not move once it is read.
struct partition_value {
  /// Zeros if it is missing; a view of `text` if it is text.
  std::int64_t cell[2]{};
  bool is_present = false;
  std::string text;

  [[gnu::cold]] void read(std::string_view path, column_spec const& spec, partition_parser parse) {
    auto const refuse = [&](std::initializer_list<std::string_view> cause) {
      fail({path, ", column '", spec.name, "': ", join(cause)});
    };
    partition_folders folder(path);
    if (!folder.find(spec.name))
      refuse({"other files are in a folder named ", spec.name, "=..., but this one is not"});
    if (is_sequence(spec.type)) refuse({"the name of a folder cannot hold a list or a vec"});

    text = folder.value();
    bool const is_text = spec.type == element_type::string;
    is_present = text != "__HIVE_DEFAULT_PARTITION__" && (is_text || !csv::is_missing_word(text));
    if (!is_present) {
      if (!spec.optional) fail_for_missing(path, spec.name);
    } else if (is_text) {
      if (!arrow_io::is_utf8(text)) refuse({"the name of the folder is not UTF-8"});
      static_assert(sizeof(std::string_view) == sizeof cell);
      std::string_view const view = text;
      std::memcpy(cell, &view, sizeof cell);
    } else if (!parse(text, spec.type, cell)) {
      refuse({"the folder ", folder.name(), " does not name a valid ", name_of(spec.type),
              "; declare the column with a type that fits, or as text"});
    }
  }
};

}  // namespace sinter::detail
