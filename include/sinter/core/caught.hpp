#pragma once

#include <exception>
#include <string_view>

// How the `try_` functions turn what a user's code throws into a returned failure.

namespace sinter::detail {

/// An exception, or none. The members of a bare `std::exception_ptr` take its address, which would
/// keep the whole result of serving a row out of registers; those of this class do not.
class caught_exception {
 public:
  caught_exception() = default;
  [[gnu::always_inline]] caught_exception(caught_exception const& other)
      : held_(other ? copy_of(*other.held_) : nullptr) {}
  [[gnu::always_inline]] caught_exception(caught_exception&& other) noexcept : held_(other.held_) {
    other.held_ = nullptr;
  }
  [[gnu::always_inline]] caught_exception& operator=(caught_exception other) noexcept {
    std::exception_ptr const* const old = held_;
    held_ = other.held_;
    other.held_ = old;
    return *this;
  }
  [[gnu::always_inline]] ~caught_exception() {
    if (held_ != nullptr) [[unlikely]]
      release(held_);
  }

  [[gnu::always_inline]] explicit operator bool() const { return held_ != nullptr; }
  [[noreturn]] void rethrow() const { std::rethrow_exception(*held_); }

  /// Returns `work()`. If that throws, this keeps the exception, and returns `on_throw(message)`.
  /// The message is not empty, and lives as long as this object or a copy.
  template <class Work, class OnThrow>
  [[gnu::always_inline]] auto catch_from(Work work, [[maybe_unused]] OnThrow on_throw) {
#if defined(__cpp_exceptions)
    try {
      return work();
    } catch (...) {
      std::string_view const message = current_message();
      held_ = copy_of(std::current_exception());
      // Lets the compiler keep this path apart from the one on which nothing is thrown.
      if (message.empty()) __builtin_unreachable();
      return on_throw(message);
    }
#else
    return work();
#endif
  }

 private:
  [[gnu::cold, gnu::noinline]] static std::exception_ptr const* copy_of(
      std::exception_ptr const& thrown) {
    return new std::exception_ptr(thrown);
  }
  [[gnu::cold, gnu::noinline]] static void release(std::exception_ptr const* held) noexcept {
    delete held;
  }

#if defined(__cpp_exceptions)
  [[gnu::cold, gnu::noinline]] static std::string_view current_message() {
    if (!std::current_exception()) throw;  // a cancelled thread must go on unwinding
    try {
      throw;
    } catch (std::exception const& thrown) {
      std::string_view const message = thrown.what();
      return message.empty() ? "it threw an exception with no message" : message;
    } catch (...) {
      return "it threw something that is not a std::exception";
    }
  }
#endif

  std::exception_ptr const* held_ = nullptr;
};

}  // namespace sinter::detail
