#pragma once

#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace sinter {

/// A vector of plain values for constant evaluation, where `std::vector` costs some twenty times
/// as many steps. Sizes are `int`, as node indices are. At run time the first few values need no
/// allocation, of which a pass over a small table would otherwise make dozens.
template <class T>
  requires std::is_trivially_copyable_v<T>
class growable {
 public:
  constexpr growable() {}  // NOLINT(modernize-use-equals-default): `{}` must not clear `local_`
  constexpr growable(int count, T const& value) : size_(count) {
    items_ = allocate(count + 1);
    for (int i = 0; i < count; ++i) items_[i] = value;
  }
  constexpr growable(std::initializer_list<T> values) {
    append(values.begin(), static_cast<int>(values.size()));
  }
  constexpr growable(growable const& other) { append(other.items_, other.size_); }
  constexpr growable(growable&& other) noexcept { take(other); }
  constexpr growable& operator=(growable other) noexcept {
    delete[] owned_;
    take(other);
    return *this;
  }
  constexpr ~growable() { delete[] owned_; }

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
    T* const outgrown = owned_;
    T* const larger = allocate(capacity < 2 * capacity_ ? 2 * capacity_ : capacity);
    for (int i = 0; i < size_; ++i) larger[i] = items_[i];
    delete[] outgrown;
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
  static constexpr int local_count = sizeof(T) <= 16 ? 64 / sizeof(T) : 4;

  [[gnu::noinline]] constexpr T* allocate(int capacity) {
    if (!__builtin_is_constant_evaluated() && capacity <= local_count) {
      capacity_ = local_count;
      return reinterpret_cast<T*>(local_);
    }
    owned_ = new T[static_cast<unsigned>(capacity)];
    capacity_ = capacity;
    return owned_;
  }

  [[gnu::noinline]] constexpr void take(growable& other) noexcept {
    items_ = owned_ = other.owned_;
    size_ = other.size_;
    capacity_ = other.capacity_;
    if (owned_ == nullptr && capacity_ != 0)
      items_ = static_cast<T*>(std::memcpy(local_, other.local_, sizeof local_));
    other.items_ = other.owned_ = nullptr;
    other.size_ = other.capacity_ = 0;
  }

  T* items_ = nullptr;
  /// The same, unless they are in `local_`.
  T* owned_ = nullptr;
  int size_ = 0;
  int capacity_ = 0;
  alignas(T) unsigned char local_[local_count * sizeof(T)];
};

}  // namespace sinter
