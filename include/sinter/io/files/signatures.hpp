#pragma once

#include <sinter/core/error.hpp>

#include <string>
#include <string_view>

// What the first bytes of a file show it to be, for a message. Each function returns words that
// follow "the file is", or nothing.

namespace sinter::detail {

inline constexpr std::string_view gzip_signature = "\x1F\x8B";
inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

inline bool starts_with_any(std::string_view start, std::initializer_list<std::string_view> marks) {
  for (std::string_view const mark : marks) {
    if (start.starts_with(mark)) return true;
  }
  return false;
}

/// Archives, compression other than gzip, and binary tables. `wanted` is a name such as "CSV".
[[gnu::cold]] inline std::string other_format(std::string_view start, std::string_view wanted) {
  using namespace std::string_view_literals;
  if (starts_with_any(start, {"PK\x03\x04", "PK\x05\x06", "\xD0\xCF\x11\xE0"}))
    return join({"a zip archive or a workbook; save it as ", wanted});
  // After its level, bzip2 has the mark of a block or of the end.
  bool const is_bzip2 = start.size() > 4 && start.starts_with("BZh") &&
                        starts_with_any(start.substr(4), {"1AY&SY", "\x17rE8P\x90"});
  // zstd, pzstd, xz, LZ4, Snappy and compress.
  if (is_bzip2 ||
      starts_with_any(start, {"\x28\xB5\x2F\xFD", "\x50\x2A\x4D\x18", "\xFD\x37zXZ\0"sv,
                              "\x04\x22\x4D\x18", "\xFF\x06\0\0sNaPpY"sv, "\x1F\x9D\x90"}))
    return "compressed, but not with gzip; unpack it first";
  if (start.starts_with("\x1F\x8B\x08")) return "compressed twice; unpack it once";
  if (start.starts_with("PAR1\x15")) return join({"Parquet, not ", wanted});
  if (start.starts_with("ARROW1\0\0"sv)) return join({"Arrow or Feather, not ", wanted});
  if (starts_with_any(start, {"7z\xBC\xAF\x27\x1C", "Rar!\x1A\x07"}))
    return "a 7z or RAR archive; unpack it first";
  if (start.size() >= 262 && start.substr(257, 5) == "ustar" && start[99] == 0)
    return "a tar archive; unpack it first";
  return {};
}

/// For text that is taken to be UTF-8.
[[gnu::cold]] inline std::string_view other_encoding(std::string_view start) {
  using namespace std::string_view_literals;
  if (starts_with_any(start, {"\xFF\xFE\0\0"sv, "\0\0\xFE\xFF"sv}))
    return R"(UTF-32; set .encoding = "UTF-32")";
  if (starts_with_any(start, {"\xFF\xFE", "\xFE\xFF"}))
    return R"(UTF-16; set .encoding = "UTF-16")";
  std::size_t const zero = start.substr(0, 2).find('\0');
  if (zero == 0) return R"(binary, or UTF-16 with no mark; for that, set .encoding = "UTF-16BE")";
  if (zero == 1) return R"(binary, or UTF-16 with no mark; for that, set .encoding = "UTF-16LE")";
  return {};
}

/// For text that has been decoded: a byte order mark that was taken for Latin letters or read in
/// the wrong order, or the zeros of a wider encoding.
[[gnu::cold]] inline std::string_view wrong_encoding(std::string_view start) {
  if (start.starts_with("\xC3\xAF\xC2\xBB\xC2\xBF")) return "marked as UTF-8; leave out .encoding";
  bool const is_wrong =
      starts_with_any(start, {"\xC3\xBF\xC3\xBE", "\xC3\xBE\xC3\xBF", "\xEF\xBF\xBE"}) ||
      start.substr(0, 4).find('\0') != std::string_view::npos;
  return is_wrong ? "binary, or UTF-16 or UTF-32 of another kind than .encoding says" : "";
}

}  // namespace sinter::detail
