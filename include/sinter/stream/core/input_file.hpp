#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/file.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace sinter::stream::detail {

/// A file read from front to back through a buffer. Its errors name it.
class input_file {
 public:
  explicit input_file(std::string path) : path_(std::move(path)), file_(path_, O_RDONLY) {
    struct stat status{};
    require(file_.is_open() && ::fstat(file_.descriptor(), &status) == 0, "cannot open");
    size_ = static_cast<std::uint64_t>(status.st_size);
    regular_ = S_ISREG(status.st_mode);
  }

  [[nodiscard]] std::string const& path() const { return path_; }
  /// Means something only for a regular file.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool is_regular() const { return regular_; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  /// Some of the next bytes: none only at the end of the file.
  std::string_view peek() {
    if (used_ == buffer_.size()) refill();
    return std::string_view(buffer_).substr(used_);
  }
  void consume(std::size_t bytes) {
    used_ += bytes;
    offset_ += bytes;
  }

  void seek(std::uint64_t offset) {
    require(::lseek(file_.descriptor(), static_cast<off_t>(offset), SEEK_SET) >= 0, "cannot seek");
    offset_ = offset;
    used_ = buffer_.size();
  }

 private:
  [[gnu::noinline]] void refill() {
    constexpr std::size_t buffer_bytes = 65536;
    buffer_.resize(buffer_bytes);
    ssize_t const got = file_.read(buffer_.data(), buffer_bytes);
    require(got >= 0, "cannot read");
    buffer_.resize(static_cast<std::size_t>(got));
    used_ = 0;
  }

  void require(bool succeeded, std::string_view action) const {
    if (!succeeded) fail({sinter::detail::system_failure(path_, action)});
  }

  std::string path_;
  sinter::detail::file_handle file_;
  std::uint64_t size_ = 0;
  bool regular_ = false;
  std::string buffer_;
  std::size_t used_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace sinter::stream::detail
