#pragma once

#include <sinter/stream/sources/files.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sinter::stream {

struct line_options {
  /// A longer line is an error, so that a binary file cannot fill the memory.
  std::int64_t max_line_bytes = std::int64_t{64} << 20U;
};

namespace detail {

struct line_format {
  std::uint64_t max_line_bytes;

  static void start(input_file& file) {
    constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
    std::string_view const head = file.peek();
    if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
      fail({file.path(), ": the file is UTF-16 or UTF-32; save it as UTF-8"});
    }
    if (head.starts_with(utf8_mark)) file.consume(utf8_mark.size());
  }

  bool read(input_file& file, std::uint64_t number, std::string& line) const {
    if (file.peek().empty()) return false;
    for (std::string_view bytes = file.peek(); !bytes.empty(); bytes = file.peek()) {
      std::size_t const length = length_of_line(bytes);
      if (line.size() + length > max_line_bytes) {
        fail({file.path(), ", line ", std::to_string(number), ": the line is longer than ",
              std::to_string(max_line_bytes), " bytes; raise max_line_bytes if that is right"});
      }
      line += bytes.substr(0, length);
      file.consume(length);
      if (length == bytes.size()) continue;
      bool const may_be_pair = bytes[length] == '\r';
      file.consume(1);
      if (may_be_pair && file.peek().starts_with('\n')) file.consume(1);
      break;
    }
    return true;
  }

  void transfer(archive& /*saved*/) {}

  /// Two searches for one byte are much faster than one for either. Looking at a short stretch at
  /// a time keeps a file that has only the second kind from being searched over and over.
  static std::size_t length_of_line(std::string_view bytes) {
    constexpr std::size_t stretch = 512;
    for (std::size_t start = 0; start < bytes.size(); start += stretch) {
      std::string_view const part = bytes.substr(start, stretch);
      std::size_t const feed = part.find('\n');
      std::size_t const end = std::min(feed, part.substr(0, feed).find('\r'));
      if (end != std::string_view::npos) return start + end;
    }
    return bytes.size();
  }
};

}  // namespace detail

namespace ops {
struct text_lines : detail::source_op<"text_lines", "files"> {};
}  // namespace ops

/// The lines of the files, without their ends (LF, CR LF or CR) and without a UTF-8 byte order
/// mark. Empty lines count, and so does a last line that has no end.
template <class = void>
auto text_lines(paths files, line_options options = {}) {
  detail::line_format const format{
      detail::at_least(1, options.max_line_bytes, "text_lines: max_line_bytes")};
  return detail::make_source<ops::text_lines>(
      detail::file_source<detail::line_format>{std::move(files), format});
}

}  // namespace sinter::stream
