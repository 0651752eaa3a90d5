#pragma once

#include <sinter/core/source.hpp>
#include <sinter/runtime/spinning.hpp>
#include <sinter/runtime/threads.hpp>

#include <chrono>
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
  /// How many chunks come before it.
  std::uint64_t number = 0;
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
  /// With `may_bundle`, a thread whose chunks prove cheap claims several at once, each with a
  /// reader and a slot of its own. Passing the locks between cores would take as long as the work.
  chunk_runner(scan& source, run_options const& options, progress const& position,
               bool may_bundle = false)
      : source_(source),
        options_(options),
        progress_(position),
        workers_(threads_for(options, expected_chunks(source.extent()))),
        largest_bundle_(may_bundle && workers_ > 1 ? bundle::capacity : 1),
        slot_count_(workers_ == 1 ? 1 : 2 * workers_ * largest_bundle_),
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
    bundle mine;
    while (claim(mine, worker)) {
      if (largest_bundle_ == 1) {
        process(job, mine);
      } else {
        process_and_resize(job, mine);
      }
      commit_ready(job, mine);
    }
  }

  /// Lets `process` hand on a part of its result at once: this waits until every earlier chunk is
  /// committed, and throws if one failed. Not for a runner that may bundle.
  void await_turn(chunk const& claimed) {
    std::unique_lock lock(order_mutex_);
    while (committed_ != claimed.number) slot_freed_.wait(lock);
    if (failure_) throw stopped();  // the earlier failure is the one that is reported
    stop_if_asked(options_);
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

  /// The neighbouring chunks that one thread has claimed.
  struct bundle {
    static constexpr std::size_t capacity = 16;

    std::unique_ptr<chunk_reader> readers[capacity];
    std::uint64_t first = 0;
    std::size_t size = 0;
    std::size_t wanted = 1;
  };

  slot& slot_of(std::uint64_t chunk) { return slots_[chunk % slot_count_]; }

  static std::uint64_t expected_chunks(scan_extent const& extent) {
    if (!extent.exact && extent.rows == 0) return std::numeric_limits<std::uint64_t>::max();
    return (extent.rows + chunk_rows - 1) / chunk_rows;
  }

  /// False if there was no chunk left.
  bool claim(bundle& mine, std::size_t worker) {
    std::unique_lock one_at_a_time(claim_mutex_, std::defer_lock);
    acquire(one_at_a_time);
    std::size_t const open_slots = slot_count_ / largest_bundle_ * mine.wanted;
    auto const has_slot = [&] { return claimed_ - committed_ < open_slots; };
    if (!finished_ && !succeeds_soon(has_slot)) {
      std::unique_lock lock(order_mutex_);
      while (!has_slot()) slot_freed_.wait(lock);
    }
    mine.first = claimed_;
    for (mine.size = 0; mine.size < mine.wanted && has_slot() && !finished_; ++mine.size) {
      if (!claim_one(mine.readers[mine.size], worker)) break;
    }
    return mine.size != 0;
  }

  /// A failure takes a slot too.
  bool claim_one(std::unique_ptr<chunk_reader>& reader, std::size_t worker) {
    slot& next = slot_of(claimed_);
    try {
      stop_if_asked(options_);
      if (!reader) reader = source_.make_reader();
      std::size_t const rows = reader->claim();
      if (rows == 0) {
        finished_ = true;
        return false;
      }
      next.work = {next_row_, rows, source_.extent(), worker, claimed_ % slot_count_, claimed_};
      next_row_ += rows;
    } catch (...) {
      next.failure = std::current_exception();
      finished_ = true;
    }
    ++claimed_;
    return true;
  }

  void process(chunk_job& job, bundle const& mine) {
    for (std::size_t i = 0; i < mine.size; ++i) {
      slot& next = slot_of(mine.first + i);
      try {
        if (i != 0) stop_if_asked(options_);  // the chunks may have turned slow
        if (!next.failure) job.process(next.work, *mine.readers[i]);
      } catch (...) {
        next.failure = std::current_exception();
        finished_ = true;
        return;
      }
    }
  }

  void process_and_resize(chunk_job& job, bundle& mine) {
    constexpr std::chrono::nanoseconds worth_a_claim(60'000);
    auto const start = std::chrono::steady_clock::now();
    process(job, mine);
    auto const taken = static_cast<std::size_t>((std::chrono::steady_clock::now() - start).count());
    std::size_t const fitting = worth_a_claim.count() * mine.size / (taken + 1);
    mine.wanted = std::clamp<std::size_t>(fitting, 1, largest_bundle_);
  }

  /// Whoever finishes the oldest chunk commits it, and any that were waiting for it.
  void commit_ready(chunk_job& job, bundle const& mine) {
    std::unique_lock lock(order_mutex_, std::defer_lock);
    acquire(lock);
    for (std::size_t i = 0; i < mine.size; ++i) slot_of(mine.first + i).done = true;
    if (committing_) return;
    committing_ = true;
    while (slot_of(committed_).done) {
      std::uint64_t const first = committed_;
      std::uint64_t end = first;
      while (end < first + largest_bundle_ && std::exchange(slot_of(end).done, false)) ++end;
      lock.unlock();
      for (std::uint64_t each = first; each < end; ++each) commit(job, slot_of(each));
      acquire(lock);
      committed_ = end;
      slot_freed_.notify_all();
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
  std::size_t largest_bundle_;
  std::size_t slot_count_;
  fixed_array<slot> slots_;
  /// No more chunks are to be claimed.
  std::atomic<bool> finished_ = false;

  std::mutex claim_mutex_;
  std::uint64_t claimed_ = 0;
  std::uint64_t next_row_ = 0;

  std::mutex order_mutex_;
  std::condition_variable slot_freed_;
  std::atomic<std::uint64_t> committed_ = 0;
  bool committing_ = false;
  /// The first failure. Only the thread that is committing touches it.
  std::exception_ptr failure_;
};

}  // namespace sinter::detail
