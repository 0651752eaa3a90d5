#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/fingerprint.hpp>
#include <sinter/core/xxh3.hpp>
#include <sinter/io/files/file_finder.hpp>
#include <sinter/io/files/partition_path.hpp>
#include <sinter/io/files/stored_bytes.hpp>
#include <sinter/io/files/written_files.hpp>

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace sinter::detail {

/// A file as a source first found it. Copies share that knowledge, and each later look fails if
/// the file is no longer the same, so no job mixes two versions of it.
class source_file {
 public:
  static constexpr std::uint64_t content_stamp_bytes = std::uint64_t{64} << 20U;

  /// `given_bytes` of the path were spelt out; the rest was found in a folder or by a pattern.
  explicit source_file(std::string path, std::size_t given_bytes = std::string::npos)
      : state_(std::make_shared<state>()) {
    state_->given_bytes = std::min(given_bytes, path.size());
    state_->path = std::move(path);
  }

  /// Stands in for a file with these contents, which must outlive it.
  static source_file in_memory(std::string name, std::string_view contents) {
    source_file file(std::move(name));
    file.state_->contents = contents;
    return file;
  }

  [[nodiscard]] std::string const& path() const { return state_->path; }
  [[nodiscard]] std::size_t given_bytes() const { return state_->given_bytes; }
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

  /// Bytes that differ whenever the contents may, or the partitions that the file is in.
  [[nodiscard]] std::string identity() const {
    if (contents()) return std::string(*contents());
    file_version_stamp const now = stamp();
    return join({{reinterpret_cast<char const*>(&now), sizeof now},
                 partitions_from(0),
                 partitions_from(given_bytes())});
  }

  /// A hash that a copy of the file shares, on any machine, unlike `identity`. It covers the size,
  /// the partitions that it was found in,
  /// and about `most_bytes` of the contents: all of a smaller file, and of a larger one its two
  /// ends and evenly spaced blocks. It is worked out once. Saved positions hold it, so it never
  /// changes.
  [[nodiscard, gnu::cold]] std::uint64_t content_stamp(
      std::uint64_t most_bytes = content_stamp_bytes) const {
    std::uint64_t const size = stamp().size;
    {
      std::lock_guard const lock(state_->mutex);
      if (state_->hashed_bytes == most_bytes) return state_->hash;
    }
    std::uint64_t const hash = hash_blocks(size, most_bytes);
    std::lock_guard const lock(state_->mutex);
    state_->hashed_bytes = most_bytes;
    return state_->hash = hash;
  }

  void require_unchanged(struct stat const& status) const {
    if (!S_ISREG(status.st_mode))
      fail({path(), ": not a regular file, so it cannot be read for each pass"});
    written_file::refuse_as_input(path(), status);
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

  /// A second pass over a pipe would find it empty, and take that for the end of the data.
  void require_first_reading() const {
    std::lock_guard const lock(state_->mutex);
    if (!std::exchange(state_->is_used_up, true)) return;
    fail({path(), ": a pipe can be read only once; put cache() after it, or save it to a file"});
  }

 private:
  /// The names of the partition folders that start at or after this place in the path.
  [[nodiscard, gnu::cold]] std::string partitions_from(std::size_t offset) const {
    std::string names;
    for (partition_folders folder(path()); folder.next() && folder.offset() >= offset;)
      (names += folder.name()) += '/';
    return names;
  }

  [[nodiscard]] std::uint64_t hash_blocks(std::uint64_t size, std::uint64_t most_bytes) const {
    std::uint64_t const block = std::clamp<std::uint64_t>(most_bytes / 2, 4096, 65536);
    std::uint64_t const count =
        std::min((size + block - 1) / block, std::max<std::uint64_t>(most_bytes / block, 2));
    std::uint64_t const last_start = size - std::min(size, block);
    stored_bytes stored(path(), contents());
    buffer const bytes(block);
    std::uint64_t hash = xxh3(partitions_from(given_bytes()), size);
    for (std::uint64_t i = 0; i < count; ++i) {
      stored.seek(i == 0 ? 0
                         : static_cast<std::uint64_t>(__uint128_t{last_start} * i / (count - 1)));
      hash = xxh3({bytes.data<char>(), stored.read_some(bytes.data<char>(), block)}, hash);
    }
    static_cast<void>(stamp());
    if (!stored.failure().empty()) fail({stored.failure()});
    return hash;
  }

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
    std::size_t given_bytes = 0;
    std::optional<std::string_view> contents;
    std::mutex mutex;
    std::optional<file_version_stamp> first;
    bool is_used_up = false;
    /// The last `content_stamp`, and its argument.
    std::uint64_t hash = 0;
    std::optional<std::uint64_t> hashed_bytes;
  };

  std::shared_ptr<state> state_;
};

/// The files of some paths, each of which is a file, a folder or a pattern.
[[gnu::noinline]] inline std::vector<source_file> find_files(std::span<std::string const> paths) {
  std::vector<source_file> files;
  for (std::string const& given : paths) {
    file_finder const found(given);
    if (!found.failure().empty()) fail({found.failure()});
    for (std::string const& path : found.paths()) files.emplace_back(path, found.given_bytes());
  }
  return files;
}

/// One `content_stamp` for some files in order, which share the bytes that it reads. Whatever is
/// absent, unreadable or no regular file counts as 0, since a stream may skip such a file.
[[gnu::cold]] inline std::uint64_t content_stamp(std::span<source_file const> files) {
  std::uint64_t hash = files.size();
  for (source_file const& file : files) {
    struct stat status{};
    char const* const path = file.path().c_str();
    bool const is_readable =
        file.contents() ||
        (::stat(path, &status) == 0 && S_ISREG(status.st_mode) && ::access(path, R_OK) == 0);
    hash =
        mix(hash,
            is_readable ? file.content_stamp(source_file::content_stamp_bytes / files.size()) : 0);
  }
  return hash;
}

}  // namespace sinter::detail
