#pragma once

#include <sinter/core/source.hpp>
#include <sinter/runtime/threads.hpp>

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

namespace sinter::detail {

struct chunk {
  std::uint64_t first_row = 0;
  std::size_t rows = 0;
  /// The scan's extent when the chunk was claimed.
  scan_extent extent;
  /// The thread that processes it, and where its result waits to be committed.
  std::size_t worker = 0;
  std::size_t slot = 0;
};

/// Work on the chunks of a scan.
class chunk_job {
 public:
  virtual ~chunk_job() = default;

  /// Runs on many chunks at once.
  virtual void process(chunk const& claimed, chunk_reader& reader) = 0;
  /// Runs for one chunk at a time, in the source's order.
  virtual void commit(chunk const& processed) = 0;
};

/// Feeds a scan to a job on several threads. Results and failures are taken in the source's order,
/// so neither depends on the thread count. A thread that is ahead parks its result in a slot and
/// goes on; the few slots bound the memory.
class chunk_runner {
 public:
  chunk_runner(scan& source, run_options const& options, progress const& position)
      : source_(source),
        options_(options),
        progress_(position),
        workers_(threads_for(options, expected_chunks(source.extent()))),
        slot_count_(workers_ == 1 ? 1 : 2 * workers_),
        slots_(slot_count_) {}

  [[nodiscard]] std::size_t workers() const { return workers_; }
  [[nodiscard]] std::size_t slots() const { return slot_count_; }

  /// Returns the number of rows.
  std::uint64_t run(chunk_job& job) {
    run_tasks(options_, workers_, [&](std::size_t worker) { work(job, worker); });
    return finish();
  }

  /// One thread's part of `run`. It returns when no chunk is left to claim.
  void work(chunk_job& job, std::size_t worker) noexcept {
    std::stop_callback const on_stop(options_.stop, [this] { source_.interrupt(); });
    std::unique_ptr<chunk_reader> reader;
    while (slot* const mine = claim(reader, worker)) {
      try {
        if (!mine->failure) job.process(mine->work, *reader);
      } catch (...) {
        mine->failure = std::current_exception();
        finished_ = true;
      }
      commit_ready(job, *mine);
    }
  }

  /// The rest of `run`, for when every thread's work has returned.
  [[nodiscard]] std::uint64_t finish() const {
    if (failure_) std::rethrow_exception(failure_);
    return next_row_;
  }

 private:
  struct slot {
    chunk work;
    std::exception_ptr failure;
    bool done = false;
  };

  static std::uint64_t expected_chunks(scan_extent const& extent) {
    if (!extent.exact && extent.rows == 0) return std::numeric_limits<std::uint64_t>::max();
    return (extent.rows + chunk_rows - 1) / chunk_rows;
  }

  slot* claim(std::unique_ptr<chunk_reader>& reader, std::size_t worker) {
    std::lock_guard const one_at_a_time(claim_mutex_);
    if (finished_) return nullptr;
    {
      std::unique_lock lock(order_mutex_);
      while (claimed_ - committed_ == slot_count_) slot_freed_.wait(lock);
    }
    slot& mine = slots_[claimed_ % slot_count_];
    try {
      stop_if_asked(options_);
      if (!reader) reader = source_.make_reader();
      std::size_t const rows = reader->claim();
      if (rows == 0) {
        finished_ = true;
        return nullptr;
      }
      mine.work = {next_row_, rows, source_.extent(), worker, claimed_ % slot_count_};
      next_row_ += rows;
    } catch (...) {
      mine.failure = std::current_exception();
      finished_ = true;
    }
    ++claimed_;
    return &mine;
  }

  /// Whoever finishes the oldest chunk commits it, and any that were waiting for it.
  void commit_ready(chunk_job& job, slot& mine) {
    std::unique_lock lock(order_mutex_);
    mine.done = true;
    if (committing_) return;
    committing_ = true;
    while (slots_[committed_ % slot_count_].done) {
      slot& oldest = slots_[committed_ % slot_count_];
      lock.unlock();
      commit(job, oldest);
      lock.lock();
      oldest.done = false;
      ++committed_;
      slot_freed_.notify_one();
    }
    committing_ = false;
  }

  void commit(chunk_job& job, slot const& oldest) {
    if (!failure_) failure_ = oldest.failure;
    if (failure_) return;
    try {
      job.commit(oldest.work);
      report(oldest.work);
    } catch (...) {
      failure_ = std::current_exception();
      finished_ = true;
    }
  }

  void report(chunk const& done) {
    if (!options_.on_progress) return;
    progress_.rows = done.first_row + done.rows;
    progress_.total_rows = done.extent.rows;
    progress_.bytes = done.extent.bytes_read;
    progress_.total_bytes = done.extent.bytes;
    options_.on_progress(progress_);
  }

  scan& source_;
  run_options const& options_;
  progress progress_;
  std::size_t workers_;
  std::size_t slot_count_;
  fixed_array<slot> slots_;
  /// No more chunks are to be claimed.
  std::atomic<bool> finished_ = false;

  std::mutex claim_mutex_;
  std::uint64_t claimed_ = 0;
  std::uint64_t next_row_ = 0;

  std::mutex order_mutex_;
  std::condition_variable slot_freed_;
  std::uint64_t committed_ = 0;
  bool committing_ = false;
  /// The first failure. Only the thread that is committing touches it.
  std::exception_ptr failure_;
};

}  // namespace sinter::detail
