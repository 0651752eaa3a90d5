#pragma once

#include <sinter/core/file.hpp>

#include <linux/limits.h>
#include <sys/xattr.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

namespace sinter::detail {

/// A file that appears under its name only when it is whole. Until `commit`, an old file of that
/// name is untouched. The new one keeps the old one's owner and permissions, and a symbolic link
/// stays a link. What cannot be replaced is appended to: a pipe, a terminal or other character
/// device, and whatever a name such as /dev/stdout stands for.
class replacing_file {
 public:
  [[gnu::cold]] explicit replacing_file(std::string path) : path_(std::move(path)) {
    // This also lets the system refuse a link that it would not follow for this user.
    existed_ = ::stat(path_.c_str(), &old_) == 0;
    require(existed_ || errno == ENOENT);
    if (S_ISDIR(old_.st_mode)) fail({path_, ": cannot write: it is a folder"});
    if (S_ISBLK(old_.st_mode)) fail({path_, ": cannot write: it is a block device"});

    follow_links();
    if (file_.is_open()) return;
    if (existed_ && !S_ISREG(old_.st_mode)) {
      open_to_append();
    } else {
      open_temporary();
    }
  }
  replacing_file(replacing_file const&) = delete;
  replacing_file& operator=(replacing_file const&) = delete;
  ~replacing_file() {
    if (!temporary_.empty()) ::unlinkat(folder_.descriptor(), temporary_.c_str(), 0);
  }

  [[nodiscard]] std::string const& path() const { return path_; }
  /// The regular file that is to be replaced or appended to, or null.
  [[nodiscard]] struct stat const* old_file() const {
    return existed_ && S_ISREG(old_.st_mode) ? &old_ : nullptr;
  }

  /// Call this before the first write if `overwrite` will be needed. Bytes that cannot be taken
  /// back once they are appended then wait for `commit` in an unnamed file.
  [[gnu::cold]] void allow_overwriting() {
    if (!temporary_.empty()) return;
    char const* const folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe)
    std::string name =
        join({folder != nullptr && *folder != 0 ? folder : "/tmp", "/.sinter-XXXXXX"});
    file_handle waiting = file_handle::adopt(::mkostemp(name.data(), O_CLOEXEC));
    if (!waiting.is_open()) fail({system_failure(path_, join({"cannot make ", name}))});
    ::unlink(name.c_str());
    outlet_ = std::exchange(file_, std::move(waiting));
  }

  void write(std::string_view bytes) const { require(file_.write(bytes)); }

  /// Replaces bytes that have been written, such as a count in a header.
  void overwrite(std::uint64_t offset, std::string_view bytes) const {
    require(::lseek(file_.descriptor(), static_cast<off_t>(offset), SEEK_SET) >= 0);
    write(bytes);
    require(::lseek(file_.descriptor(), 0, SEEK_END) >= 0);
  }

  /// Sets the disk to work on what has been written, so that `commit` has less to wait for.
  void start_syncing() const {
#if defined(SYNC_FILE_RANGE_WRITE)
    if (!temporary_.empty()) ::sync_file_range(file_.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
  }

  [[gnu::cold]] void commit() {
    if (temporary_.empty()) return commit_without_sync();
    require(::fsync(file_.descriptor()) == 0);
    commit_without_sync();
    // The new name lasts only once its folder is synced. Not every folder can be read or synced.
    file_handle const folder(folder_, ".", O_RDONLY | O_DIRECTORY);
    require(!folder.is_open() || ::fsync(folder.descriptor()) == 0 || errno == EINVAL);
  }

  /// Much quicker, but after a power cut the file may be torn.
  [[gnu::cold]] void commit_without_sync() {
    if (outlet_.is_open()) pass_on();
    if (temporary_.empty()) return;
    int const folder = folder_.descriptor();
    require(::renameat(folder, temporary_.c_str(), folder, name_.c_str()) == 0);
    temporary_.clear();
  }

 private:
  [[gnu::noinline]] void require(bool succeeded) const {
    if (!succeeded) fail({system_failure(path_, "cannot write")});
  }

  /// Finds the folder and name that the path leads to, whether or not a file is there. It stops at
  /// a link that stands for an open file, and opens that.
  [[gnu::cold]] void follow_links() {
    std::string target = path_;
    for (int links = 0; links <= most_links; ++links) {
      std::size_t const name_start = target.rfind('/') + 1;
      std::string const folder = name_start == 0 ? "." : target.substr(0, name_start);
      name_ = target.substr(name_start);
      char text[PATH_MAX];
      ssize_t const size = ::readlink(target.c_str(), text, sizeof text);
      if (size <= 0) {
        folder_ = file_handle(folder, O_PATH | O_DIRECTORY);
        return require(folder_.is_open());
      }
      if (open_descriptor(folder)) return;
      target.resize(text[0] == '/' ? 0 : name_start);
      target.append(text, static_cast<std::size_t>(size));
    }
    errno = ELOOP;
    require(false);
  }

  /// False unless the link `name_` is in a folder such as /proc/self/fd. One of this process's own
  /// descriptors is shared, so that what else the program writes there keeps its place.
  [[gnu::cold]] bool open_descriptor(std::string const& folder) {
    std::string const real = real_path(folder.c_str());
    if (!real.starts_with("/proc/") || !real.ends_with("/fd")) return false;
    if (!real.starts_with(real_path("/proc/self") + '/')) {
      open_to_append();
      return true;
    }
    auto const number = static_cast<int>(std::strtol(name_.c_str(), nullptr, 10));
    if (number == STDOUT_FILENO) static_cast<void>(std::fflush(stdout));
    file_ = file_handle::adopt(::fcntl(number, F_DUPFD_CLOEXEC, 0));
    require(file_.is_open());
    ::lseek(file_.descriptor(), 0, SEEK_END);  // only a regular file has an end to go to
    return true;
  }

  [[gnu::cold]] static std::string real_path(char const* path) {
    char real[PATH_MAX];
    return ::realpath(path, real) != nullptr ? real : "";
  }

  [[gnu::cold]] void open_to_append() {
    file_ = file_handle(path_, O_WRONLY | O_APPEND | O_NOCTTY);
    require(file_.is_open());
  }

  /// Its name starts with a dot, so that programs which read the whole folder pass over it.
  [[gnu::cold]] void open_temporary() {
    if (name_.empty()) fail({path_, ": cannot write: the file has no name"});
    // A long name is cut, between two characters, to leave room for the rest.
    std::size_t kept = 100;
    while (kept != 0 && kept < name_.size() && (name_[kept] & 0xC0) == 0x80) --kept;
    for (int attempt = 0; !file_.is_open(); ++attempt) {
      temporary_ = join({".", name_.substr(0, kept), ".", std::to_string(::getpid()), "-",
                         std::to_string(attempt), ".tmp"});
      file_ = file_handle(folder_, temporary_, O_WRONLY | O_CREAT | O_EXCL, existed_ ? 0600 : 0666);
      require(file_.is_open() || errno == EEXIST);
    }
    if (existed_) copy_access();
  }

  /// Only root may give a file away. A group that is not the old one gets no more than anyone had.
  [[gnu::cold]] void copy_access() const {
    int const file = file_.descriptor();
    bool const has_group = ::fchown(file, old_.st_uid, old_.st_gid) == 0 ||
                           ::fchown(file, static_cast<uid_t>(-1), old_.st_gid) == 0;
    // With an access control list, the mode alone would give the group the rights of its mask.
    char const* const list_name = "system.posix_acl_access";
    std::string list(XATTR_SIZE_MAX, '\0');
    ssize_t const size = ::getxattr(path_.c_str(), list_name, list.data(), list.size());
    if (size > 0) {
      ::fsetxattr(file, list_name, list.data(), static_cast<std::size_t>(size), 0);
    } else {
      ::fremovexattr(file, list_name);
    }
    mode_t const allowed = has_group ? 0777U : 0707U | (old_.st_mode & 07U) << 3U;
    ::fchmod(file, old_.st_mode & allowed);
  }

  [[gnu::cold]] void pass_on() const {
    std::string piece(std::size_t{1} << 20U, '\0');
    for (std::uint64_t offset = 0;; offset += piece.size()) {
      ssize_t const got = file_.read_at(offset, piece.data(), piece.size());
      require(got >= 0 && outlet_.write({piece.data(), static_cast<std::size_t>(got)}));
      if (static_cast<std::size_t>(got) < piece.size()) return;
    }
  }

  /// As many as Linux follows.
  static constexpr int most_links = 40;

  std::string path_;
  bool existed_ = false;
  struct stat old_{};
  file_handle folder_;
  std::string name_;
  /// Empty unless `file_` is to be renamed.
  std::string temporary_;
  file_handle file_;
  /// Where `file_` goes in the end, if it is an unnamed file.
  file_handle outlet_;
};

}  // namespace sinter::detail
