#pragma once

#include <sinter/io/files/input.hpp>
#include <sinter/stream/core/cursor.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace sinter::stream::detail {

using sinter::detail::file_format;
using sinter::detail::input_stream;
using sinter::detail::source_file;

/// Lets a worker that waits on a pipe be joined.
inline sinter::detail::interruption interruption_by(stop_flag const* stop) {
  if (stop == nullptr) return {};
  auto const is_raised = [](void const* first) {
    for (auto const* flag = static_cast<stop_flag const*>(first); flag != nullptr;
         flag = flag->outer) {
      if (flag->raised.load(std::memory_order_relaxed)) return true;
    }
    return false;
  };
  return {is_raised, stop};
}

/// An `input_stream` with a buffer, for formats that take a few bytes at a time.
class input_file {
 public:
  explicit input_file(input_stream input) : input_(std::move(input)) {}

  [[nodiscard]] input_stream const& input() const { return input_; }
  [[nodiscard]] std::string const& path() const { return input_.path(); }
  /// In unpacked and decoded bytes.
  [[nodiscard]] std::uint64_t offset() const { return input_.offset() - unread_.size(); }

  /// Some of the next bytes: none only at the end of the file. On a pipe it waits for the first.
  std::string_view peek() {
    if (unread_.empty()) refill();
    return unread_;
  }
  /// As `peek`, but it never reads.
  [[nodiscard]] std::string_view buffered() const { return unread_; }
  void consume(std::size_t bytes) { unread_.remove_prefix(bytes); }

  /// Before the first `peek`. False if the file ends first.
  bool skip_to(std::uint64_t offset) { return input_.skip(offset); }

 private:
  [[gnu::noinline]] void refill() {
    char* const bytes = buffer_.data<char>();
    unread_ = {bytes, input_.read_some(bytes, buffer_.capacity())};
  }

  input_stream input_;
  sinter::detail::buffer buffer_{std::size_t{64} << 10U};
  std::string_view unread_;
};

}  // namespace sinter::stream::detail
