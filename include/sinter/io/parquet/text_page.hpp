#pragma once

#include <sinter/core/tile.hpp>
#include <sinter/io/parquet/bridge.hpp>

#include <arrow/buffer.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/encoding.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

// One page of a column of text, put through Arrow's codecs and decoders. Its reader would do that
// for one page after another, and then copy each text.

namespace sinter::detail::parquet_io {

inline void require_sound(bool holds, char const* otherwise) {
  if (!holds) throw ::parquet::ParquetException(otherwise);
}

/// Uninitialised. Arrow's pool keeps what is freed, so a page takes no page faults.
template <class T>
class pooled {
 public:
  pooled() = default;
  explicit pooled(std::size_t count)
      : bytes_(checked(::arrow::AllocateBuffer(static_cast<std::int64_t>(count * sizeof(T))))),
        count_(count) {}
  static pooled copy_of(std::span<T const> values) {
    pooled copy(values.size());
    std::ranges::copy(values, copy.data());
    return copy;
  }

  [[nodiscard]] T* data() const { return bytes_ ? bytes_->mutable_data_as<T>() : nullptr; }
  [[nodiscard]] std::span<T> all() const { return {data(), count_}; }

 private:
  std::unique_ptr<::arrow::Buffer> bytes_;
  std::size_t count_ = 0;
};

inline std::span<std::uint8_t const> bytes_of(::parquet::Page const& page) {
  return {page.data(), static_cast<std::size_t>(page.size())};
}

inline std::string_view view_of(::parquet::ByteArray text) {
  return {reinterpret_cast<char const*>(text.ptr), text.len};
}

/// A dictionary, or some rows. Any thread may decode it, and one does.
class text_page {
 public:
  /// The dictionary of a column chunk. Only a reader that unpacks it tells its size.
  text_page(std::shared_ptr<::parquet::RowGroupReader> group, int leaf)
      : unpack_([this, group = std::move(group), leaf] {
          lender_ = group->GetColumnPageReader(leaf);
          lent_ = lender_->NextPage();
          auto const page = std::dynamic_pointer_cast<::parquet::DictionaryPage>(lent_);
          require_sound(page && is_plain_dictionary(*page), "its dictionary is out of place");
          read_entries(bytes_of(*page), page->num_values());
          if (!are_worth_coding(entries_.all().size(), tile_rows)) return;
          for (::parquet::ByteArray const entry : entries_.all())
            distinct_.push_back(view_of(entry));
        }) {}

  /// `stored` is still compressed.
  text_page(::parquet::DataPage const& stored, ::parquet::ColumnDescriptor const& column,
            ::arrow::Compression::type codec, std::shared_ptr<text_page> dictionary)
      : rows_(static_cast<std::size_t>(stored.num_values())),
        bytes_(pooled<std::uint8_t>::copy_of(bytes_of(stored))),
        unpack_(
            [this, codec, shape = layout_of(stored), most_level = column.max_definition_level()] {
              decompress(shape, codec);
              read_rows(shape, most_level);
            }) {
    if (stored.encoding() == ::parquet::Encoding::PLAIN) return;
    require_sound(is_indices(stored.encoding()) && dictionary, "a page has the wrong encoding");
    dictionary_ = std::move(dictionary);
  }

  static bool is_indices(::parquet::Encoding::type encoding) {
    return encoding == ::parquet::Encoding::RLE_DICTIONARY ||
           encoding == ::parquet::Encoding::PLAIN_DICTIONARY;
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  /// Null if the page holds its own texts.
  [[nodiscard]] text_page* dictionary() const { return dictionary_.get(); }
  [[nodiscard]] bool is_decoded() const { return is_decoded_; }

  /// Returns at once, with false, if another thread has started on it.
  bool try_decode() {
    if (is_taken_.exchange(true)) return false;
    try {
      std::exchange(unpack_, nullptr)();
    } catch (...) {
      failure_ = std::current_exception();
    }
    is_decoded_ = true;
    is_decoded_.notify_all();
    return true;
  }
  [[nodiscard]] bool is_taken() const { return is_taken_; }

  /// After this, `read` may be called.
  void await() {
    try_decode();
    is_decoded_.wait(false);
    if (failure_) std::rethrow_exception(failure_);
    if (!dictionary_) return;
    dictionary_->await();
    require_sound(last_entry_ < dictionary_->entries_.all().size(),
                  "an index is outside the dictionary");
  }

  /// Returns whether a row of the page is missing.
  bool read(std::size_t first, std::size_t count, std::string_view* views, bool* present) const {
    ::parquet::ByteArray const* const entries =
        (dictionary_ ? *dictionary_ : *this).entries_.data();
    std::uint32_t const* const chosen = entry_of_row_.data() + first;
    for (std::size_t i = 0; i < count; ++i) views[i] = view_of(entries[chosen[i]]);
    for (std::size_t i = 0; i < count; ++i) present[i] = chosen[i] != 0;
    return has_gaps_;
  }

  /// The texts that `read_codes` refers to, if they are few.
  [[nodiscard]] std::span<std::string_view const> distinct() const {
    return dictionary_ ? dictionary_->distinct_ : distinct_;
  }
  void read_codes(std::size_t first, std::size_t count, std::uint16_t* codes) const {
    std::uint32_t const* const chosen = entry_of_row_.data() + first;
    for (std::size_t i = 0; i < count; ++i) codes[i] = static_cast<std::uint16_t>(chosen[i]);
  }

 private:
  /// What the header of a page of rows says.
  struct layout {
    std::size_t unpacked_bytes = 0;
    bool is_compressed = true;
    /// Version 2 leaves the levels at the front uncompressed, and states their sizes.
    bool is_version_2 = false;
    std::int32_t repetition_bytes = 0;
    std::int32_t definition_bytes = 0;
    ::parquet::Encoding::type levels = ::parquet::Encoding::RLE;

    [[nodiscard]] std::size_t level_bytes() const {
      return static_cast<std::size_t>(repetition_bytes) +
             static_cast<std::size_t>(definition_bytes);
    }
  };

  static bool is_plain_dictionary(::parquet::DictionaryPage const& page) {
    return page.encoding() == ::parquet::Encoding::PLAIN ||
           page.encoding() == ::parquet::Encoding::PLAIN_DICTIONARY;
  }

  /// Arrow has refused negative sizes.
  static layout layout_of(::parquet::DataPage const& page) {
    layout found{.unpacked_bytes = static_cast<std::size_t>(page.uncompressed_size())};
    if (page.type() == ::parquet::PageType::DATA_PAGE) {
      found.levels = static_cast<::parquet::DataPageV1 const&>(page).definition_level_encoding();
      return found;
    }
    auto const& second = static_cast<::parquet::DataPageV2 const&>(page);
    found.is_version_2 = true;
    found.is_compressed = second.is_compressed();
    found.repetition_bytes = second.repetition_levels_byte_length();
    found.definition_bytes = second.definition_levels_byte_length();
    require_sound(found.level_bytes() <= std::min(found.unpacked_bytes, bytes_of(page).size()),
                  "a page is shorter than its levels");
    return found;
  }

  void decompress(layout const& shape, ::arrow::Compression::type codec) {
    if (codec == ::arrow::Compression::UNCOMPRESSED || !shape.is_compressed) return;
    pooled<std::uint8_t> unpacked(shape.unpacked_bytes);
    std::copy_n(bytes_.data(), shape.level_bytes(), unpacked.data());
    auto const from = bytes_.all().subspan(shape.level_bytes());
    auto const to = unpacked.all().subspan(shape.level_bytes());
    if (!to.empty()) {
      std::int64_t const made = checked(::parquet::GetCodec(codec)->Decompress(
          std::ssize(from), from.data(), std::ssize(to), to.data()));
      require_sound(made == std::ssize(to), "a page does not have the size that it states");
    }
    bytes_ = std::move(unpacked);
  }

  void read_rows(layout const& shape, std::int16_t most_level) {
    auto const rows = static_cast<int>(rows_);
    std::span<std::uint8_t const> values = bytes_.all().subspan(shape.level_bytes());
    pooled<std::int16_t> const levels(most_level == 0 ? 0 : rows_);
    if (most_level != 0) {
      ::parquet::LevelDecoder decoder(most_level);
      if (shape.is_version_2) {
        decoder.SetDataV2(shape.definition_bytes, most_level, rows,
                          bytes_.data() + shape.repetition_bytes);
      } else {
        values = values.subspan(static_cast<std::size_t>(decoder.SetData(
            shape.levels, most_level, rows, values.data(), static_cast<int>(values.size()))));
      }
      require_sound(decoder.Decode(rows, levels.data()) == rows, "a page has too few levels");
    }
    int count = rows;
    for (std::int16_t const level : levels.all()) count -= level == 0 ? 1 : 0;
    has_gaps_ = count != rows;

    entry_of_row_ = pooled<std::uint32_t>(rows_);
    std::span<std::uint32_t> const chosen =
        entry_of_row_.all().last(static_cast<std::size_t>(count));
    if (dictionary_) {
      read_indices(values, chosen);
    } else {
      read_entries(values, count);
      for (std::uint32_t entry = 0; std::uint32_t& each : chosen) each = ++entry;
    }
    if (has_gaps_) spread(levels.all(), rows_ - chosen.size());
  }

  void read_entries(std::span<std::uint8_t const> plain, int count) {
    require_sound(count >= 0 && count <= std::ssize(plain) / 4, "a page has too few values");
    entries_ = pooled<::parquet::ByteArray>(static_cast<std::size_t>(count) + 1);
    entries_.data()[0] = std::string_view("");
    auto const decoder =
        ::parquet::MakeTypedDecoder<::parquet::ByteArrayType>(::parquet::Encoding::PLAIN);
    decoder->SetData(count, plain.data(), static_cast<int>(plain.size()));
    require_sound(decoder->Decode(entries_.data() + 1, count) == count,
                  "a page has too few values");
  }

  void read_indices(std::span<std::uint8_t const> packed, std::span<std::uint32_t> chosen) {
    auto const count = static_cast<int>(chosen.size());
    if (count == 0) return;
    auto const decoder = ::parquet::MakeDictDecoder<::parquet::ByteArrayType>();
    decoder->SetData(count, packed.data(), static_cast<int>(packed.size()));
    require_sound(
        decoder->DecodeIndices(count, reinterpret_cast<std::int32_t*>(chosen.data())) == count,
        "a page has too few values");
    std::uint32_t highest = 0;
    for (std::uint32_t& index : chosen) highest = std::max(highest, index++);
    last_entry_ = std::size_t{highest} + 1;
  }

  /// Moves the entries, which start at `next`, forward to the rows that have one.
  void spread(std::span<std::int16_t const> levels, std::size_t next) {
    std::uint32_t* const entries = entry_of_row_.data();
    std::size_t row = 0;
    for (; next < rows_; ++row) {
      std::uint32_t const has_value = levels[row] == 0 ? 0 : 1;
      entries[row] = entries[next] * has_value;
      next += has_value;
    }
    std::fill(entries + row, entries + rows_, 0);
  }

  std::size_t rows_ = 0;
  pooled<std::uint8_t> bytes_;
  /// In place of those, for a dictionary. A page lasts until its reader moves on.
  std::unique_ptr<::parquet::PageReader> lender_;
  std::shared_ptr<::parquet::Page> lent_;
  std::function<void()> unpack_;
  std::shared_ptr<text_page> dictionary_;

  /// They point into the bytes. Entry 0 is empty, and stands for a missing value.
  pooled<::parquet::ByteArray> entries_;
  std::vector<std::string_view> distinct_;
  pooled<std::uint32_t> entry_of_row_;
  std::size_t last_entry_ = 0;
  bool has_gaps_ = false;

  std::exception_ptr failure_;
  std::atomic<bool> is_taken_ = false;
  std::atomic<bool> is_decoded_ = false;
};

}  // namespace sinter::detail::parquet_io
