#pragma once

#include <sinter/core/error.hpp>

#include <sys/stat.h>

#include <mutex>
#include <string>
#include <string_view>

namespace sinter::detail {

/// An entry in the process's list of files that targets are about to replace. Sources check the
/// list, since a job cannot ask a source for its files: it may be a user's own type around another
/// source, or a stream that finds its files as it goes.
class written_file {
 public:
  /// `old_file` is null if nothing will be replaced. Both arguments outlive this.
  written_file(std::string const& path, struct stat const* old_file)
      : path_(path), old_file_(old_file) {
    std::lock_guard const lock(list_mutex);
    next_ = first_entry;
    first_entry = this;
  }
  written_file(written_file const&) = delete;
  written_file& operator=(written_file const&) = delete;
  ~written_file() {
    std::lock_guard const lock(list_mutex);
    written_file** link = &first_entry;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
  }

  [[nodiscard]] static bool any() {
    std::lock_guard const lock(list_mutex);
    return first_entry != nullptr;
  }

  /// For a source that is about to read the file at `path`.
  [[gnu::noinline]] static void refuse_as_input(std::string_view path, struct stat const& status) {
    std::lock_guard const lock(list_mutex);
    for (written_file* each = first_entry; each != nullptr; each = each->next_) {
      struct stat const* const old = each->old_file_;
      if (old == nullptr || old->st_dev != status.st_dev || old->st_ino != status.st_ino) continue;
      each->refusal_ = join({each->path_, ": cannot write: it is the input ", path,
                             ", which would be lost; write to another file"});
      fail({each->refusal_});
    }
  }

  void require_unread() const {
    std::lock_guard const lock(list_mutex);
    if (!refusal_.empty()) fail({refusal_});
  }

 private:
  static inline std::mutex list_mutex;
  static inline written_file* first_entry = nullptr;

  std::string const& path_;
  struct stat const* old_file_;
  written_file* next_ = nullptr;
  std::string refusal_;
};

}  // namespace sinter::detail
