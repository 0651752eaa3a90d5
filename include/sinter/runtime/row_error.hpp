#pragma once

#include <sinter/core/caught.hpp>
#include <sinter/core/error.hpp>
#include <sinter/runtime/call_tree.hpp>

#include <optional>
#include <string>
#include <utility>

namespace sinter {

/// Why a row could not be served. It takes no allocation until it is turned into text.
class row_error {
 public:
  row_error() = default;
  /// `thrown` is what a user's function threw, if anything. It holds the text of the cause.
  [[gnu::always_inline]] row_error(graph_view const* graph, int node, detail::row_failure failure,
                                   detail::caught_exception thrown = {})
      : graph_(graph), node_(node), failure_(failure), thrown_(std::move(thrown)) {
    failure_.row = no_row;
  }

  // Inlined even on cold paths, where a call would take the object's address.
  [[gnu::always_inline]] row_error(row_error const&) = default;
  [[gnu::always_inline]] row_error(row_error&&) = default;
  [[gnu::always_inline]] row_error& operator=(row_error const&) = default;
  [[gnu::always_inline]] row_error& operator=(row_error&&) = default;
  [[gnu::always_inline]] ~row_error() = default;

  /// The name of the check that failed, or else of the function.
  [[nodiscard]] std::string_view culprit() const {
    bool const is_check = graph_ != nullptr && graph_->kind(node_) == op_kind::check;
    return is_check ? graph_->name(node_) : failure_.function;
  }
  [[nodiscard]] std::string_view cause() const { return failure_.cause; }

  /// Which of the rows given to `stack` failed, from 0. A single row has no number.
  [[nodiscard]] std::optional<std::size_t> row() const {
    return graph_ == nullptr || failure_.row == no_row ? std::nullopt : std::optional(failure_.row);
  }
  void set_row(std::size_t number) { failure_.row = number; }

  explicit operator std::string() const {
    if (graph_ == nullptr) return {};
    std::string const what = detail::describe_failure(*graph_, node_, failure_);
    return failure_.row == no_row ? what : join({"row ", std::to_string(failure_.row), ": ", what});
  }

  /// Throws what a user's function threw, or else a `sinter::error`.
  [[noreturn]] void raise() const {
    if (thrown_) thrown_.rethrow();
    fail({std::string(*this)});
  }

 private:
  static constexpr std::size_t no_row = ~std::size_t{0};

  graph_view const* graph_ = nullptr;
  int node_ = no_node;
  detail::row_failure failure_;
  detail::caught_exception thrown_;
};

namespace detail {

/// By value, so that the caller's own error can stay in registers.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
[[noreturn, gnu::noinline, gnu::cold]] inline void throw_row_error(row_error why) { why.raise(); }

template <class Result>
struct throw_failure {
  [[noreturn, gnu::always_inline]] Result operator()(row_error why) const {
    throw_row_error(std::move(why));
  }
};

template <class Result>
struct return_failure {
  [[gnu::always_inline]] Result operator()(row_error why) const {
    return Result(std::nullopt, std::move(why));
  }
};

}  // namespace detail
}  // namespace sinter
