#pragma once

#include <sinter/core/copy_text.hpp>
#include <sinter/core/element.hpp>
#include <sinter/core/growable.hpp>
#include <sinter/core/tile.hpp>

#include <atomic>
#include <cstring>
#include <mutex>

namespace sinter::detail {

/// Memory for tiles that outlive their scan. Any thread may add to it.
class tile_store {
 public:
  template <class T>
  [[nodiscard]] T* allocate(std::size_t count) {
    return static_cast<T*>(allocate_bytes(count * sizeof(T)));
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// A copy of some cells, and of the text and items that they point to.
  [[nodiscard]] void* copy_cells(element_type type, void const* cells, std::size_t count) {
    void* const copies = allocate_bytes(count * size_of(type));
    if (count != 0) std::memcpy(copies, cells, count * size_of(type));
    if (type == element_type::string) own_text({static_cast<std::string_view*>(copies), count});
    if (is_sequence(type)) own_items(item_type(type), {static_cast<untyped_items*>(copies), count});
    return copies;
  }

  /// Copies the text, and points the views at the copy.
  void own_text(std::span<std::string_view> views) {
    std::size_t total = 0;
    for (std::string_view const view : views) total += view.size();
    char* next = allocate<char>(total);
    for (std::string_view& view : views) {
      char* const start = std::exchange(next, copy_text(view, next));
      view = {start, view.size()};
    }
  }

 private:
  void own_items(element_type type, std::span<untyped_items> lists) {
    std::size_t const width = size_of(type);
    std::size_t total = 0;
    for (untyped_items const& each : lists) total += each.count;
    auto* const items = allocate<std::byte>(total * width);
    std::byte* next = items;
    for (untyped_items& each : lists) {
      if (each.count != 0) std::memcpy(next, each.first, each.count * width);
      each.first = std::exchange(next, next + each.count * width);
    }
    if (type == element_type::string) own_text({reinterpret_cast<std::string_view*>(items), total});
  }

  /// One workspace for all threads, since only large blocks get huge pages.
  [[gnu::noinline]] void* allocate_bytes(std::size_t size) {
    std::lock_guard const lock(mutex_);
    bytes_ += size;
    return memory_.allocate<std::uint64_t>((size + 7) / 8);
  }

  std::mutex mutex_;
  workspace memory_;
  std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace sinter::detail
