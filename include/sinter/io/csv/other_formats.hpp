#pragma once

#include <sinter/core/error.hpp>

namespace sinter::detail::csv {

/// Names what a file is, if its start shows that it is not CSV.
[[gnu::cold]] inline void refuse_other_formats(std::string_view path, std::string_view start) {
  using namespace std::string_view_literals;
  auto const refuse_if = [&](std::initializer_list<std::string_view> marks, std::string_view what) {
    for (std::string_view const mark : marks) {
      if (start.starts_with(mark)) fail({path, ": the file is ", what});
    }
  };
  refuse_if({"PK\x03\x04", "\xD0\xCF\x11\xE0"}, "a zip archive or a workbook; save it as CSV");
  refuse_if({"\x28\xB5\x2F\xFD", "\xFD\x37zXZ\0"sv, "BZh91AY&SY", "\x04\x22\x4D\x18"},
            "compressed, but not with gzip; unpack it first");
  refuse_if({"\x1F\x8B"}, "compressed twice; unpack it once");
  refuse_if({"PAR1\x15"}, "Parquet, not CSV");
  if (start.size() >= 262 && start.substr(257, 5) == "ustar" && start[99] == 0)
    fail({path, ": the file is a tar archive; unpack it first"});
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
      start.substr(0, 2).find('\0') != std::string_view::npos) {
    fail({path, ": the file is UTF-16, UTF-32 or binary; save it as UTF-8"});
  }
}

}  // namespace sinter::detail::csv
