#pragma once

#include <sinter/stream/core/cursor.hpp>
#include <sinter/stream/core/schedule.hpp>
#include <sinter/stream/core/step.hpp>

#include <algorithm>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace sinter::stream::detail {

inline constexpr std::uint64_t most_threads = 1024;
inline constexpr std::uint64_t most_read_ahead = std::uint64_t{1} << 24U;

/// Results by index, in a ring of equal blocks. `Cell` is `optional<T>`, or `T` itself if whole
/// blocks are to be handed on as batches.
template <class T, class Cell>
class result_ring {
 public:
  explicit result_ring(std::size_t block_size) : block_size_(block_size) {}

  /// Makes room for at least `window` results, and returns for how many.
  std::size_t reserve(std::size_t window) {
    while (blocks_.size() * block_size_ < window) blocks_.emplace_back(block_size_);
    return blocks_.size() * block_size_;
  }

  Cell& operator[](std::uint64_t index) { return block_of(index)[index % block_size_]; }

  void put(std::uint64_t index, T&& result) {
    if constexpr (std::is_same_v<Cell, T>) {
      (*this)[index] = std::move(result);
    } else {
      (*this)[index].emplace(std::move(result));
    }
  }

  std::optional<T> take(std::uint64_t index) {
    if constexpr (std::is_same_v<Cell, T>) {
      return some(std::move((*this)[index]));
    } else {
      return std::exchange((*this)[index], std::nullopt);
    }
  }

  std::vector<Cell> take_block(std::uint64_t index) {
    return std::exchange(block_of(index), std::vector<Cell>(block_size_));
  }

 private:
  std::vector<Cell>& block_of(std::uint64_t index) {
    return blocks_[index / block_size_ % blocks_.size()];
  }

  std::size_t block_size_;
  std::vector<std::vector<Cell>> blocks_;
};

struct read_ahead_size {
  std::size_t threads;
  std::size_t window;
  std::size_t block;
};

/// The cursor of every threaded stage. Workers take turns to pull the input, apply the step side by
/// side, and stay within a window of the consumer. They start at the first pull.
template <class Input, class Step, bool InBatches = false>
class read_ahead {
 public:
  using element = step_result<Step, yielded<Input>>;

  read_ahead(Input const& input, Step const& step, context from, read_ahead_size size)
      : shared_(std::make_unique<shared>(input, step, from, size)) {}

  std::optional<element> next() {
    schedule& order = shared_->order;
    if (!order.await(1)) {
      for_each_link(shared_->step, finishing{});
      return std::nullopt;
    }
    at_exit const make_room([&] { order.release(1); });
    if (std::exception_ptr& failure = order.failure_of(order.head())) {
      std::rethrow_exception(std::exchange(failure, nullptr));
    }
    return shared_->results.take(order.head());
  }

  /// The next `size` elements as the workers left them, if they are one whole block and none
  /// failed. Otherwise they stay for `next`.
  std::optional<std::vector<element>> next_block(std::size_t size)
    requires InBatches
  {
    schedule& order = shared_->order;
    std::uint64_t const head = order.head();
    if (size != shared_->block || head % size != 0 || !order.await(size)) return std::nullopt;
    for (std::size_t i = 0; i < size; ++i) {
      if (order.failure_of(head + i)) return std::nullopt;
    }
    std::vector<element> block = shared_->results.take_block(head);
    order.release(size);
    return block;
  }

  void transfer(archive& saved) {
    schedule& order = shared_->order;
    at_exit const wake_workers([&] { order.go_on(); });
    std::size_t const waiting = saved.transfer_size(order.pause());
    std::uint64_t const head = saved.exchange(order.head());
    // The position may come from a run with more threads, and so a wider window.
    if (saved.loading()) order.restore(head, waiting, shared_->results.reserve(waiting));
    for (std::uint64_t index = head; index != head + waiting; ++index) {
      if (!order.transfer_failure(saved, index)) saved(shared_->results[index]);
    }
    saved(shared_->input);
    for_each_link(shared_->step, expecting_same{saved});
  }

 private:
  /// On the heap, so that the cursor can move while the workers run.
  struct shared {
    shared(Input const& source, Step each, context from, read_ahead_size size)
        : block(size.block),
          results(size.block),
          order(from, size.threads, results.reserve(size.window), &run_worker, this),
          input(source.open(from.stopped_by(order.stop()))),
          step(detail::opened(std::move(each), from)) {}
    shared(shared const&) = delete;
    shared& operator=(shared const&) = delete;
    ~shared() { order.stop_and_join(); }

    static void run_worker(void* self) {
      while (static_cast<shared*>(self)->work_on_one()) {
      }
    }

    bool work_on_one() {
      std::unique_lock turn = order.take_turn();
      std::optional<std::uint64_t> const index = order.claim();
      if (!index) return false;
      std::exception_ptr failure;
      try {
        auto from = input.next();
        if (!from) {
          order.end();
          return false;
        }
        turn.unlock();
        step(std::move(*from),
             [&, at = *index](element&& result) { results.put(at, std::move(result)); });
      } catch (...) {
        failure = std::current_exception();
      }
      order.finish(*index, std::move(failure));
      return true;
    }

    std::size_t block;
    result_ring<element, std::conditional_t<InBatches, element, std::optional<element>>> results;
    schedule order;
    cursor_of<Input> input;
    Step step;
  };

  std::unique_ptr<shared> shared_;
};

}  // namespace sinter::stream::detail
