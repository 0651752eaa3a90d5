#pragma once

#include <sinter/core/error.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

// POSIX files. Failures come back as text, because loading must work without exceptions.

namespace sinter::detail {

/// "path: action: what errno says".
[[gnu::cold]] inline std::string system_failure(std::string_view path, std::string_view action) {
  return join({path, ": ", action, ": ", std::generic_category().message(errno)});
}

class file_handle {
 public:
  file_handle() = default;
  file_handle(std::string const& path, int flags, mode_t mode = 0)
      : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, mode)) {}
  file_handle(file_handle const& folder, std::string const& name, int flags, mode_t mode = 0)
      : descriptor_(::openat(folder.descriptor_, name.c_str(), flags | O_CLOEXEC, mode)) {}
  /// Takes over what a system call returned: a descriptor, or -1.
  static file_handle adopt(int descriptor) {
    file_handle file;
    file.descriptor_ = descriptor;
    return file;
  }
  file_handle(file_handle&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  file_handle& operator=(file_handle&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  file_handle(file_handle const&) = delete;
  file_handle& operator=(file_handle const&) = delete;
  ~file_handle() {
    if (is_open()) ::close(descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Reads until `size` bytes have come or the file ends. Returns how many, or -1.
  [[nodiscard]] ssize_t read(char* target, std::size_t size) const {
    return fill(size,
                [&](std::size_t done) { return ::read(descriptor_, target + done, size - done); });
  }
  [[nodiscard]] ssize_t read_at(std::uint64_t offset, char* target, std::size_t size) const {
    return fill(size, [&](std::size_t done) {
      return ::pread(descriptor_, target + done, size - done, static_cast<off_t>(offset + done));
    });
  }

  [[nodiscard]] bool write(std::string_view bytes) const {
    while (!bytes.empty()) {
      ssize_t const put = ::write(descriptor_, bytes.data(), bytes.size());
      if (put < 0 && errno != EINTR && errno != EAGAIN) return false;
      // A descriptor that was inherited may be set not to wait.
      if (pollfd room{descriptor_, POLLOUT, 0}; put < 0) ::poll(&room, 1, -1);
      if (put > 0) bytes.remove_prefix(static_cast<std::size_t>(put));
    }
    return true;
  }

 private:
  template <class ReadMore>
  static ssize_t fill(std::size_t size, ReadMore read_more) {
    std::size_t done = 0;
    while (done < size) {
      ssize_t const got = read_more(done);
      if (got == 0) break;
      if (got < 0 && errno != EINTR) return -1;
      if (got > 0) done += static_cast<std::size_t>(got);
    }
    return static_cast<ssize_t>(done);
  }

  int descriptor_ = -1;
};

}  // namespace sinter::detail
