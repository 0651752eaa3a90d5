#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace sinter::stream::detail {

/// A user's function or value, made cheap to copy and assignable, whatever its type. That is what
/// lets streams and their iterators own everything they use.
template <class T>
class held {
 public:
  using type = T;

  explicit held(T value) : value_(std::make_shared<T const>(std::move(value))) {}

  T const& operator*() const { return *value_; }

 private:
  std::shared_ptr<T const> value_;
};

template <class T>
  requires std::is_trivially_copy_constructible_v<T> && std::move_constructible<T> &&
           std::is_trivially_destructible_v<T>
class held<T> {
 public:
  using type = T;

  explicit held(T value) : value_(std::move(value)) {}
  held(held const&) = default;
  // A lambda with captures can be copied but not assigned.
  held& operator=(held const& other) {
    if (this != &other) std::construct_at(std::addressof(value_), other.value_);
    return *this;
  }
  ~held() = default;

  T const& operator*() const { return value_; }

 private:
  T value_;
};

/// Tells the data of one source from that of any other that is alive.
inline std::uint64_t id_of(void const* data) { return reinterpret_cast<std::uintptr_t>(data); }

/// Owns a temporary, but only points to an object that its user keeps.
template <class T>
std::shared_ptr<std::remove_reference_t<T>> kept_or_lent(T&& object) {
  if constexpr (std::is_lvalue_reference_v<T>) {
    return {std::shared_ptr<void>(), std::addressof(object)};
  } else {
    return std::make_shared<T>(std::forward<T>(object));
  }
}

}  // namespace sinter::stream::detail
