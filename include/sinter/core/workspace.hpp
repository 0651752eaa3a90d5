#pragma once

#include <sinter/core/buffer.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace sinter {

/// Memory for the text and lists that row work makes. What it hands out stays in place until
/// `clear`, which keeps the memory: once it has served its largest row, it allocates no more.
class workspace {
 public:
  workspace() = default;
  /// Starts in memory of the caller's, and turns to the heap only when that is full.
  explicit workspace(std::span<std::byte> start) : main_(start), free_(start) {}
  workspace(workspace const&) = delete;
  workspace& operator=(workspace const&) = delete;
  ~workspace() {
    if (last_ != nullptr) release();
  }

  /// Uninitialised room for `count` values. `spare` more may be written, until the next call.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard, gnu::always_inline]] T* allocate(std::size_t count, std::size_t spare = 0) {
    std::size_t const bytes = count * sizeof(T);
    std::size_t gap = (0 - reinterpret_cast<std::uintptr_t>(free_.data())) % alignof(T);
    if (gap + bytes + spare * sizeof(T) >= free_.size()) [[unlikely]] {
      grow(bytes + spare * sizeof(T));
      gap = 0;
    }
    std::byte* const start = free_.data() + gap;
    free_ = free_.subspan(gap + bytes);
    allowance_ -= static_cast<std::ptrdiff_t>(bytes);
    return reinterpret_cast<T*>(start);
  }

  [[gnu::always_inline]] void clear() {
    if (added_ != 0) [[unlikely]]
      join_blocks();
    free_ = main_;
  }

  /// Starts counting what is handed out. Going beyond `bytes` is no error: it tells a loop over
  /// rows to stop early.
  void allow(std::size_t bytes) { allowance_ = static_cast<std::ptrdiff_t>(bytes); }
  [[nodiscard]] bool is_beyond_allowance() const { return allowance_ < 0; }

 private:
  struct block {
    detail::buffer bytes;
    block* earlier;
  };

  std::span<std::byte> add_block(std::size_t size) {
    last_ = new block{detail::buffer(size), last_};
    return {last_->bytes.data(), size};
  }

  [[gnu::noinline]] void release() {
    while (last_ != nullptr) delete std::exchange(last_, last_->earlier);
  }

  [[gnu::noinline]] void grow(std::size_t bytes) {
    constexpr std::size_t least = 4096;
    free_ = add_block(bytes + std::max(least, main_.size() + added_));
    added_ += free_.size();
  }

  /// One block as large as all so far, so that the same work needs no further one.
  [[gnu::noinline]] void join_blocks() {
    std::size_t const size = main_.size() + std::exchange(added_, 0);
    main_ = {};
    free_ = {};
    release();
    main_ = add_block(size);
  }

  std::span<std::byte> main_;
  std::span<std::byte> free_;
  std::size_t added_ = 0;
  block* last_ = nullptr;
  std::ptrdiff_t allowance_ = PTRDIFF_MAX;
};

namespace detail {

/// For one call: it starts on the stack.
struct local_workspace {
  // NOLINTNEXTLINE(modernize-use-equals-default): `{}` must not clear the bytes
  local_workspace() {}

  alignas(64) std::byte bytes[16384];
  workspace memory{bytes};
};

}  // namespace detail
}  // namespace sinter
