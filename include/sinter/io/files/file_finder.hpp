#pragma once

#include <sinter/core/file.hpp>
#include <sinter/core/fixed_array.hpp>

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace sinter::detail {

/// The files that one path stands for, sorted by the bytes of their paths. A failure is kept as
/// text, because vocabulary files must load without exceptions.
class file_finder {
 public:
  enum class rule : std::uint8_t {
    /// A folder stands for the files in and below it, and names that start with a dot or an
    /// underscore are left out. A path that is neither folder nor pattern is taken as it is, even
    /// if nothing is there, so that it fails only when it is reached.
    dataset,
    /// Only what a pattern itself matches.
    shell
  };

  [[gnu::cold]] explicit file_finder(std::string const& path, rule by = rule::dataset)
      : is_dataset_(by == rule::dataset), given_bytes_(path.size()) {
    kind const what = kind_of(path);
    if (is_dataset_ && what != kind::folder && (what == kind::file || !is_pattern(path))) {
      paths_.push_back(path);
      return;
    }
    if (what == kind::absent) {
      match({}, path);
    } else {
      add(path);
    }
    sort();
    if (!paths_.empty()) return;
    bool const is_empty_folder = is_dataset_ && what == kind::folder;
    refuse(is_empty_folder ? join({path, ": the folder has no data files"})
                           : join({"no file matches ", path}));
  }

  /// Empty if there has been none.
  [[nodiscard]] std::string const& failure() const { return failure_; }
  [[nodiscard]] std::vector<std::string> const& paths() const { return paths_; }
  /// How much of the start of each path was spelt out. The rest was found.
  [[nodiscard]] std::size_t given_bytes() const { return given_bytes_; }

 private:
  enum class kind : std::uint8_t { absent, file, folder };

  /// What cannot be looked at, such as a dangling link, counts as a file and fails when it is read.
  [[gnu::cold]] static kind kind_of(std::string const& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0)
      return S_ISDIR(status.st_mode) ? kind::folder : kind::file;
    return ::lstat(path.c_str(), &status) == 0 ? kind::file : kind::absent;
  }

  static bool is_pattern(std::string_view path) {
    return path.find_first_of("*?[\\") != std::string_view::npos;
  }

  /// As Spark has it, `_SUCCESS` and `_temporary` are hidden, but not a partition such as `_id=7`.
  [[nodiscard]] bool is_hidden(std::string_view name) const {
    if (name.starts_with('.')) return true;
    return is_dataset_ && name.starts_with('_') && name.find('=') == std::string_view::npos;
  }

  [[gnu::cold]] void refuse(std::string const& cause) {
    if (failure_.empty()) failure_ = cause;
  }

  /// A folder that cannot be read must not pass for an empty one.
  [[gnu::cold]] std::vector<std::string> names_in(std::string const& folder) {
    std::vector<std::string> names;
    if (!failure_.empty()) return names;
    char const* const path = folder.empty() ? "." : folder.c_str();
    dirent** entries = nullptr;
    int const count = ::scandir(path, &entries, nullptr, nullptr);
    if (count < 0 && errno != ENOENT && errno != ENOTDIR)
      refuse(system_failure(path, "cannot read the folder"));
    for (int i = 0; i < count; ++i) {
      std::string const name = entries[i]->d_name;
      std::free(entries[i]);
      if (name != "." && name != "..") names.push_back(name);
      // The folder of such a table also holds the files of its earlier versions.
      constexpr std::string_view table_logs[] = {"_delta_log", ".hoodie"};
      if (is_dataset_ && std::ranges::count(table_logs, name) != 0) {
        refuse(join({path,
                     ": the folder is a Delta or Hudi table, whose log says which of its "
                     "files count; pass the list of those files"}));
      }
    }
    std::free(static_cast<void*>(entries));
    return names;
  }

  [[gnu::cold]] void add(std::string const& path) {
    kind const what = kind_of(path);
    if (what == kind::file) paths_.push_back(path);
    if (what != kind::folder || !is_dataset_) return;
    std::string const folder = path.ends_with('/') ? path : join({path, "/"});
    if (is_link_loop(folder)) return;
    for (std::string const& name : names_in(folder)) {
      if (!is_hidden(name)) add(join({folder, name}));
    }
  }

  /// Adds what `pattern` matches within `folder`, which is empty or ends in a slash. A part of the
  /// pattern that is the very name of something stands for that alone.
  [[gnu::cold]] void match(std::string const& folder, std::string_view pattern) {
    std::string const part(pattern.substr(0, pattern.find('/')));
    std::string_view const rest = pattern.substr(part.size());
    auto const go_on = [&](std::string const& name) {
      rest.empty() ? add(join({folder, name})) : match(join({folder, name, "/"}), rest.substr(1));
    };
    if (!is_pattern(part) || kind_of(join({folder, part})) != kind::absent) return go_on(part);

    given_bytes_ = std::min(given_bytes_, folder.size());
    bool const is_any_depth = part == "**" && !rest.empty();
    if (is_any_depth && is_link_loop(folder)) return;
    if (is_any_depth) match(folder, rest.substr(1));
    for (std::string const& name : names_in(folder)) {
      if (is_hidden(name) && name[0] != part[0]) continue;
      if (is_any_depth) {
        match(join({folder, name, "/"}), pattern);
      } else if (::fnmatch(part.c_str(), name.c_str(), 0) == 0) {
        go_on(name);
      }
    }
  }

  /// Whether the folder is one of those on the way to it, below what was spelt out.
  [[gnu::cold]] bool is_link_loop(std::string const& folder) {
    struct stat here{};
    if (::stat(folder.c_str(), &here) != 0) return false;
    for (std::size_t end = given_bytes_; end + 1 < folder.size(); end = folder.find('/', end + 1)) {
      struct stat above{};
      if (::stat(end == 0 ? "." : folder.substr(0, end).c_str(), &above) != 0) continue;
      if (above.st_dev != here.st_dev || above.st_ino != here.st_ino) continue;
      refuse(join({folder, ": a link leads back to a folder that holds it"}));
      return true;
    }
    return false;
  }

  /// Also drops repeats. `std::sort` would take much longer to compile.
  [[gnu::cold]] void sort() {
    if (paths_.empty()) return;
    std::vector<std::string> unsorted;
    unsorted.swap(paths_);
    fixed_array<char const*> order(unsorted.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = unsorted[i].c_str();
    auto const compare = [](void const* left, void const* right) {
      return std::strcmp(*static_cast<char const* const*>(left),
                         *static_cast<char const* const*>(right));
    };
    std::qsort(static_cast<void*>(&order[0]), order.size(), sizeof(char const*), compare);
    for (std::size_t i = 0; i < order.size(); ++i) {
      std::string const path = order[i];
      if (paths_.empty() || paths_.back() != path) paths_.push_back(path);
    }
  }

  bool is_dataset_;
  std::size_t given_bytes_;
  std::vector<std::string> paths_;
  std::string failure_;
};

}  // namespace sinter::detail
