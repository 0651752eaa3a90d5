#pragma once

#include <sinter/core/tile.hpp>
#include <sinter/io/parquet/text_page.hpp>

#include <parquet/metadata.h>
#include <parquet/properties.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

namespace sinter::detail::parquet_io {

struct page_slice {
  std::shared_ptr<text_page> page;
  std::size_t first;
  std::size_t rows;
};

/// Calls `use(page, first, count, done)` for each part of the slices that lies in `rows` rows.
template <class Use>
void for_each_within(std::span<page_slice const> slices, std::size_t first, std::size_t rows,
                     Use use) {
  std::size_t done = 0;
  for (page_slice const& slice : slices) {
    std::size_t const skipped = std::min(first, slice.rows);
    std::size_t const taken = std::min(rows - done, slice.rows - skipped);
    if (taken != 0) use(*slice.page, slice.first + skipped, taken, done);
    first -= skipped;
    done += taken;
  }
}

/// The tile of `rows` rows that starts `first` rows into the slices.
inline tile text_tile(std::span<page_slice const> slices, std::size_t first, std::size_t rows,
                      tile_target scratch) {
  auto* const views = static_cast<std::string_view*>(scratch.values);
  bool has_gaps = false;
  std::span<std::string_view const> distinct;
  for_each_within(
      slices, first, rows,
      [&](text_page const& page, std::size_t from, std::size_t count, std::size_t done) {
        has_gaps |= page.read(from, count, views + done, scratch.present + done);
        if (done == 0) distinct = page.distinct();
        if (page.distinct().data() != distinct.data()) distinct = {};
      });
  tile made{views, has_gaps ? scratch.present : nullptr};
  if (distinct.empty() || !are_worth_coding(distinct.size(), rows)) return made;

  auto* const of_row = scratch.memory->allocate<std::uint16_t>(rows);
  for_each_within(slices, first, rows,
                  [&](text_page const& page, std::size_t from, std::size_t count,
                      std::size_t done) { page.read_codes(from, count, of_row + done); });
  made.codes = new (scratch.memory->allocate<text_codes>(1)) text_codes{distinct, of_row};
  return made;
}

/// Hands out the pages of a column of text before they are decoded, so that threads can share that
/// work. Text is most of the work in most files, and often lies in one column.
class text_column {
 public:
  /// Whether a column of single values is text that is stored in the usual ways and in pages of a
  /// usual size.
  static bool can_read(::parquet::FileMetaData const& metadata, int leaf) {
    using version = ::parquet::ApplicationVersion;
    ::parquet::ColumnDescriptor const& column = *metadata.schema()->Column(leaf);
    // Arrow's reader makes up for two faults of old writers.
    if (metadata.writer_version().VersionLt(version::PARQUET_816_FIXED_VERSION()) ||
        metadata.writer_version().VersionLt(version::PARQUET_CPP_10353_FIXED_VERSION()) ||
        column.physical_type() != ::parquet::Type::BYTE_ARRAY ||
        column.max_repetition_level() != 0) {
      return false;
    }
    for (int group = 0; group < metadata.num_row_groups(); ++group) {
      if (!is_usual(*metadata.RowGroup(group)->ColumnChunk(leaf))) return false;
    }
    return true;
  }

  text_column(::parquet::ParquetFileReader& file,
              std::shared_ptr<::arrow::io::RandomAccessFile> bytes,
              ::parquet::ReaderProperties properties, int leaf)
      : file_(file),
        bytes_(std::move(bytes)),
        properties_(std::move(properties)),
        leaf_(leaf),
        column_(*file.metadata()->schema()->Column(leaf)) {}

  /// The next rows.
  std::vector<page_slice> take(std::size_t rows) {
    std::lock_guard const lock(mutex_);
    std::vector<page_slice> slices;
    while (rows != 0) {
      if (upcoming_.empty() && !read_page()) {
        if (failure_) std::rethrow_exception(failure_);
        throw ::parquet::ParquetException("it does not have the rows that the file states");
      }
      std::shared_ptr<text_page> const& page = upcoming_.front();
      std::size_t const taken = std::min(rows, page->rows() - taken_);
      if (taken != 0) slices.push_back({page, taken_, taken});
      rows -= taken;
      taken_ += taken;
      if (taken_ < page->rows()) break;
      upcoming_.pop_front();
      taken_ = 0;
    }
    return slices;
  }

  /// Decodes those of the pages that no other thread is at.
  static void start_on(std::span<page_slice const> slices) {
    for (page_slice const& slice : slices) {
      slice.page->try_decode();
      if (text_page* const dictionary = slice.page->dictionary()) dictionary->try_decode();
    }
  }

  /// Decodes later pages for as long as it would have to wait for these.
  void await(std::span<page_slice const> slices) {
    for (page_slice const& slice : slices) {
      for (text_page const* const needed : {slice.page.get(), slice.page->dictionary()}) {
        while (needed != nullptr && !needed->is_decoded()) {
          std::shared_ptr<text_page> const later = page_ahead();
          if (!later) break;
          later->try_decode();
        }
      }
      slice.page->await();
    }
  }

 private:
  /// A page is decoded whole, which takes memory for each row.
  static constexpr std::int64_t most_page_rows = 1 << 20;
  static constexpr std::size_t most_pages_ahead = 8;

  static bool is_usual(::parquet::ColumnChunkMetaData const& part) {
    using encodings = ::parquet::Encoding;
    for (encodings::type const each : part.encodings()) {
      bool const is_levels = each == encodings::RLE || each == encodings::BIT_PACKED;
      if (!is_levels && each != encodings::PLAIN && !text_page::is_indices(each)) return false;
    }
    std::int64_t pages = 0;
    for (::parquet::PageEncodingStats const& each : part.encoding_stats())
      pages += each.page_type == ::parquet::PageType::DICTIONARY_PAGE ? 0 : each.count;
    return !part.crypto_metadata() &&
           part.num_values() / std::max<std::int64_t>(pages, 1) <= most_page_rows;
  }

  std::shared_ptr<text_page> page_ahead() {
    std::lock_guard const lock(mutex_);
    for (std::shared_ptr<text_page> const& page : upcoming_) {
      if (!page->is_taken()) return page;
    }
    return upcoming_.size() < most_pages_ahead && read_page() ? upcoming_.back() : nullptr;
  }

  /// A failure is kept for the rows that it belongs to.
  bool read_page() {
    try {
      if (failure_) return false;
      while (rows_left_ == 0) {
        if (next_group_ == file_.metadata()->num_row_groups()) return false;
        open_group();
      }
      upcoming_.push_back(next_page());
      return true;
    } catch (...) {
      failure_ = std::current_exception();
      return false;
    }
  }

  void open_group() {
    group_ = file_.RowGroup(next_group_++);
    dictionary_.reset();
    rows_left_ = group_->metadata()->num_rows();
    if (rows_left_ == 0) return;
    auto const part = group_->metadata()->ColumnChunk(leaf_);
    std::int64_t start = part->data_page_offset();
    if (part->has_dictionary_page() && part->dictionary_page_offset() > 0)
      start = std::min(start, part->dictionary_page_offset());
    std::int64_t const size = part->total_compressed_size();
    require_sound(start >= 0 && size >= 0 && size <= checked(bytes_->GetSize()) - start,
                  "it lies outside the file");
    codec_ = part->compression();
    // Told that they are not compressed, the reader checks pages and leaves them as they are.
    pages_ = ::parquet::PageReader::Open(properties_.GetStream(bytes_, start, size), rows_left_,
                                         ::arrow::Compression::UNCOMPRESSED, properties_, column_);
  }

  std::shared_ptr<text_page> next_page() {
    std::shared_ptr<::parquet::Page> const stored = pages_->NextPage();
    require_sound(stored != nullptr, "it does not have the rows that the file states");
    if (stored->type() == ::parquet::PageType::DICTIONARY_PAGE) {
      require_sound(!dictionary_, "its dictionary is out of place");
      return dictionary_ = std::make_shared<text_page>(group_, leaf_);
    }
    auto const rows = std::dynamic_pointer_cast<::parquet::DataPage>(stored);
    require_sound(rows && rows->num_values() >= 0 && rows->num_values() <= rows_left_,
                  "it does not have the rows that the file states");
    rows_left_ -= rows->num_values();
    return std::make_shared<text_page>(*rows, column_, codec_, dictionary_);
  }

  ::parquet::ParquetFileReader& file_;
  std::shared_ptr<::arrow::io::RandomAccessFile> bytes_;
  ::parquet::ReaderProperties properties_;
  int leaf_;
  ::parquet::ColumnDescriptor const& column_;

  std::mutex mutex_;
  int next_group_ = 0;
  std::shared_ptr<::parquet::RowGroupReader> group_;
  ::arrow::Compression::type codec_ = ::arrow::Compression::UNCOMPRESSED;
  std::unique_ptr<::parquet::PageReader> pages_;
  std::shared_ptr<text_page> dictionary_;
  /// Those of the row group that are in no page yet.
  std::int64_t rows_left_ = 0;
  /// Pages that have been read. The first has had `taken_` of its rows taken.
  std::deque<std::shared_ptr<text_page>> upcoming_;
  std::size_t taken_ = 0;
  std::exception_ptr failure_;
};

}  // namespace sinter::detail::parquet_io
