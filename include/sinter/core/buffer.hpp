#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

namespace sinter::detail {

/// Uninitialised, cache-aligned bytes. Large buffers ask for huge pages, since page faults are
/// most of what filling a fresh one costs.
class buffer {
 public:
  static constexpr std::size_t huge_page = std::size_t{2} << 20U;

  buffer() = default;
  [[gnu::noinline]] explicit buffer(std::size_t bytes)
      : data_(static_cast<std::byte*>(::operator new(allocated_for(bytes), alignment_for(bytes)))),
        capacity_(bytes) {
#if defined(MADV_HUGEPAGE)
    if (bytes >= huge_page)
      ::madvise(data_, allocated_for(bytes) / huge_page * huge_page, MADV_HUGEPAGE);
#endif
  }
  buffer(buffer&& other) noexcept { swap(other); }
  buffer& operator=(buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  buffer(buffer const&) = delete;
  buffer& operator=(buffer const&) = delete;
  [[gnu::noinline]] ~buffer() {
    if (is_owner_) ::operator delete(data_, alignment_for(capacity_));
  }

  /// Some of these bytes, as a buffer that must not outlive them.
  [[nodiscard]] buffer lend(std::size_t first, std::size_t bytes) const {
    buffer part;
    part.data_ = data_ + first;
    part.capacity_ = bytes;
    part.is_owner_ = false;
    return part;
  }

  /// Takes the page faults for the bytes from `first` up to `end` now.
  void touch(std::size_t first, std::size_t end) const {
    for (std::size_t at = first; at < end; at += 4096) data_[at] = {};
  }

  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(data_);
  }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Makes room for `bytes` and keeps the first `used`. Growth is geometric.
  [[gnu::noinline]] void reserve(std::size_t bytes, std::size_t used = 0) {
    if (bytes <= capacity_) return;
    buffer larger(std::max(bytes, capacity_ + capacity_ / 2));
    if (used != 0) std::memcpy(larger.data_, data_, used);
    swap(larger);
  }

 private:
  /// Small pages for the last part would take as long as all the huge ones before it.
  static std::size_t allocated_for(std::size_t bytes) {
    std::size_t const rest = (0 - bytes) % huge_page;
    return bytes >= huge_page && rest <= bytes / 4 ? bytes + rest : bytes;
  }
  static std::align_val_t alignment_for(std::size_t bytes) {
    return std::align_val_t{bytes >= huge_page ? huge_page : 64};
  }
  void swap(buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    std::swap(is_owner_, other.is_owner_);
  }

  std::byte* data_ = nullptr;
  std::size_t capacity_ = 0;
  bool is_owner_ = true;
};

}  // namespace sinter::detail
