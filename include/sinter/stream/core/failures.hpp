#pragma once

#include <sinter/core/error.hpp>

#include <exception>
#include <new>

// The kinds of failure in a stream, and what a stage knows about the fate of its own.

namespace sinter::stream::detail {

/// A failure that no element caused, and that must not be skipped.
class fatal_error : public error {
 public:
  using error::error;
};

/// A failure that does not stand for exactly one element, as when the rest of a file is lost.
class uncounted_failure : public error {
 public:
  using error::error;
};

/// The exception that is being handled, if an element caused it. Any other is thrown on.
[[gnu::noinline]] inline std::exception const& skippable_failure() {
  try {
    throw;
  } catch (fatal_error const&) {
    throw;
  } catch (stopped const&) {
    throw;
  } catch (std::bad_alloc const&) {
    throw;
  } catch (std::exception const& failure) {
    return failure;  // the caller's handler keeps it alive
  }
}

/// Where skipped failures are counted. Any thread may call it.
class failure_log {
 public:
  virtual void record(std::exception const& failure) = 0;
  /// Only the first message is kept, so later ones are not worth any work.
  [[nodiscard]] virtual bool wants_message() const = 0;

 protected:
  ~failure_log() = default;
};

/// What will become of a stage's failures.
struct failure_policy {
  /// That of the next `ignore_errors`. Without one, a failure ends the iteration.
  failure_log* log = nullptr;
  /// A stage may log the bad rows of a batch itself, and yield the others.
  bool may_drop_rows = false;

  /// A `zip` comes first, and must know whether each failure takes the place of an element.
  [[nodiscard]] bool is_zipped() const { return log != nullptr && !may_drop_rows; }
};

[[noreturn, gnu::cold]] inline void rethrow_as_uncounted(bool is_zipped) {
  if (!is_zipped) throw;
  throw uncounted_failure(skippable_failure().what());
}

/// For a stage, such as `batch`, whose elements are not those of its input. Calls `pull`.
template <class Pull>
[[gnu::always_inline]] inline auto regrouping(bool is_zipped, Pull pull) {
  try {
    return pull();
  } catch (...) {
    rethrow_as_uncounted(is_zipped);
  }
}

}  // namespace sinter::stream::detail
