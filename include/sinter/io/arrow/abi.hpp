#pragma once

#include <sinter/core/error.hpp>

#include <cstdint>
#include <utility>

// The structs of Arrow's C data and stream interfaces. The specification fixes their members, and
// the guards that let several libraries declare them in one program.

extern "C" {

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

// NOLINTBEGIN(modernize-macro-to-enum)
#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4
// NOLINTEND(modernize-macro-to-enum)

struct ArrowSchema {
  char const* format;
  char const* name;
  char const* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  void const** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
  int (*get_next)(ArrowArrayStream*, ArrowArray* out);
  char const* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

#endif

}  // extern "C"

namespace sinter::detail::arrow_io {

/// Owns one of the three structs.
template <class Struct>
class owned {
 public:
  /// Empty, for a producer to fill.
  owned() = default;
  /// Moves `*given` in and marks it released. Null gives an empty one.
  explicit owned(Struct* given) {
    if (given != nullptr) held_ = std::exchange(*given, Struct{});
  }
  owned(owned&& other) noexcept : held_(other.give_away()) {}
  owned& operator=(owned&& other) noexcept {
    std::swap(held_, other.held_);
    return *this;
  }
  owned(owned const&) = delete;
  owned& operator=(owned const&) = delete;
  ~owned() {
    if (!empty()) held_.release(&held_);
  }

  [[nodiscard]] bool empty() const { return held_.release == nullptr; }
  Struct* get() { return &held_; }
  Struct const& operator*() const { return held_; }
  Struct const* operator->() const { return &held_; }
  Struct give_away() { return std::exchange(held_, Struct{}); }

 private:
  Struct held_{};
};

}  // namespace sinter::detail::arrow_io
