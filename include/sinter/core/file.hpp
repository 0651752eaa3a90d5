#pragma once

#include <sinter/core/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <memory>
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
      if (put < 0 && errno != EINTR) return false;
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

/// A file that appears under its name only when it is whole. Until `commit`, an old file of that
/// name is untouched. The new one keeps the old one's permissions, and a symbolic link stays a
/// link.
class replacing_file {
 public:
  explicit replacing_file(std::string path) : path_(std::move(path)), target_(path_) {
    struct stat old{};
    bool const exists = ::stat(path_.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) fail({path_, ": cannot write: it is not a regular file"});
    std::unique_ptr<char, decltype(&std::free)> const resolved(::realpath(path_.c_str(), nullptr),
                                                               &std::free);
    if (resolved) target_ = resolved.get();

    mode_t const mode = exists ? old.st_mode & 0777U : 0666U;
    for (int attempt = 0; !file_.is_open(); ++attempt) {
      temporary_ =
          join({target_, ".", std::to_string(::getpid()), "-", std::to_string(attempt), ".tmp"});
      file_ = file_handle(temporary_, O_WRONLY | O_CREAT | O_EXCL, mode);
      if (!file_.is_open() && errno != EEXIST) fail({system_failure(path_, "cannot write")});
    }
    if (exists) ::fchmod(file_.descriptor(), mode);  // the umask may have narrowed it
  }
  replacing_file(replacing_file const&) = delete;
  replacing_file& operator=(replacing_file const&) = delete;
  ~replacing_file() {
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }

  void write(std::string_view bytes) const {
    if (!file_.write(bytes)) fail({system_failure(path_, "cannot write")});
  }

  /// Replaces bytes that have been written, such as a count in a header.
  void overwrite(std::uint64_t offset, std::string_view bytes) const {
    seek(static_cast<off_t>(offset), SEEK_SET);
    write(bytes);
    seek(0, SEEK_END);
  }

  /// Sets the disk to work on what has been written, so that `commit` has less to wait for.
  void start_syncing() const {
#if defined(SYNC_FILE_RANGE_WRITE)
    ::sync_file_range(file_.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
  }

  void commit() {
    if (::fsync(file_.descriptor()) != 0) fail({system_failure(path_, "cannot write")});
    commit_without_sync();
  }

  /// Much quicker, but after a power cut the file may be torn.
  void commit_without_sync() {
    if (::rename(temporary_.c_str(), target_.c_str()) != 0)
      fail({system_failure(path_, "cannot write")});
    temporary_.clear();
  }

 private:
  void seek(off_t offset, int from) const {
    if (::lseek(file_.descriptor(), offset, from) < 0)
      fail({system_failure(path_, "cannot write")});
  }

  std::string path_;
  std::string target_;
  std::string temporary_;
  file_handle file_;
};

}  // namespace sinter::detail
