#pragma once

#include <sinter/core/sealed.hpp>
#include <sinter/runtime/parts/parts_plan.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

namespace sinter::detail {

inline constexpr sealed_format cache_format{"SINCACHE", 2, "cache entry"};

/// Says what a cached state is of, apart from the rows.
struct cache_key {
  /// The accumulator and the params that it reads. It names the file.
  fingerprint name = 0;
  /// The earlier statistics that it reads. They change with every new day, so they do not name the
  /// file: an entry that is out of date is replaced, and the folder does not grow.
  fingerprint statistics = 0;
};

/// The entries of one part: FOLDER/PART/KEY.state. An entry is renamed into place when it is whole,
/// and two writers of one entry write the same thing, so processes need no lock.
class cache_shelf {
 public:
  enum class lookup : std::uint8_t { found, absent, damaged };

  struct entry {
    lookup status = lookup::absent;
    std::uint64_t rows = 0;
    std::string_view state;
    file_sections sections;
    /// Owns the bytes.
    unsealer frame{cache_format, no_saved_limits};
  };

  /// `known` replays the witnesses of entries.
  cache_shelf(std::string folder, std::string identity, statistics const& known)
      : known_(&known),
        folder_(std::move(folder)),
        identity_(std::move(identity)),
        shelf_(join({folder_, "/", in_hex(xxh3(identity_))})) {}

  /// `result` must be fresh.
  void find(cache_key wanted, entry& result) const {
    std::string const path = path_of(wanted);
    // Asked first, since another process may put the entry there at any moment.
    if (::access(path.c_str(), F_OK) != 0) return;
    if (!result.frame.open_file(path).empty()) {
      result.status = lookup::damaged;
      return;
    }
    if (result.frame.version() != cache_format.version) return;
    std::string_view identity;
    cache_key key;
    byte_reader reader(result.frame.payload(), no_saved_limits);
    if (!read_sections(reader, cache_format.version, result.sections).empty()) return;
    reader(identity, key.name, key.statistics, result.rows, result.state);
    if (!reader.ok() || !reader.at_end() || identity != identity_ || key.name != wanted.name) {
      result.status = lookup::damaged;
    } else if (key.statistics == wanted.statistics &&
               known_->check(result.sections.witnesses).empty()) {
      result.status = lookup::found;
    }
  }

  /// Entries hold every token of the data, so a folder that is made here is its owner's alone.
  void make_room() const {
    make_folder(folder_, 0700);
    make_folder(shelf_, 0777);
  }

  void store(cache_key key, std::uint64_t rows, std::string_view state,
             file_sections const& sections) const {
    byte_writer payload;
    write_sections(sections, payload);
    payload(identity_, key.name, key.statistics, rows, state);
    replacing_file file(path_of(key));
    file.write(sealed_bytes(cache_format, payload.bytes()));
    // If a power cut tears the entry, its checksum makes it a miss.
    file.commit_without_sync();
  }

 private:
  static std::string in_hex(std::uint64_t number) {
    char digits[17];
    static_cast<void>(std::snprintf(digits, sizeof digits, "%016" PRIx64, number));
    return digits;
  }

  static void make_folder(std::string const& path, mode_t mode) {
    if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return;
    std::size_t const slash = path.find_last_of('/', path.find_last_not_of('/'));
    if (errno == ENOENT && slash != 0 && slash != std::string::npos) {
      make_folder(path.substr(0, slash), 0777);
      if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return;
    }
    fail({system_failure(path, "cannot make the cache folder")});
  }

  [[nodiscard]] std::string path_of(cache_key key) const {
    return join({shelf_, "/", in_hex(key.name), ".state"});
  }

  statistics const* known_;
  std::string folder_;
  std::string identity_;
  std::string shelf_;
};

}  // namespace sinter::detail
