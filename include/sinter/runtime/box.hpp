#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace sinter::detail {

/// Owns one value whose type only the graph knows: a state, a statistic or a parameter.
class box {
 public:
  box() = default;
  box(box&& other) noexcept { swap(other); }
  box& operator=(box&& other) noexcept {
    swap(other);
    return *this;
  }
  box(box const&) = delete;
  box& operator=(box const&) = delete;
  [[gnu::noinline]] ~box() {
    if (destroy_ != nullptr) destroy_(value_);
  }

  template <class T, class... Arguments>
  static box make(Arguments&&... arguments) {
    box made;
    made.value_ = new T(std::forward<Arguments>(arguments)...);
    made.destroy_ = &destroy_as<T>;
    return made;
  }

  template <class T>
  static box of(T value) {
    return make<T>(std::move(value));
  }

  /// The same, but a `std::string` is seen as the `std::string_view` that row work takes.
  template <class T>
  static box of_statistic(T value) {
    if constexpr (std::is_same_v<T, std::string>) {
      box made = of(viewed_string{{}, std::move(value)});
      auto& both = made.as<viewed_string>();
      both.view = both.owner;
      return made;
    } else {
      return of(std::move(value));
    }
  }

  /// A box of the same value that does not own it.
  [[nodiscard]] box borrowed() const {
    box view;
    view.value_ = value_;
    return view;
  }

  [[nodiscard]] bool empty() const { return value_ == nullptr; }
  [[nodiscard]] void* get() const { return value_; }
  template <class T>
  [[nodiscard]] T& as() const {
    return *static_cast<T*>(value_);
  }

 private:
  struct viewed_string {
    std::string_view view;
    std::string owner;
  };

  template <class T>
  static void destroy_as(void* owned) {
    delete static_cast<T*>(owned);
  }

  void swap(box& other) noexcept {
    std::swap(value_, other.value_);
    std::swap(destroy_, other.destroy_);
  }

  void* value_ = nullptr;
  void (*destroy_)(void*) = nullptr;
};

}  // namespace sinter::detail
