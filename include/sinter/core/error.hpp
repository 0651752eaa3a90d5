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

/// A value, or the reason that there is none. `Reason` converts to `std::string`.
template <class T, class Reason = std::string>
class [[nodiscard]] result {
 public:
  explicit result(T value) : value_(std::move(value)) {}
  result(std::nullopt_t /*no value*/, Reason reason) : reason_(std::move(reason)) {}

  [[nodiscard]] bool has_value() const { return value_.has_value(); }
  explicit operator bool() const { return has_value(); }
  [[nodiscard]] Reason const& error() const { return reason_; }

  /// The value; fails with the reason if there is none.
  [[gnu::always_inline]] T const& operator*() const& {
    if (!value_) fail_with(reason_);
    return *value_;
  }
  [[gnu::always_inline]] T operator*() && {
    if (!value_) fail_with(reason_);
    return std::move(*value_);
  }
  T const* operator->() const { return &**this; }

 private:
  /// By value, so that the result's address is not taken and it can live in registers.
  [[noreturn, gnu::cold, gnu::noinline]] static void fail_with(Reason reason) {
    fail({std::string(std::move(reason))});
  }

  std::optional<T> value_;
  Reason reason_{};
};

}  // namespace sinter
