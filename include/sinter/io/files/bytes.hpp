#pragma once

#include <sinter/core/buffer.hpp>

#include <string_view>

namespace sinter::detail {

/// Bytes that are built up at the end, with no cost for room that is not used.
class byte_buffer {
 public:
  [[nodiscard]] char* data() const { return bytes_.data<char>(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {data(), size_}; }

  /// Room for `more` bytes at the end, to be confirmed with `resize` or `end_at`.
  char* room(std::size_t more) {
    if (size_ + more > bytes_.capacity()) bytes_.reserve(size_ + more, size_);
    return data() + size_;
  }
  void resize(std::size_t size) { size_ = size; }
  void end_at(char const* end) { size_ = static_cast<std::size_t>(end - data()); }
  void append(std::string_view bytes) { size_ += bytes.copy(room(bytes.size()), bytes.size()); }

 private:
  buffer bytes_;
  std::size_t size_ = 0;
};

}  // namespace sinter::detail
