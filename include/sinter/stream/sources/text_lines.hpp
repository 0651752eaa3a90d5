#pragma once

#include <sinter/io/arrow/utf8.hpp>
#include <sinter/stream/sources/files.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sinter::stream {

struct line_options {
  /// A longer line is an error, so that a binary file cannot fill the memory.
  std::int64_t max_line_bytes = std::int64_t{64} << 20U;
  /// A name that iconv knows, such as "windows-1252" or "UTF-16"; or "bytes" for lines that are
  /// taken as they are. Empty means UTF-8.
  std::string encoding{};
};

namespace detail {

class line_reader;

struct line_format {
  using reader = line_reader;

  std::uint64_t max_line_bytes;
  std::string encoding;

  /// Offsets count decoded bytes.
  void transfer(archive& saved) const {
    if (saved.version() == 1) return;
    bool const decodes = sinter::detail::needs_decoding(encoding);
    saved.expect(decodes ? fingerprint_of(encoding) : 0, "encoding");
  }
};

class line_reader {
 public:
  line_reader(line_format const& format, source_file const& file, stop_flag const* stop)
      : file_(input_stream(file,
                           {.name = "text", .encoding = format.encoding, .allows_pipes = true},
                           interruption_by(stop))),
        max_line_bytes_(format.max_line_bytes),
        checks_utf8_(sinter::detail::needs_utf8_check(format.encoding)) {}

  void start() {
    using sinter::detail::utf8_mark;
    if (file_.peek().starts_with(utf8_mark)) file_.consume(utf8_mark.size());
  }
  [[nodiscard]] std::uint64_t offset() const { return file_.offset(); }
  bool skip_to(std::uint64_t offset) { return file_.skip_to(offset); }

  bool read(std::uint64_t number, std::string& line) {
    if (std::exchange(may_owe_line_feed_, false)) drop_line_feed();
    if (file_.peek().empty()) return false;
    for (std::string_view bytes = file_.peek(); !bytes.empty(); bytes = file_.peek()) {
      std::size_t const length = length_of_line(bytes);
      if (line.size() + length > max_line_bytes_) {
        refuse(number, join({"the line is longer than ", std::to_string(max_line_bytes_),
                             " bytes; raise max_line_bytes if that is right"}));
      }
      line += bytes.substr(0, length);
      file_.consume(length);
      if (length == bytes.size()) continue;
      file_.consume(1);
      if (bytes[length] == '\r') end_pair();
      break;
    }
    return true;
  }

  void check(std::uint64_t number, std::string_view line) {
    if (checks_utf8_ && file_.offset() > valid_until_) check_utf8(number, line);
  }

 private:
  /// One look at the whole lines in the buffer spares most of them a look of their own.
  [[gnu::noinline]] void check_utf8(std::uint64_t number, std::string_view line) {
    if (file_.offset() > looked_until_) {
      std::string_view const buffered = file_.buffered();
      std::string_view const lines = buffered.substr(0, buffered.find_last_of("\r\n") + 1);
      looked_until_ = file_.offset() + buffered.size();
      if (is_text(lines)) valid_until_ = file_.offset() + lines.size();
    }
    if (!is_text(line)) refuse(number, sinter::detail::not_utf8_cause);
  }

  static bool is_text(std::string_view bytes) {
    return sinter::detail::arrow_io::is_ascii(bytes) || sinter::detail::arrow_io::is_utf8(bytes);
  }

  /// On a pipe, the line must not wait for the byte after its CR.
  void end_pair() {
    may_owe_line_feed_ = !file_.input().is_regular();
    if (!may_owe_line_feed_) drop_line_feed();
  }

  void drop_line_feed() {
    if (file_.peek().starts_with('\n')) file_.consume(1);
  }

  [[noreturn, gnu::cold]] void refuse(std::uint64_t number, std::string_view cause) const {
    fail({file_.path(), ", line ", std::to_string(number), ": ", cause});
  }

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

  input_file file_;
  std::uint64_t max_line_bytes_;
  bool checks_utf8_;
  std::uint64_t looked_until_ = 0;
  std::uint64_t valid_until_ = 0;
  bool may_owe_line_feed_ = false;
};

}  // namespace detail

namespace ops {
struct text_lines : detail::source_op<"text_lines", "files"> {};
}  // namespace ops

/// The lines of the files, without their ends (LF, CR LF or CR) and without a UTF-8 byte order
/// mark. Empty lines count, and so does a last line that has no end.
template <class = void>
auto text_lines(paths const& files, line_options const& options = {}) {
  detail::line_format const format{
      detail::at_least(1, options.max_line_bytes, "text_lines: max_line_bytes"), options.encoding};
  return detail::make_source<ops::text_lines>(
      detail::file_source<detail::line_format>(files, format));
}

}  // namespace sinter::stream
