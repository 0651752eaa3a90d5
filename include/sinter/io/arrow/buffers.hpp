#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/flag_bits.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/io/arrow/data_type.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// Reading the buffers of an array. The interface does not give their sizes, so the producer is
// trusted that far; indices and offsets into other arrays are checked.

namespace sinter::detail::arrow_io {

/// Thrown inside the reader, which knows the row only within what it was asked for.
struct bad_value {
  std::size_t row;
  std::string cause{};
  /// In place of a cause, since only the column's reader knows its whole type.
  bool has_wrong_type = false;
};

[[noreturn, gnu::cold]] inline void fail_as_malformed(std::size_t row, std::string_view what) {
  throw bad_value{row, join({"the Arrow array is malformed: ", what})};
}

/// Buffers need not be aligned.
template <class T>
[[gnu::always_inline]] inline T load(void const* values, std::size_t index) {
  T value;
  std::memcpy(&value, static_cast<char const*>(values) + index * sizeof(T), sizeof(T));
  return value;
}

inline bool bit_at(void const* bits, std::size_t index) {
  return (load<std::uint8_t>(bits, index / 8) >> (index % 8) & 1) != 0;
}

inline void expand_bits(void const* bits, std::size_t first, std::size_t count, bool* flags) {
  std::size_t i = 0;
  for (; i < count && (first + i) % 8 != 0; ++i) flags[i] = bit_at(bits, first + i);
  for (; i + 64 <= count; i += 64)
    spread_bits(load<std::uint64_t>(static_cast<char const*>(bits) + (first + i) / 8, 0),
                flags + i);
  for (; i < count; ++i) flags[i] = bit_at(bits, first + i);
}

/// Some rows of an array.
struct array_slice {
  ArrowArray const* array;
  /// Counts from the array's own offset.
  std::size_t first;
  std::size_t rows;

  /// Where the rows start in the buffers.
  [[nodiscard]] std::size_t start() const {
    return static_cast<std::size_t>(array->offset) + first;
  }
  [[nodiscard]] void const* buffer(std::int64_t index) const { return array->buffers[index]; }
  /// Null if no row is null. A count of -1 means that nobody has counted.
  [[nodiscard]] void const* validity() const {
    return array->null_count == 0 ? nullptr : buffer(0);
  }
  [[nodiscard]] bool is_null(std::size_t row) const {
    return validity() != nullptr && !bit_at(validity(), start() + row);
  }
};

inline array_slice whole(ArrowArray const& array) {
  return {&array, 0, static_cast<std::size_t>(array.length)};
}

inline void check_shape(data_type const& type, array_slice const& slice) {
  ArrowArray const& array = *slice.array;
  if (array.offset < 0 || array.length < 0 || slice.first > whole(array).rows ||
      slice.rows > whole(array).rows - slice.first) {
    fail_as_malformed(0, "it is shorter than its parent says");
  }
  if (type.kind == layout::null || type.kind == layout::indirect) return;
  bool const has_three =
      type.kind == layout::text || type.kind == layout::text_view || type.kind == layout::list_view;
  bool const has_one = type.kind == layout::fixed_list || type.kind == layout::unreadable;
  std::int64_t const buffers = has_three ? 3 : has_one ? 1 : 2;
  if (array.n_buffers < buffers || (type.is_list() && array.n_children != 1) ||
      (type.kind == layout::dictionary && array.dictionary == nullptr)) {
    fail_as_malformed(0, "it does not match its schema");
  }
}

/// Which of some rows have a value. The flags are written only once a row is missing.
class presence {
 public:
  presence(bool* room, std::size_t rows) : room_(room), rows_(rows) {}

  /// Null if every row has a value.
  [[nodiscard]] bool const* flags() const { return has_gaps_ ? room_ : nullptr; }
  [[nodiscard]] bool has(std::size_t row) const { return !has_gaps_ || room_[row]; }

  void remove(std::size_t row) {
    if (!std::exchange(has_gaps_, true)) std::memset(room_, 1, rows_);
    room_[row] = false;
  }
  void remove_all() {
    has_gaps_ = true;
    std::memset(room_, 0, rows_);
  }
  void remove_nulls(array_slice const& slice) {
    if (slice.validity() == nullptr) return;
    if (has_gaps_) {
      for (std::size_t row = 0; row < rows_; ++row) room_[row] = room_[row] && !slice.is_null(row);
    } else {
      expand_bits(slice.validity(), slice.start(), rows_, room_);
      has_gaps_ = std::memchr(room_, 0, rows_) != nullptr;
    }
  }

 private:
  bool* room_;
  std::size_t rows_;
  bool has_gaps_ = false;
};

/// Calls `use` with a function that gives the text of a row, counted from the slice's first. Its
/// second argument is the row to blame.
template <class Use>
void with_text_of(data_type const& type, array_slice const& slice, Use use) {
  std::size_t const start = slice.start();
  void const* const values = slice.buffer(1);
  // A buffer of no bytes may be null, which the `memcpy` of whoever copies the text does not allow.
  auto const bytes = [](void const* buffer) {
    return buffer == nullptr ? "" : static_cast<char const*>(buffer);
  };
  auto const by_offsets = [&]<class Offset>(Offset /*type*/) {
    use([start, values, text = bytes(slice.buffer(2))](std::size_t row, std::size_t blamed) {
      auto const begin = load<Offset>(values, start + row);
      auto const end = load<Offset>(values, start + row + 1);
      if (begin < 0 || end < begin) fail_as_malformed(blamed, "its offsets go backwards");
      return std::string_view(text + begin, static_cast<std::size_t>(end - begin));
    });
  };

  if (type.kind == layout::text) {
    type.width == 4 ? by_offsets(std::int32_t{}) : by_offsets(std::int64_t{});
  } else if (type.kind == layout::fixed_text) {
    use([start, text = bytes(values), width = type.width](std::size_t row, std::size_t /*blamed*/) {
      return std::string_view(text + (start + row) * width, width);
    });
  } else {
    // A view is a length and then up to 12 bytes; or 4 bytes, a buffer's number and an offset. The
    // array's last buffer holds the sizes of those buffers.
    auto const buffers = static_cast<std::size_t>(slice.array->n_buffers - 3);
    void const* const* const texts = slice.array->buffers + 2;
    static constexpr std::uint64_t no_size = 0;
    void const* const sizes = buffers == 0 ? &no_size : texts[buffers];
    use([start, values, buffers, texts, sizes](std::size_t row, std::size_t blamed) {
      char const* const view = static_cast<char const*>(values) + (start + row) * 16;
      prefetch_beyond<16>(view);
      // Short and long texts come mixed, so a short one is taken for no bytes of buffer 0.
      std::size_t const size = load<std::uint32_t>(view, 0);
      std::size_t const if_long = 0 - std::size_t{size > 12};
      std::size_t const buffer = load<std::uint32_t>(view, 2) & if_long;
      std::size_t const offset = load<std::uint32_t>(view, 3) & if_long;
      if (buffer >= std::max<std::size_t>(buffers, 1) ||
          offset + (size & if_long) > load<std::uint64_t>(sizes, buffer)) {
        fail_as_malformed(blamed, "a view points outside its buffers");
      }
      char const* const apart = static_cast<char const*>(texts[buffer]) + offset;
      return std::string_view(choose(size > 12, apart, view + 4), size);
    });
  }
}

}  // namespace sinter::detail::arrow_io
