#pragma once

#include <sinter/stream/core/op.hpp>

#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <new>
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
  void record(std::exception const& failure) const {
    std::scoped_lock const lock(shared_->mutex);
    if (shared_->count++ == 0) shared_->first_message = failure.what();
  }

 private:
  struct entries {
    std::mutex mutex;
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
    cursor_of<Input> input;
    error_log log;

    std::optional<element> next() {
      for (;;) {
        try {
          return input.next();
        } catch (...) {
          skip_failure();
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
        skip_failure();
        return true;
      }
    }

    /// Logs the exception being handled, or throws it on if no element caused it.
    void skip_failure() {
      try {
        throw;
      } catch (fatal_error const&) {
        throw;
      } catch (stopped const&) {
        throw;
      } catch (std::bad_alloc const&) {
        throw;
      } catch (std::exception const& failure) {
        log.record(failure);
      }
    }
    void transfer(archive& saved) { saved(input); }
  };

  cursor open(context from) const { return {input.open(from.wanting(unbounded)), log}; }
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
