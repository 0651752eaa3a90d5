#pragma once

#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/input_file.hpp>
#include <sinter/stream/sources/from_range.hpp>

#include <algorithm>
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

/// Files, folders or patterns, as an argument: a path, a braced list, or a range of paths.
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

/// Fails at once if a target is about to replace one of the files, even one that is never reached.
inline void refuse_targets(std::vector<source_file> const& files) {
  if (!sinter::detail::written_file::any()) return;
  for (source_file const& file : files) {
    if (struct stat status{}; ::stat(file.path().c_str(), &status) == 0)
      sinter::detail::written_file::refuse_as_input(file.path(), status);
  }
}

/// Checks that a position is inside a file of the same size, which is not a pipe.
inline void expect_size(archive& saved, source_file const& file) {
  struct stat status{};
  bool const is_there = ::stat(file.path().c_str(), &status) == 0;
  if (!is_there) fail({sinter::detail::system_failure(file.path(), "cannot open")});
  if (saved.loading() && !S_ISREG(status.st_mode))
    fail({"cannot resume: ", file.path(), " is not a regular file"});
  saved.expect(static_cast<std::uint64_t>(status.st_size), join({"size of ", file.path()}));
}

/// The records of some files, in order. A `Format` has `transfer`, and a class `reader` for one
/// file:
/// - it is made from the format, a `source_file` and a stop flag;
/// - `start()` deals with the head of the file, or else `skip_to(offset)` goes to a saved
/// `offset()`;
/// - `read(number, record)` adds to an empty string, or is false at the end;
/// - `check(number, record)` refuses a record without harm to those that follow.
template <class Format>
struct file_source {
  using element = std::string;
  using reader = typename Format::reader;

  file_source(paths const& given, Format how)
      : files(sinter::detail::find_files(given.list())), format(std::move(how)) {}

  held<std::vector<source_file>> files;
  Format format;

  class cursor {
   public:
    cursor(file_source source, stop_flag const* stop) : source_(std::move(source)), stop_(stop) {
      refuse_targets(files());
    }

    std::optional<std::string> next() { return next_into_fresh<std::string>(*this); }

    bool next_into(std::string& record) {
      throw_if_stopped(stop_);
      clear_for_reuse(record);
      while (file_ || opened_ < files().size()) {
        if (read(record)) {
          file_->check(records_, record);
          return true;
        }
        file_.reset();
      }
      return false;
    }

    void transfer(archive& saved) {
      saved.expect(files().size(), "number of files");
      saved(source_.format, opened_, records_);
      bool const is_in_file = saved.exchange(file_ != nullptr);
      std::uint64_t offset = file_ ? file_->offset() : 0;
      if (is_in_file) {
        archive::require_fit(opened_ - 1 < files().size());
        expect_size(saved, files()[opened_ - 1]);
        saved(offset);
      }
      if (saved.version() > 1) {
        saved.expect(sinter::detail::content_stamp(files()), "file, or the file has changed since");
      }
      if (!saved.loading() || !is_in_file) return;
      file_ = std::make_unique<reader>(source_.format, files()[opened_ - 1], stop_);
      if (!file_->skip_to(offset))
        fail({"cannot resume: ", files()[opened_ - 1].path(), " ends before the position"});
    }

   private:
    [[nodiscard]] std::vector<source_file> const& files() const { return *source_.files; }

    /// After a failure the rest of that file cannot be trusted, so the next pull goes to the next.
    bool read(std::string& record) {
      try {
        if (!file_) open_next();
        return file_->read(++records_, record);
      } catch (stopped const&) {
        throw;
      } catch (error const& failure) {
        file_.reset();
        throw uncounted_failure(failure.what());
      } catch (...) {
        file_.reset();
        throw;
      }
    }

    void open_next() {
      records_ = 0;
      file_ = std::make_unique<reader>(source_.format, files()[opened_++], stop_);
      file_->start();
    }

    file_source source_;
    stop_flag const* stop_;
    std::unique_ptr<reader> file_;
    std::uint64_t opened_ = 0;
    std::uint64_t records_ = 0;
  };

  [[nodiscard]] cursor open(context from) const { return {*this, from.stop}; }
  [[nodiscard]] cardinality size() const { return unknown; }
  [[nodiscard]] std::uint64_t source_id() const { return id_of(&*files); }
};

inline std::vector<std::string> matching_files(paths const& patterns) {
  using sinter::detail::file_finder;
  std::vector<std::string> matches;
  for (std::string const& pattern : patterns.list()) {
    file_finder const found(pattern, file_finder::rule::shell);
    if (!found.failure().empty()) fail({"list_files: ", found.failure()});
    matches.insert(matches.end(), found.paths().begin(), found.paths().end());
  }
  if (patterns.list().size() == 1) return matches;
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
