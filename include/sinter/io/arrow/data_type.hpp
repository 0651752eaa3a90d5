#pragma once

#include <sinter/core/element.hpp>
#include <sinter/io/arrow/abi.hpp>

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sinter::detail::arrow_io {

inline constexpr std::int64_t nanoseconds_in_day = 86'400'000'000'000;

enum class layout : std::uint8_t {
  unreadable,
  /// Unreadable, and without validity bits: a union or a run-end encoded array.
  indirect,
  null,
  boolean,
  number,
  half_float,
  decimal,
  time,
  text,
  text_view,
  fixed_text,
  list,
  list_view,
  fixed_list,
  dictionary,
};

/// What a format string of the C data interface says.
struct data_type {
  layout kind = layout::unreadable;
  /// For messages.
  std::string name{};
  /// The bytes of a value, an offset or an index; or the items of a fixed-size list.
  std::size_t width = 0;
  /// The type of a number, of a time's count, or of a dictionary's index.
  element_type stored = element_type::none;
  /// A decimal's digits after the point, or the nanoseconds that a time counts in.
  std::int64_t scale = 0;
  /// The type of a list's items or a dictionary's values.
  std::vector<data_type> inner{};
  bool has_zone = false;
  /// See calendar.hpp.
  bool has_legacy_calendar = false;
  /// A time that is a whole day.
  bool is_date = false;

  [[nodiscard]] bool is_text() const { return kind >= layout::text && kind <= layout::fixed_text; }
  [[nodiscard]] bool is_list() const { return kind >= layout::list && kind <= layout::fixed_list; }
};

/// The format letter of each `element_type` from `int8` to `float64`.
inline constexpr std::string_view number_letters = "csilCSILfg";
/// The unit letter of each `element_type` from `time_s` to `time_ns`.
inline constexpr std::string_view unit_letters = "smun";

constexpr std::size_t distance_from(element_type first, element_type type) {
  return static_cast<std::size_t>(type) - static_cast<std::size_t>(first);
}

inline constexpr std::int64_t nanoseconds_in_unit[] = {1'000'000'000, 1'000'000, 1'000, 1};

/// The integer at the start of `text`, which moves past it and a comma.
inline std::int64_t take_integer(std::string_view& text, std::int64_t fallback) {
  char const* const end = std::from_chars(text.data(), text.data() + text.size(), fallback).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  if (text.starts_with(',')) text.remove_prefix(1);
  return fallback;
}

inline data_type parse_parameters(std::string_view format) {
  std::string_view const head = format.substr(0, format.find(':') + 1);
  std::string_view rest = format.substr(head.size());
  if (head.size() == 4 && head.starts_with("ts")) {
    // With a time zone or without, the count starts at 1970 in UTC.
    std::size_t const unit = unit_letters.find(head[2]);
    if (unit == std::string_view::npos) return {};
    data_type type{layout::time, "timestamp", 8, element_type::int64, nanoseconds_in_unit[unit]};
    type.has_zone = !rest.empty();
    return type;
  }
  std::int64_t const first = take_integer(rest, -1);
  if (first < 0) return {};
  if (head == "w:") return {layout::fixed_text, "binary", static_cast<std::size_t>(first)};
  if (head == "+w:") return {layout::fixed_list, "list", static_cast<std::size_t>(first)};
  std::int64_t const scale = take_integer(rest, 0);
  std::int64_t const bits = take_integer(rest, 128);
  if (head != "d:" || (bits != 32 && bits != 64 && bits != 128)) return {};
  return {layout::decimal, "decimal", static_cast<std::size_t>(bits / 8), {}, scale};
}

inline data_type parse_format(std::string_view format) {
  if (std::size_t const letter = number_letters.find(format);
      format.size() == 1 && letter != std::string_view::npos) {
    auto const type =
        static_cast<element_type>(static_cast<std::size_t>(element_type::int8) + letter);
    return {layout::number, std::string(name_of(type)), size_of(type), type};
  }
  struct plain_format {
    std::string_view format;
    layout kind;
    std::string_view name;
    std::size_t width = 0;
    element_type stored = element_type::none;
    std::int64_t scale = 0;
  };
  static constexpr plain_format plain_formats[] = {
      {"n", layout::null, "null"},
      {"b", layout::boolean, "bool", 1, element_type::boolean},
      {"e", layout::half_float, "half float", 2},
      {"u", layout::text, "string", 4},
      {"U", layout::text, "string", 8},
      {"z", layout::text, "binary", 4},
      {"Z", layout::text, "binary", 8},
      {"vu", layout::text_view, "string", 16},
      {"vz", layout::text_view, "binary", 16},
      {"tdD", layout::time, "date", 4, element_type::int32, nanoseconds_in_day},
      {"tdm", layout::time, "date", 8, element_type::int64, 1'000'000},
      {"+l", layout::list, "list", 4},
      {"+L", layout::list, "list", 8},
      {"+vl", layout::list_view, "list", 4},
      {"+vL", layout::list_view, "list", 8},
      {"+s", layout::unreadable, "struct"},
      {"+m", layout::unreadable, "map"},
      {"+r", layout::indirect, "run-end encoded"},
  };
  for (plain_format const& each : plain_formats) {
    if (each.format != format) continue;
    data_type type{each.kind, std::string(each.name), each.width, each.stored, each.scale};
    type.is_date = format.starts_with("td");
    return type;
  }
  if (format.starts_with("+u")) return {layout::indirect, "union"};
  if (format.starts_with("tD")) return {layout::unreadable, "duration"};
  if (format.starts_with("tt")) return {layout::unreadable, "time of day"};
  data_type type = parse_parameters(format);
  if (type.name.empty()) type.name = join({"Arrow's '", format, "'"});
  return type;
}

inline data_type type_of(ArrowSchema const& schema) {
  data_type type = parse_format(schema.format);
  if (schema.dictionary != nullptr) {
    type.kind = layout::dictionary;
    type.name = type.inner.emplace_back(type_of(*schema.dictionary)).name;
  } else if (type.is_list()) {
    if (schema.n_children != 1) fail({"the Arrow schema of a list does not have one child"});
    type.name = join({"list of ", type.inner.emplace_back(type_of(*schema.children[0])).name});
  }
  return type;
}

/// Whether a column of `type` may be declared as `wanted`. Each value or item must still convert.
inline bool can_read(data_type const& type, element_type wanted) {
  if (is_sequence(wanted)) return type.is_list();
  if (type.kind == layout::dictionary)
    return type.inner[0].kind != layout::dictionary && can_read(type.inner[0], wanted);
  if (wanted == element_type::string) return type.is_text();
  if (is_time(wanted)) return type.kind == layout::time;
  return type.kind >= layout::boolean && type.kind <= layout::decimal;
}

}  // namespace sinter::detail::arrow_io
