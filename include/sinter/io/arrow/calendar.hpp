#pragma once

#include <sinter/io/arrow/buffers.hpp>

#include <chrono>
#include <optional>
#include <string_view>

// Spark before version 3, and later versions in their LEGACY modes, count early dates and times in
// the Julian calendar and by Java's old zone rules. Only the file's metadata tells, and Arrow
// passes that on as the schema's.

namespace sinter::detail::arrow_io {

/// The metadata is a count of pairs, and then each key and value after its size.
inline std::optional<std::string_view> metadata_value(ArrowSchema const& schema,
                                                      std::string_view key) {
  char const* next = schema.metadata;
  if (next == nullptr) return std::nullopt;
  auto const take_size = [&] {
    return load<std::uint32_t>(std::exchange(next, next + sizeof(std::uint32_t)), 0);
  };
  auto const take_text = [&] {
    std::size_t const size = take_size();
    return std::string_view(std::exchange(next, next + size), size);
  };
  for (std::uint32_t pairs = take_size(); pairs != 0; --pairs) {
    std::string_view const name = take_text();
    std::string_view const value = take_text();
    if (name == key) return value;
  }
  return std::nullopt;
}

/// Versions before 2.4.6 left only their schema in a file.
inline bool is_written_by_spark(ArrowSchema const& schema) {
  return metadata_value(schema, "org.apache.spark.version") ||
         metadata_value(schema, "org.apache.spark.sql.parquet.row.metadata");
}

/// Marks the dates or times of a column of `schema` if Spark wrote them in its legacy calendar.
inline void note_calendar(ArrowSchema const& schema, data_type& type) {
  for (data_type& inner : type.inner) note_calendar(schema, inner);
  if (type.kind != layout::time || !is_written_by_spark(schema)) return;

  // 96-bit times reach Arrow without a zone. They have a mode of their own since Spark 3.1.
  bool const may_be_int96 = !type.is_date && !type.has_zone;
  std::string_view version = metadata_value(schema, "org.apache.spark.version").value_or("2.0");
  std::int64_t const major = take_integer(version, 0);
  if (version.starts_with('.')) version.remove_prefix(1);
  std::int64_t const minor = take_integer(version, 0);
  bool const is_old = major < 3 || (may_be_int96 && major == 3 && minor == 0);
  std::string_view const mode =
      may_be_int96 ? "org.apache.spark.legacyINT96" : "org.apache.spark.legacyDateTime";
  type.has_legacy_calendar = is_old || metadata_value(schema, mode);
}

/// The count from which the legacy calendar agrees with today's.
inline std::int64_t first_unchanged_count(data_type const& type) {
  using namespace std::chrono;
  sys_days const day = type.is_date ? 1582y / October / 15 : 1900y / January / 1;
  return day.time_since_epoch().count() * (nanoseconds_in_day / type.scale);
}

inline constexpr std::string_view legacy_calendar_cause =
    "Spark wrote this in its legacy calendar, which moves dates before 1582-10-15 and times before "
    "1900; have Spark write the data again with spark.sql.parquet.datetimeRebaseModeInWrite and "
    "spark.sql.parquet.int96RebaseModeInWrite set to CORRECTED";

}  // namespace sinter::detail::arrow_io
