#pragma once

#include <sinter/core/file.hpp>
#include <sinter/io/files/byte_source.hpp>

#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sinter::detail {

/// Differs whenever a file's contents may. Unlike the time of modification, the time of change
/// cannot be set back.
struct file_version_stamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::chrono::nanoseconds modified{};
  std::chrono::nanoseconds changed{};

  static std::chrono::nanoseconds since_epoch(timespec const& time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  static file_version_stamp of(struct stat const& status) {
    return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
            since_epoch(status.st_mtim), since_epoch(status.st_ctim)};
  }
  bool operator==(file_version_stamp const&) const = default;
};

/// A way to ask whether reading should stop.
struct interruption {
  bool (*is_raised)(void const* flag) = nullptr;
  void const* flag = nullptr;

  interruption() = default;
  interruption(bool (*test)(void const*), void const* tested) : is_raised(test), flag(tested) {}
  /// From a `std::atomic<bool>`.
  template <class Atomic>
  interruption(Atomic const* atomic)
      : is_raised([](void const* erased) { return static_cast<Atomic const*>(erased)->load(); }),
        flag(atomic) {}
};

/// The bytes of a file as they are on disk, or as they come through a pipe. It returns none that
/// were read after a regular file changed.
class stored_bytes final : public byte_source {
 public:
  /// `contents` stand in for the file. Reads fail once `interrupted` is raised.
  [[gnu::cold]] explicit stored_bytes(std::string path,
                                      std::optional<std::string_view> contents = {},
                                      interruption interrupted = {})
      : path_(std::move(path)), contents_(contents), interrupted_(interrupted) {
    if (contents_) {
      opened_.size = contents_->size();
      return;
    }
    // Without O_NONBLOCK, opening a pipe would wait for its writer and could not be interrupted.
    handle_ = file_handle(path_, O_RDONLY | O_NONBLOCK);
    if (!handle_.is_open() || ::fstat(handle_.descriptor(), &status_) != 0)
      refuse({system_failure(path_, "cannot open")});
    opened_ = file_version_stamp::of(status_);
  }

  [[nodiscard]] std::string const& path() const { return path_; }
  [[nodiscard]] bool is_regular() const { return contents_ || S_ISREG(status_.st_mode); }
  /// What the open file was like at the last look; null if there is none.
  [[nodiscard]] struct stat const* status() const { return handle_.is_open() ? &status_ : nullptr; }
  [[nodiscard]] bool is_interrupted() const {
    return interrupted_.flag != nullptr && interrupted_.is_raised(interrupted_.flag);
  }

  /// Only a regular file has a size, and can seek.
  [[nodiscard]] std::uint64_t size() const { return opened_.size; }
  [[nodiscard]] std::uint64_t offset() const { return offset_ - unread_start(); }
  void seek(std::uint64_t offset) {
    drop_start();
    offset_ = offset;
  }

 private:
  std::size_t produce(char* target, std::size_t size) override {
    if (is_interrupted()) return refuse({"interrupted"});
    std::size_t got = 0;
    if (contents_) {
      got = contents_->copy(target, size, offset_);
    } else {
      got = is_regular() ? read_file(target, size) : read_pipe(target, size);
    }
    offset_ += got;
    return got;
  }

  std::size_t read_file(char* target, std::size_t size) {
    ssize_t const got = handle_.read_at(offset_, target, size);
    if (got < 0 || ::fstat(handle_.descriptor(), &status_) != 0)
      return refuse({system_failure(path_, "cannot read")});
    if (file_version_stamp::of(status_) != opened_)
      return refuse({path_, ": the file changed while it was read"});
    return static_cast<std::size_t>(got);
  }

  /// It polls first, because a pipe that has had no writer yet reads as if it had ended.
  [[gnu::cold]] std::size_t read_pipe(char* target, std::size_t size) {
    constexpr int milliseconds_between_looks = 20;
    while (!is_interrupted()) {
      pollfd wanted{handle_.descriptor(), POLLIN, 0};
      int const ready =
          ::poll(&wanted, 1, interrupted_.flag != nullptr ? milliseconds_between_looks : -1);
      if (ready == 0) continue;
      ssize_t const got = ready < 0 ? -1 : ::read(handle_.descriptor(), target, size);
      if (got >= 0) return static_cast<std::size_t>(got);
      if (errno != EINTR && errno != EAGAIN) return refuse({system_failure(path_, "cannot read")});
    }
    return refuse({"interrupted"});
  }

  std::string path_;
  std::optional<std::string_view> contents_;
  interruption interrupted_;
  file_handle handle_;
  struct stat status_{};
  file_version_stamp opened_;
  std::uint64_t offset_ = 0;
};

}  // namespace sinter::detail
