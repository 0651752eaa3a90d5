#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/io/files/byte_source.hpp>

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// An `.encoding` option is empty for UTF-8, "bytes" for text that is taken as it is, or a name that
// iconv knows.

namespace sinter::detail {

/// Whether a reader must check that text is UTF-8. What iconv gives always is.
constexpr bool needs_utf8_check(std::string_view encoding) { return encoding.empty(); }

constexpr bool needs_decoding(std::string_view encoding) {
  return !encoding.empty() && encoding != "bytes";
}

inline constexpr std::string_view not_utf8_cause =
    "the text is not UTF-8; set .encoding to the file's, such as \"windows-1252\", or to \"bytes\" "
    "to take it as it is";

/// Turns the text of another stage into UTF-8.
class text_decoder final : public byte_source {
 public:
  /// `encoded` outlives it.
  [[gnu::cold]] text_decoder(byte_source& encoded, std::string path, std::string_view encoding)
      : encoded_(encoded),
        path_(std::move(path)),
        encoding_(encoding),
        converter_(::iconv_open("UTF-8", encoding_.c_str())) {
    if (is_open()) return;
    refuse(
        {path_, ": .encoding is '", encoding_, "', which is unknown; `iconv -l` lists the names"});
  }
  text_decoder(text_decoder const&) = delete;
  text_decoder& operator=(text_decoder const&) = delete;
  ~text_decoder() override {
    if (is_open()) ::iconv_close(converter_);
  }

 private:
  [[nodiscard]] bool is_open() const { return reinterpret_cast<std::intptr_t>(converter_) != -1; }

  std::size_t produce(char* target, std::size_t size) override {
    while (decoded_.empty() && !has_ended_ && failure().empty()) decode_more();
    std::size_t const got = decoded_.copy(target, size);
    decoded_.remove_prefix(got);
    return got;
  }

  /// A failure waits until the text before it has been taken.
  void decode_more() {
    if (stopped_by_ == EILSEQ) return refuse_text("the text is not valid ");
    char* in = input_.data<char>();
    if (stopped_by_ != E2BIG) {
      std::size_t const got = encoded_.read_some(in + waiting_, input_.capacity() - waiting_);
      if (got == 0 && waiting_ != 0) return refuse_text("the file ends inside a character of ");
      has_ended_ = got == 0;
      waiting_ += got;
    }
    char* out = output_.data<char>();
    std::size_t room = output_.capacity();
    // No input makes iconv give up a letter that it has held back in case an accent follows.
    std::size_t const status =
        ::iconv(converter_, has_ended_ ? nullptr : &in, &waiting_, &out, &room);
    stopped_by_ = status == static_cast<std::size_t>(-1) ? errno : 0;
    std::memmove(input_.data(), in, waiting_);
    decoded_ = {output_.data<char>(), out};
    count_lines();
  }

  void count_lines() {
    for (char const byte : decoded_) {
      line_ += byte == '\r' || (byte == '\n' && last_byte_ != '\r');
      last_byte_ = byte;
    }
  }

  [[gnu::cold]] void refuse_text(std::string_view cause) {
    refuse(
        {path_, ", line ", std::to_string(line_), ": ", cause, encoding_, "; is .encoding right?"});
  }

  byte_source& encoded_;
  std::string path_;
  std::string encoding_;
  iconv_t converter_;
  buffer input_{std::size_t{32} << 10U};
  buffer output_{std::size_t{64} << 10U};
  /// The bytes at the start of `input_` that are not yet decoded.
  std::size_t waiting_ = 0;
  /// The `errno` of the last call to iconv.
  int stopped_by_ = 0;
  bool has_ended_ = false;
  std::string_view decoded_;
  std::uint64_t line_ = 1;
  char last_byte_ = 0;
};

}  // namespace sinter::detail
