#pragma once

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace sinter {

/// The base of every run-time failure.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// For a combiner's `extract` to throw. `fit` puts the statistic and its column before the message.
class undefined_statistic : public error {
 public:
  using error::error;
};

/// The run's stop token was triggered.
class stopped : public error {
 public:
  stopped() : error("stopped on request") {}
};

/// Joins the parts of a message. One out-of-line call compiles much faster than a chain of `+`.
[[gnu::noinline]] inline std::string join(std::initializer_list<std::string_view> parts) {
  std::string joined;
  for (auto const part : parts) joined += part;
  return joined;
}

/// Throws `Error`. A program built without exceptions prints the message and aborts instead; the
/// `try_` functions never come here.
template <class Error = error>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::initializer_list<std::string_view> parts) {
#if defined(__cpp_exceptions)
  throw Error(join(parts));
#else
  static_cast<void>(std::fprintf(stderr, "sinter: %s\n", join(parts).c_str()));
  std::abort();
#endif
}

/// A value, or the reason that there is none. `Reason` converts to `std::string`. It is used as a
/// `std::optional` is, but every way to the value is checked.
template <class T, class Reason = std::string>
class [[nodiscard]] result {
 public:
  using value_type = T;

  explicit result(T value) : value_(std::move(value)) {}
  [[gnu::always_inline]] result(std::nullopt_t /*no value*/, Reason reason)
      : reason_(std::move(reason)) {}

  // Inlined even on cold paths, where a call would take the object's address.
  [[gnu::always_inline]] result(result const&) = default;
  [[gnu::always_inline]] result(result&&) = default;
  [[gnu::always_inline]] result& operator=(result const&) = default;
  [[gnu::always_inline]] result& operator=(result&&) = default;
  [[gnu::always_inline]] ~result() = default;

  [[nodiscard]] bool has_value() const { return value_.has_value(); }
  explicit operator bool() const { return has_value(); }
  [[nodiscard]] Reason const& error() const { return reason_; }

  /// These fail with the reason if there is no value. A temporary gives its value away, so that a
  /// reference to that does not dangle.
  [[nodiscard, gnu::always_inline]] T& value() & { return value_of(*this); }
  [[nodiscard, gnu::always_inline]] T const& value() const& { return value_of(*this); }
  [[nodiscard, gnu::always_inline]] T value() && { return std::move(value_of(*this)); }
  [[gnu::always_inline]] T& operator*() & { return value_of(*this); }
  [[gnu::always_inline]] T const& operator*() const& { return value_of(*this); }
  [[gnu::always_inline]] T operator*() && { return std::move(value_of(*this)); }
  [[gnu::always_inline]] T* operator->() { return &value_of(*this); }
  [[gnu::always_inline]] T const* operator->() const { return &value_of(*this); }

  template <class Other = T>
  [[nodiscard]] T value_or(Other&& other) const& {
    return value_.value_or(std::forward<Other>(other));
  }
  template <class Other = T>
  [[nodiscard]] T value_or(Other&& other) && {
    return std::move(value_).value_or(std::forward<Other>(other));
  }

 private:
  template <class Self>
  [[gnu::always_inline]] static auto& value_of(Self& self) {
    if (!self.value_) fail_with(self.reason_);
    return *self.value_;
  }

  /// By value, so that the result's address is not taken and it can live in registers.
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  [[noreturn, gnu::cold, gnu::noinline]] static void fail_with(Reason reason) {
    if constexpr (requires { reason.raise(); }) {
      reason.raise();
    } else {
      fail({std::string(std::move(reason))});
    }
  }

  std::optional<T> value_;
  Reason reason_{};
};

}  // namespace sinter
