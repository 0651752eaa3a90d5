#pragma once

#include <cstddef>

namespace sinter::detail {

/// Value-initialised items whose number is set once. Every user compiles the runtime, and there a
/// `std::vector` or `std::unique_ptr<T[]>` of one more type costs dozens of functions.
template <class T>
class fixed_array {
 public:
  fixed_array() = default;
  explicit fixed_array(std::size_t size) : items_(new T[size]()), size_(size) {}
  fixed_array(fixed_array&& other) noexcept { swap(other); }
  fixed_array& operator=(fixed_array&& other) noexcept {
    swap(other);
    return *this;
  }
  fixed_array(fixed_array const&) = delete;
  fixed_array& operator=(fixed_array const&) = delete;
  [[gnu::noinline]] ~fixed_array() { delete[] items_; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() { return items_; }
  [[nodiscard]] T* end() { return items_ + size_; }
  [[nodiscard]] T const* begin() const { return items_; }
  [[nodiscard]] T const* end() const { return items_ + size_; }
  T& operator[](std::size_t index) { return items_[index]; }
  T const& operator[](std::size_t index) const { return items_[index]; }

 private:
  void swap(fixed_array& other) noexcept {
    T* const items = items_;
    std::size_t const size = size_;
    items_ = other.items_;
    size_ = other.size_;
    other.items_ = items;
    other.size_ = size;
  }

  T* items_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace sinter::detail
