#pragma once

#include <sinter/stream/core/archive.hpp>
#include <sinter/stream/core/cardinality.hpp>
#include <sinter/stream/core/cursor.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace sinter::stream::detail {

/// Lets workers finish elements in any order while one consumer takes them in order. Elements are
/// known here by index only: head <= done <= claimed <= head + window.
class schedule {
 public:
  using task = void (*)(void* owner);

  /// `threads` workers run `work(owner)` from the first wait on.
  schedule(context from, std::size_t threads, std::size_t window, task work, void* owner)
      : stop_{from.stop},
        threads_(threads),
        work_(work),
        owner_(owner),
        outcomes_(window),
        limit_(from.demand) {}

  [[nodiscard]] stop_flag const* stop() const { return &stop_; }
  [[nodiscard]] std::size_t window() const { return outcomes_.size(); }

  /// Must be called before anything that the workers use is destroyed.
  [[gnu::noinline]] void stop_and_join() {
    {
      std::scoped_lock const lock(mutex_);
      stop_.raised = true;
    }
    room_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  // For workers. They take turns from `claim` until they have pulled their input.

  [[nodiscard]] std::unique_lock<std::mutex> take_turn() { return std::unique_lock(turn_); }

  /// The next index, once there is room for it; nothing if the worker is to leave.
  [[gnu::noinline]] std::optional<std::uint64_t> claim() {
    std::unique_lock lock(mutex_);
    auto const over = [&] { return ended_ || stop_.raised; };
    room_.wait(lock, [&] {
      return over() || (!paused_ && claimed_ < std::min(head_ + window(), limit_));
    });
    if (over()) return std::nullopt;
    return claimed_++;
  }

  /// The input had nothing for the index just claimed.
  [[gnu::noinline]] void end() {
    std::scoped_lock const lock(mutex_);
    --claimed_;
    ended_ = true;
    progress_.notify_one();
  }

  [[gnu::noinline]] void finish(std::uint64_t index, std::exception_ptr failure) {
    std::unique_lock lock(mutex_);
    outcome_of(index) = {true, std::move(failure)};
    while (done_ < claimed_ && outcome_of(done_).finished) outcome_of(done_++).finished = false;
    if (!reached(awaited_)) return;
    awaited_ = unbounded;
    lock.unlock();
    progress_.notify_one();
  }

  // For the consumer.

  [[nodiscard]] std::uint64_t head() const { return head_; }

  /// Waits for the next `count` elements. Returns false if the input ended before.
  bool await(std::size_t count) {
    if (seen_done_ < head_ + count) wait_for_workers(head_ + count);
    return seen_done_ >= head_ + count;
  }

  /// Of an element that has been awaited.
  std::exception_ptr& failure_of(std::uint64_t index) { return outcome_of(index).failure; }

  /// Makes room. Workers are woken for several elements at once, as waking them is dear.
  [[gnu::noinline]] void release(std::size_t count) {
    std::unique_lock lock(mutex_);
    head_ += count;
    seen_done_ = done_;
    bool const worth_waking = head_ + window() - claimed_ >= divided_up(window(), 4);
    lock.unlock();
    if (worth_waking) room_.notify_one();
  }

  /// Holds the workers between elements until `go_on`. Returns how many elements are waiting.
  [[gnu::noinline]] std::size_t pause() {
    std::unique_lock lock(mutex_);
    paused_ = true;
    awaited_ = claimed_;
    progress_.wait(lock, [&] { return done_ == claimed_; });
    return done_ - head_;
  }
  [[gnu::noinline]] void go_on() {
    std::scoped_lock const lock(mutex_);
    paused_ = false;
    room_.notify_one();
  }

  /// Before the first wait: takes `waiting` elements from `head` on as done.
  void restore(std::uint64_t head, std::size_t waiting, std::size_t window) {
    outcomes_.resize(window);
    head_ = head;
    seen_done_ = done_ = claimed_ = head + waiting;
  }

  /// Returns whether the element failed. A failure comes back as an `error` with its message.
  [[gnu::noinline]] bool transfer_failure(archive& saved, std::uint64_t index) {
    std::exception_ptr& failure = failure_of(index);
    if (!saved.exchange(failure != nullptr)) return false;
    std::string const message = saved.exchange(failure ? message_of(failure) : "");
    bool const knows_kind = saved.version() >= 2;
    bool const is_fatal = knows_kind && saved.exchange(is_a<fatal_error>(failure));
    bool const is_uncounted = knows_kind && saved.exchange(is_a<uncounted_failure>(failure));
    if (!saved.loading()) return true;
    if (is_fatal) {
      failure = std::make_exception_ptr(fatal_error(message));
    } else if (is_uncounted) {
      failure = std::make_exception_ptr(uncounted_failure(message));
    } else {
      failure = std::make_exception_ptr(error(message));
    }
    return true;
  }

 private:
  struct outcome {
    bool finished = false;
    std::exception_ptr failure;
  };

  /// How long a starved consumer waits for a run of elements before it settles for what it needs.
  static constexpr std::chrono::microseconds patience{500};

  outcome& outcome_of(std::uint64_t index) { return outcomes_[index % window()]; }

  [[nodiscard]] bool reached(std::uint64_t index) const {
    return done_ >= index || (ended_ && done_ == claimed_);
  }

  void start_workers() {
    try {
      while (workers_.size() < threads_) workers_.emplace_back(work_, owner_);
    } catch (std::system_error const& refusal) {
      throw fatal_error(join({"cannot start a thread: ", refusal.what()}));
    }
  }

  [[gnu::noinline]] void wait_for_workers(std::uint64_t needed) {
    start_workers();
    std::unique_lock lock(mutex_);
    if (!reached(needed)) {
      limit_ = std::max(limit_, needed);
      room_.notify_one();
      // Being woken for every element would take a core from the workers.
      std::uint64_t const run = std::min(head_ + window() / 2, limit_);
      if (run > needed) {
        awaited_ = run;
        progress_.wait_for(lock, patience, [&] { return reached(run); });
      }
      awaited_ = needed;
      progress_.wait(lock, [&] { return reached(needed); });
      awaited_ = unbounded;
    }
    seen_done_ = done_;
  }

  template <class Kind>
  static bool is_a(std::exception_ptr const& failure) {
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (Kind const&) {
      return true;
    } catch (...) {  // NOLINT(bugprone-empty-catch): it is of another kind
    }
    return false;
  }

  static std::string message_of(std::exception_ptr const& failure) {
    try {
      std::rethrow_exception(failure);
    } catch (std::exception const& caught) {
      return caught.what();
    } catch (...) {
      return "an element failed with an exception of unknown type";
    }
  }

  stop_flag stop_;
  std::size_t threads_;
  task work_;
  void* owner_;
  std::vector<std::thread> workers_;
  /// The consumer's own copy of `done_`, which saves it a lock.
  std::uint64_t seen_done_ = 0;

  std::mutex turn_;
  std::mutex mutex_;  // guards all below; only the consumer writes `head_`
  std::condition_variable room_;
  std::condition_variable progress_;
  std::vector<outcome> outcomes_;
  std::uint64_t head_ = 0;
  std::uint64_t done_ = 0;
  std::uint64_t claimed_ = 0;
  std::uint64_t limit_;
  std::uint64_t awaited_ = unbounded;
  bool paused_ = false;
  bool ended_ = false;
};

}  // namespace sinter::stream::detail
