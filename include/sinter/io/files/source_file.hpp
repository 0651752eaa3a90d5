#pragma once

#include <sinter/core/file.hpp>

#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <ctime>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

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

/// A file as a source first found it. Copies share that knowledge, and each later look fails if
/// the file is no longer the same, so no job mixes two versions of it.
class source_file {
 public:
  explicit source_file(std::string path) : state_(std::make_shared<state>()) {
    state_->path = std::move(path);
  }

  /// Stands in for a file with these contents, which must outlive it.
  static source_file in_memory(std::string name, std::string_view contents) {
    source_file file(std::move(name));
    file.state_->contents = contents;
    return file;
  }

  [[nodiscard]] std::string const& path() const { return state_->path; }
  [[nodiscard]] std::optional<std::string_view> contents() const { return state_->contents; }

  /// Only copies of one another are equivalent.
  bool operator<(source_file const& other) const { return state_ < other.state_; }

  /// Looks at the file now.
  [[nodiscard, gnu::noinline]] file_version_stamp stamp() const {
    if (contents()) return {.size = contents()->size()};
    struct stat status{};
    if (::stat(path().c_str(), &status) != 0) fail({system_failure(path(), "cannot open")});
    require_unchanged(status);
    return file_version_stamp::of(status);
  }

  /// Bytes that differ whenever the contents may.
  [[nodiscard]] std::string identity() const {
    if (contents()) return std::string(*contents());
    file_version_stamp const now = stamp();
    return {reinterpret_cast<char const*>(&now), sizeof now};
  }

  void require_unchanged(struct stat const& status) const {
    if (!S_ISREG(status.st_mode))
      fail({path(), ": not a regular file, so it cannot be read for each pass"});
    file_version_stamp const now = file_version_stamp::of(status);
    std::lock_guard const lock(state_->mutex);
    if (!state_->first) {
      state_->first = now;
      outwait_tick(now.changed);
    }
    if (now == *state_->first) return;
    fail({path(),
          now.size < state_->first->size ? ": the file was truncated" : ": the file changed",
          " after this source began to read it; to read it as it is now, make a new source"});
  }

 private:
  /// File times move in ticks: a few milliseconds, or up to two seconds where they have no
  /// fraction. A write in the same tick as the last one would leave no trace, so a file that is
  /// that fresh is not read until the tick is over.
  static void outwait_tick(std::chrono::nanoseconds changed) {
    using namespace std::chrono_literals;
    auto const tick = changed % 1s == 0ns ? 2s : 0s;
    for (;; std::this_thread::sleep_for(1ms)) {
      timespec now{};
      ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
      auto const age = file_version_stamp::since_epoch(now) - changed;
      bool const is_from_another_clock = age < -20ms;
      if (age > tick || is_from_another_clock) return;
    }
  }

  struct state {
    std::string path;
    std::optional<std::string_view> contents;
    std::mutex mutex;
    std::optional<file_version_stamp> first;
  };

  std::shared_ptr<state> state_;
};

}  // namespace sinter::detail
