#pragma once

#include <sinter/core/limits.hpp>
#include <sinter/io/files/input.hpp>
#include <sinter/io/gzip.hpp>

#include <isa-l/crc.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

// A TFRecord file is a run of records: a length of 8 bytes, its checksum, that many bytes, and
// their checksum. All numbers are little-endian.

namespace sinter {

struct tfrecord_options {
  /// Reads an optional column that no record names as missing. Otherwise it is taken for a
  /// misspelling, which is an error.
  bool allow_absent_features = false;
  /// `record_bytes` applies.
  sinter::limits limits{};
};

namespace detail::tfrecord {

inline constexpr std::size_t length_bytes = 8;
inline constexpr std::size_t checksum_bytes = 4;
inline constexpr std::size_t header_bytes = length_bytes + checksum_bytes;

/// CRC-32C, rotated and offset as the format asks.
inline std::uint32_t masked_checksum(std::string_view bytes) {
  std::uint32_t state = ~0U;
  while (!bytes.empty()) {
    std::size_t const size = std::min(bytes.size(), gzip::most_at_once);
    state = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())),
                        static_cast<int>(size), state);
    bytes.remove_prefix(size);
  }
  return std::rotr(~state, 15) + 0xA282EAD8U;
}

/// Whether `bytes` are followed by their checksum.
inline bool is_intact(std::string_view bytes) {
  std::uint32_t stored = 0;
  std::memcpy(&stored, bytes.data() + bytes.size(), sizeof stored);
  return stored == masked_checksum(bytes);
}

/// Fills in the frame around `size` bytes that lie `header_bytes` after `record`.
inline void write_frame(char* record, std::uint64_t size) {
  auto const seal = [](char* bytes, std::size_t count) {
    std::uint32_t const checksum = masked_checksum({bytes, count});
    std::memcpy(bytes + count, &checksum, sizeof checksum);
  };
  std::memcpy(record, &size, length_bytes);
  seal(record, length_bytes);
  seal(record + header_bytes, size);
}

/// Whole records of one file. Their lengths have been checked.
struct record_block {
  std::string path;
  /// The first record of a file is number 1.
  std::uint64_t first_number = 1;
  byte_buffer bytes;
  /// Where each record starts, and the last one ends.
  std::vector<std::size_t> bounds{0};

  [[nodiscard]] std::size_t size() const { return bounds.size() - 1; }

  [[nodiscard, gnu::cold]] std::string place(std::size_t index) const {
    return join({path, ", record ", std::to_string(first_number + index)});
  }

  [[nodiscard]] std::string_view unchecked_record(std::size_t index) const {
    std::size_t const begin = bounds[index] + header_bytes;
    return {bytes.data() + begin, bounds[index + 1] - checksum_bytes - begin};
  }

  /// Checking here, not while cutting, lets threads do it side by side.
  [[nodiscard]] std::string_view checked_record(std::size_t index) const {
    std::string_view const record = unchecked_record(index);
    if (!is_intact(record))
      fail({place(index), ": the record is corrupted: its checksum is wrong"});
    return record;
  }
};

struct block_limits {
  std::size_t records;
  /// A block ends with the record that reaches this.
  std::size_t enough_bytes;
  /// A longer record is an error.
  std::size_t record_bytes;
};

/// Reads a file in order, and cuts it into blocks of records.
class record_cutter {
 public:
  explicit record_cutter(source_file file, interruption interrupted = {})
      : input_(std::move(file), {.name = "TFRecord", .is_plain = &starts_with_length},
               interrupted) {}

  [[nodiscard]] input_stream const& input() const { return input_; }
  /// Where the next block starts, in unpacked bytes.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  /// Before the first block. False if the file ends first.
  bool skip_to(std::uint64_t offset) {
    offset_ = offset;
    return input_.skip(offset);
  }

  /// The block is empty at the end. A failure waits until the records before it have been taken.
  void cut(record_block& block, std::uint64_t first_number, block_limits const& most) {
    block.path = input_.path();
    block.first_number = first_number;
    block.bounds.assign(1, 0);
    if (failure_) std::rethrow_exception(failure_);
    block.bytes.resize(0);
    block.bytes.append(ahead_);
    try {
      while (block.size() < most.records && block.bounds.back() < most.enough_bytes) {
        if (!add_record(block, most)) break;
      }
    } catch (error const&) {
      failure_ = std::current_exception();
      if (block.size() == 0) throw;
    }
    ahead_ = failure_ ? std::string_view() : block.bytes.view().substr(block.bounds.back());
    offset_ += block.bounds.back();
  }

 private:
  /// Small enough for the lengths in it to be walked while it is in cache.
  static constexpr std::size_t read_size = std::size_t{128} << 10U;

  /// A record of 35,615 bytes starts as gzip does.
  static bool starts_with_length(std::string_view start) {
    return start.size() >= header_bytes && is_intact(start.substr(0, length_bytes));
  }

  bool add_record(record_block& block, block_limits const& most) {
    std::size_t const start = block.bounds.back();
    bool const has_header = fill(block.bytes, start + header_bytes, most.enough_bytes);
    std::string_view const header = block.bytes.view().substr(start, header_bytes);
    if (header.empty()) return false;
    if (!starts_with_length(header)) refuse_header(block, header, has_header);

    std::uint64_t length = 0;
    std::memcpy(&length, header.data(), sizeof length);
    if (length > std::min<std::uint64_t>(most.record_bytes, std::uint64_t{1} << 62U)) {
      fail({block.place(block.size()), ": the record claims ", std::to_string(length),
            " bytes, but the limit is ", std::to_string(most.record_bytes),
            "; raise .limits.record_bytes if that is right"});
    }
    std::size_t const end = start + header_bytes + length + checksum_bytes;
    if (!fill(block.bytes, end, most.enough_bytes))
      fail({block.place(block.size()), ": the file is truncated: it ends inside this record"});
    block.bounds.push_back(end);
    return true;
  }

  /// Memory grows only as bytes really arrive, and a tiny file takes little. False if the file ends
  /// before `size`.
  bool fill(byte_buffer& bytes, std::size_t size, std::size_t enough_bytes) {
    while (bytes.size() < size) {
      std::size_t const step = std::min(
          {read_size, std::max(size, enough_bytes) - bytes.size(), 8 * input_.stored_size() + 1});
      std::size_t const got = input_.read(bytes.room(step), step);
      if (got == 0) return false;
      bytes.resize(bytes.size() + got);
    }
    return true;
  }

  [[noreturn, gnu::cold]] void refuse_header(record_block const& block, std::string_view header,
                                             bool is_whole) const {
    if (offset_ != 0 || block.size() != 0) {
      fail({block.place(block.size()),
            is_whole ? ": the record is corrupted: its length fails its checksum"
                     : ": the file is truncated: it ends inside this record"});
    }
    // RFC 1950: method 8, and two bytes that are a multiple of 31.
    auto const byte = [&](std::size_t i) { return static_cast<unsigned char>(header[i]); };
    if (header.size() > 1 && byte(0) == 0x78 && (byte(0) * 256 + byte(1)) % 31 == 0)
      fail(
          {block.path, ": the file seems to be compressed with ZLIB; write it with GZIP or plain"});
    fail({block.path, is_whole ? ": not a TFRecord file, or its first record is corrupted"
                               : ": not a TFRecord file, or it is truncated in its first record"});
  }

  input_stream input_;
  /// Bytes that have been read but are in no block.
  std::string ahead_;
  std::uint64_t offset_ = 0;
  std::exception_ptr failure_;
};

}  // namespace detail::tfrecord
}  // namespace sinter
