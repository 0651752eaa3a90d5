#pragma once

#include <sinter/stream/core/op.hpp>

#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace sinter::stream {

/// Counts the failures that `ignore_errors` skips, over all passes. Copies share the count, and any
/// thread may read it.
class error_log {
 public:
  [[nodiscard]] std::uint64_t count() const {
    std::scoped_lock const lock(shared_->mutex);
    return shared_->count;
  }
  /// Empty if there has been none.
  [[nodiscard]] std::string first_message() const {
    std::scoped_lock const lock(shared_->mutex);
    return shared_->first_message;
  }
  void record(std::exception const& failure) const { shared_->record(failure); }

  /// For the stages before `ignore_errors`.
  [[nodiscard]] detail::failure_log* shared() const { return shared_.get(); }

 private:
  struct entries final : detail::failure_log {
    void record(std::exception const& failure) override {
      std::scoped_lock const lock(mutex);
      if (count++ == 0) first_message = failure.what();
    }
    [[nodiscard]] bool wants_message() const override {
      std::scoped_lock const lock(mutex);
      return count == 0;
    }

    mutable std::mutex mutex;
    std::uint64_t count = 0;
    std::string first_message;
  };

  std::shared_ptr<entries> shared_ = std::make_shared<entries>();
};

namespace detail {

template <class Input, class Log>
struct ignore_errors_stage {
  using element = yielded<Input>;
  static constexpr properties adds = places_by_value;

  Input input;
  error_log log;

  struct cursor {
    /// First, since the input's workers may use it until they are joined.
    error_log log;
    cursor_of<Input> input;

    std::optional<element> next() {
      for (;;) {
        try {
          return input.next();
        } catch (...) {
          log.record(skippable_failure());
        }
      }
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      bool in_sink = false;  // whose failures belong to later stages
      try {
        return push_from(input, most, [&](element&& each) {
          in_sink = true;
          sink(std::move(each));
          in_sink = false;
        });
      } catch (...) {
        if (in_sink) throw;
        log.record(skippable_failure());
        return true;
      }
    }

    void transfer(archive& saved) { saved(input); }
  };

  cursor open(context from) const {
    failure_policy const skipping{log.shared(), !from.is_version_1};
    return {log, input.open(from.wanting(unbounded).failing_to(skipping))};
  }
  cardinality size() const { return unknown; }
};

}  // namespace detail

namespace ops {
struct ignore_errors : detail::stage_op<"ignore_errors", 1, "log">,
                       detail::binds<detail::ignore_errors_stage> {};
}  // namespace ops

/// Goes on past elements that throw a `std::exception`, and counts them in `log`. Running out of
/// memory or threads is not the fault of an element, and still ends the iteration.
inline auto ignore_errors(error_log log) {
  return detail::adapt<ops::ignore_errors>(std::move(log));
}

}  // namespace sinter::stream
