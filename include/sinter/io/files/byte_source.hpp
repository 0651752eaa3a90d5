#pragma once

#include <sinter/core/error.hpp>
#include <sinter/io/files/signatures.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace sinter::detail {

/// One stage of reading a file: its stored bytes, or those of another stage unpacked or decoded.
/// A failure is kept as text, because vocabulary files must load without exceptions.
class byte_source {
 public:
  virtual ~byte_source() = default;

  /// At least one byte, and on a pipe no more than have come. 0 at the end or after a failure.
  std::size_t read_some(char* target, std::size_t size) {
    if (start_taken_ == start_size_) return failure_.empty() ? produce(target, size) : 0;
    std::size_t const got = std::string_view(start_, start_size_).copy(target, size, start_taken_);
    start_taken_ += got;
    return got;
  }

  /// Before the first read: enough bytes to tell the file's format. They are read again later.
  [[gnu::cold]] std::string_view start() {
    for (std::size_t got = 1; got != 0 && failure_.empty() && !is_enough({start_, start_size_});) {
      got = produce(start_ + start_size_, sizeof start_ - start_size_);
      start_size_ += got;
    }
    return {start_, start_size_};
  }

  /// Empty if there has been none.
  [[nodiscard]] std::string const& failure() const { return failure_; }

  /// Ends the reading. Only the first cause is kept. Returns 0, as `produce` then must.
  [[gnu::cold]] std::size_t refuse(std::initializer_list<std::string_view> cause) {
    if (failure_.empty()) failure_ = join(cause);
    return 0;
  }

 protected:
  /// As `read_some`.
  virtual std::size_t produce(char* target, std::size_t size) = 0;

  [[nodiscard]] std::size_t unread_start() const { return start_size_ - start_taken_; }
  void drop_start() { start_taken_ = start_size_; }

 private:
  /// The first line of a pipe must not be kept waiting. No signature holds a line end, and none
  /// comes after that of gzip and the twelve bytes in which TFRecord can resemble it.
  static bool is_enough(std::string_view start) {
    return start.size() == sizeof start_ || start.find_first_of("\r\n") != std::string_view::npos ||
           (start.starts_with(gzip_signature) && start.size() >= 12);
  }

  /// The size of a tar header, whose mark comes latest.
  char start_[512]{};
  std::size_t start_size_ = 0;
  std::size_t start_taken_ = 0;
  std::string failure_;
};

}  // namespace sinter::detail
