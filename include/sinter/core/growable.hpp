#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

namespace sinter {

/// A vector of plain values for constant evaluation, where `std::vector` costs some twenty times
/// as many steps. Sizes are `int`, as node indices are.
template <class T>
  requires std::is_trivially_copyable_v<T>
class growable {
 public:
  constexpr growable() = default;
  constexpr growable(int count, T const& value) : items_(new T[static_cast<unsigned>(count) + 1]) {
    for (int i = 0; i < count; ++i) items_[i] = value;
    size_ = capacity_ = count;
  }
  constexpr growable(std::initializer_list<T> values) {
    append(values.begin(), static_cast<int>(values.size()));
  }
  constexpr growable(growable const& other) { append(other.items_, other.size_); }
  constexpr growable(growable&& other) noexcept
      : items_(other.items_), size_(other.size_), capacity_(other.capacity_) {
    other.items_ = nullptr;
    other.size_ = other.capacity_ = 0;
  }
  constexpr growable& operator=(growable other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  constexpr ~growable() { delete[] items_; }

  [[nodiscard]] constexpr int size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr T* data() { return items_; }
  [[nodiscard]] constexpr T const* data() const { return items_; }
  [[nodiscard]] constexpr T* begin() { return items_; }
  [[nodiscard]] constexpr T* end() { return items_ + size_; }
  [[nodiscard]] constexpr T const* begin() const { return items_; }
  [[nodiscard]] constexpr T const* end() const { return items_ + size_; }
  constexpr T& operator[](int index) { return items_[index]; }
  constexpr T const& operator[](int index) const { return items_[index]; }

  [[nodiscard]] constexpr bool contains(T const& value) const {
    for (int i = 0; i < size_; ++i) {
      if (items_[i] == value) return true;
    }
    return false;
  }

  [[gnu::noinline]] constexpr void reserve(int capacity) {
    if (capacity <= capacity_) return;
    capacity_ = capacity < 2 * capacity_ ? 2 * capacity_ : capacity;
    T* const larger = new T[static_cast<unsigned>(capacity_)];
    for (int i = 0; i < size_; ++i) larger[i] = items_[i];
    delete[] items_;
    items_ = larger;
  }
  constexpr void push_back(T value) {
    if (size_ == capacity_) reserve(size_ + 4);
    items_[size_++] = value;
  }
  constexpr T pop_back() { return items_[--size_]; }
  constexpr void append(T const* values, int count) {
    reserve(size_ + count);
    for (int i = 0; i < count; ++i) items_[size_++] = values[i];
  }
  constexpr void clear() { size_ = 0; }

 private:
  T* items_ = nullptr;
  int size_ = 0;
  int capacity_ = 0;
};

}  // namespace sinter
