#pragma once

#include <sinter/io/csv/cutter.hpp>
#include <sinter/io/csv/quoting.hpp>
#include <sinter/io/csv/row_judge.hpp>

#include <sys/stat.h>

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace sinter::detail::csv {

/// A chunk's size must be known when it is claimed, and claims do not overlap. So each thread
/// judges a later chunk before it parses its own, and a claim takes the oldest that has been
/// judged.
template <type_set Types>
class row_screen final : public screen {
 public:
  /// `given.options.skip_bad_rows` is set.
  row_screen(chunk_source& chunks, job const& given)
      : chunks_(chunks), job_(given), log_(*given.options.skip_bad_rows->shared_) {
    std::scoped_lock const lock(log_.mutex);
    if (!log_.has_begun && !log_.path.empty()) begin_file();
    log_.has_begun = true;
  }

  std::size_t cut(text_chunk& chunk) override {
    for (;;) {
      work_ahead(1);
      std::unique_lock lock(mutex_);
      judged_.wait(lock, [this] { return waiting_.front()->is_judged; });
      slot& oldest = *waiting_.front();
      if (oldest.failure) std::rethrow_exception(oldest.failure);
      chunk.bytes_cut = oldest.chunk.bytes_cut;
      if (oldest.rows == 0) return 0;
      record(oldest);
      std::swap(chunk, oldest.chunk);
      unused_.push_back(std::move(waiting_.front()));
      waiting_.erase(waiting_.begin());
      if (oldest.rows != oldest.skipped.size()) return oldest.rows - oldest.skipped.size();
    }
  }

  void work_ahead(std::size_t ahead) override {
    while (has_room(ahead)) {
      std::unique_lock in_order(cut_mutex_);
      if (!has_room(ahead)) return;
      slot& next = add_slot();
      try {
        next.rows = chunks_.cut(next.chunk);
        if (next.rows != 0) {
          in_order.unlock();
          next.skipped = next.judge.judge();
        }
      } catch (...) {
        next.failure = std::current_exception();
      }
      std::scoped_lock const lock(mutex_);
      has_ended_ = has_ended_ || next.failure || next.rows == 0;
      next.is_judged = true;
      judged_.notify_all();
    }
  }

 private:
  struct slot {
    explicit slot(csv_options const& options) : judge(chunk, options) {}

    text_chunk chunk;
    row_judge<Types> judge;
    /// With the bad ones.
    std::size_t rows = 0;
    std::span<skipped_row const> skipped;
    std::exception_ptr failure;
    bool is_judged = false;
  };

  bool has_room(std::size_t ahead) {
    std::scoped_lock const lock(mutex_);
    return !has_ended_ && waiting_.size() < ahead;
  }

  slot& add_slot() {
    std::scoped_lock const lock(mutex_);
    if (unused_.empty()) unused_.push_back(std::make_unique<slot>(job_.options));
    waiting_.push_back(std::move(unused_.back()));
    unused_.pop_back();
    waiting_.back()->is_judged = false;
    return *waiting_.back();
  }

  /// Counts and writes the rows that no other pass has.
  void record(slot const& judged) {
    text_chunk const& chunk = judged.chunk;
    if (std::exchange(file_index_, chunk.file_index) != chunk.file_index) skipped_in_file_ = 0;
    if (judged.skipped.empty()) return;
    std::scoped_lock const lock(log_.mutex);
    std::uint64_t& counted = log_.by_file[job_.files[chunk.file_index]];
    std::string lines;
    for (skipped_row const& row : judged.skipped) {
      if (++skipped_in_file_ <= counted) continue;
      ++counted;
      if (log_.count++ == 0) log_.first_message = chunk.message(row.line, row.column, row.cause);
      if (!log_.output) continue;
      add_field(lines, chunk.file->path, ',');
      lines += std::to_string(row.line) + ',';
      add_field(lines, row.column, ',');
      add_field(lines, row.cause, ',');
      add_field(lines, row.text, '\n');
    }
    if (log_.output) log_.output->write(lines);
  }

  /// People open this file in a spreadsheet, so no field may be a formula.
  static void add_field(std::string& lines, std::string_view text, char then) {
    std::size_t const start = lines.size();
    lines.resize(start + 2 * text.size() + 3);
    char const* const end =
        text.empty() ? &lines[start] : spell_quoted(&lines[start], text, needs_apostrophe(text));
    lines.resize(static_cast<std::size_t>(end - lines.data()));
    lines += then;
  }

  /// The file takes its name at once and then grows, since no pass is known to be the last.
  void begin_file() {
    for (source_file const& file : job_.files) log_.by_file.try_emplace(file);
    auto output = std::make_shared<replacing_file>(log_.path);
    struct stat const* const old = output->old_file();
    for (auto const& [file, count] : log_.by_file) {
      struct stat input{};
      if (old != nullptr && ::stat(file.path().c_str(), &input) == 0 &&
          input.st_dev == old->st_dev && input.st_ino == old->st_ino)
        fail({log_.path, ": the skipped rows cannot be written to a file that is being read"});
    }
    output->write("file,line,column,cause,row\n");
    output->commit();
    log_.output = std::move(output);
  }

  chunk_source& chunks_;
  job const& job_;
  bad_rows::state& log_;
  /// Held while a chunk is cut, so that `waiting_` is in the order of the files.
  std::mutex cut_mutex_;
  std::mutex mutex_;
  std::condition_variable judged_;
  std::vector<std::unique_ptr<slot>> waiting_;
  std::vector<std::unique_ptr<slot>> unused_;
  /// The last slot that waits holds the end or a failure, and stays.
  bool has_ended_ = false;
  std::size_t file_index_ = 0;
  std::uint64_t skipped_in_file_ = 0;
};

template <type_set Types>
std::unique_ptr<screen> make_screen(chunk_source& chunks, job const& given) {
  return make_as<screen, row_screen<Types>>(chunks, given);
}

}  // namespace sinter::detail::csv
