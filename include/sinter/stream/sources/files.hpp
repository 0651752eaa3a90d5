#pragma once

#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/input_file.hpp>
#include <sinter/stream/sources/from_range.hpp>

#include <glob.h>

#include <algorithm>
#include <cerrno>
#include <concepts>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sinter::stream {

/// A string or a `std::filesystem::path`.
template <class T>
concept path_like = std::constructible_from<std::string, T>;

/// One file or several, as an argument: a path, a braced list, or a range such as `list_files`.
class paths {
 public:
  template <path_like Path>
  paths(Path const& path) : paths({std::string(path)}) {}
  paths(std::initializer_list<std::string> all) : all_(std::vector<std::string>(all)) {}
  template <std::ranges::input_range Range>
    requires(!path_like<Range>) && path_like<std::ranges::range_reference_t<Range>>
  paths(Range&& all) : all_(gathered(std::forward<Range>(all))) {}

  [[nodiscard]] std::vector<std::string> const& list() const { return *all_; }

 private:
  template <class Range>
  static std::vector<std::string> gathered(Range&& all) {
    std::vector<std::string> listed;
    std::ranges::for_each(all, [&](auto const& path) { listed.emplace_back(path); });
    return listed;
  }

  detail::held<std::vector<std::string>> all_;
};

namespace detail {

/// The records of some files, in order. A `Format` has `start(file)`, which deals with the head of
/// a file, `read(file, number, record)`, which adds to an empty string or is false at the end, and
/// `transfer`. A `File` has the `path`, `size`, `offset` and `seek` of an `input_file`.
template <class Format, class File = input_file>
struct file_source {
  using element = std::string;

  paths files;
  Format format;

  class cursor {
   public:
    cursor(file_source source, stop_flag const* stop) : source_(std::move(source)), stop_(stop) {}

    std::optional<std::string> next() { return next_into_fresh<std::string>(*this); }

    /// After a failure the rest of that file cannot be trusted, so the next pull goes to the next.
    bool next_into(std::string& record) {
      throw_if_stopped(stop_);
      clear_for_reuse(record);
      while (file_ || opened_ < source_.files.list().size()) {
        try {
          if (!file_) open_next();
          if (source_.format.read(*file_, ++records_, record)) return true;
        } catch (...) {
          file_.reset();
          throw;
        }
        file_.reset();
      }
      return false;
    }

    void transfer(archive& saved) {
      std::vector<std::string> const& all = source_.files.list();
      saved.expect(all.size(), "number of files");
      saved(source_.format, opened_, records_);
      if (!saved.exchange(file_ != nullptr)) return;
      archive::require_fit(opened_ - 1 < all.size());
      if (saved.loading()) file_ = std::make_unique<File>(all[opened_ - 1]);
      saved.expect(file_->size(), join({"size of ", file_->path()}));
      std::uint64_t const offset = saved.exchange(file_->offset());
      if (saved.loading()) file_->seek(offset);
    }

   private:
    void open_next() {
      records_ = 0;
      file_ = std::make_unique<File>(source_.files.list()[opened_++]);
      source_.format.start(*file_);
    }

    file_source source_;
    stop_flag const* stop_;
    std::unique_ptr<File> file_;
    std::uint64_t opened_ = 0;
    std::uint64_t records_ = 0;
  };

  [[nodiscard]] cursor open(context from) const { return {*this, from.stop}; }
  [[nodiscard]] cardinality size() const { return unknown; }
};

inline std::vector<std::string> matching_files(paths const& patterns) {
  std::vector<std::string> matches;
  for (std::string const& pattern : patterns.list()) {
    glob_t found{};
    at_exit const release([&] { ::globfree(&found); });
    // A folder that cannot be read must not pass for an empty one.
    auto const is_fatal = [](char const* /*path*/, int cause) -> int {
      return cause != ENOENT && cause != ENOTDIR;
    };
    int const status = ::glob(pattern.c_str(), GLOB_MARK | GLOB_NOSORT, is_fatal, &found);
    if (status != 0 && status != GLOB_NOMATCH) {
      fail({"list_files: cannot read a folder on the way to ", pattern});
    }
    std::size_t const before = matches.size();
    for (std::size_t i = 0; i < found.gl_pathc; ++i) {
      std::string_view const path = found.gl_pathv[i];
      if (!path.ends_with('/')) matches.emplace_back(path);
    }
    if (matches.size() == before) fail({"list_files: no file matches ", pattern});
  }
  std::sort(matches.begin(), matches.end());
  matches.erase(std::unique(matches.begin(), matches.end()), matches.end());
  return matches;
}

}  // namespace detail

namespace ops {
struct list_files : detail::source_op<"list_files", "paths"> {};
}  // namespace ops

/// The files that match shell patterns now, each once, sorted by their bytes. Every pattern must
/// match a file.
template <class = void>
auto list_files(paths const& patterns) {
  return detail::make_source<ops::list_files>(
      detail::source_of_range(detail::matching_files(patterns)));
}

}  // namespace sinter::stream
