#pragma once

// TFRecord files in streams. <sinter/stream.hpp> leaves this header out, since it needs protozero's
// headers and ISA-L: -lisal.

#include <sinter/io/tfrecord/framing.hpp>
#include <sinter/stream/features/parse_examples.hpp>
#include <sinter/stream/sources/files.hpp>

#include <cstdint>
#include <limits>
#include <string>

namespace sinter::stream {
namespace detail {

/// Hands out the records of a file one by one. Offsets count unpacked bytes.
class record_file {
 public:
  explicit record_file(std::string path) : cutter_(sinter::detail::source_file(std::move(path))) {}

  [[nodiscard]] std::string const& path() const { return cutter_.input().path(); }
  [[nodiscard]] std::uint64_t size() const { return cutter_.input().stored_size(); }
  [[nodiscard]] std::uint64_t offset() const {
    return cutter_.offset() - (block_.bounds.back() - block_.bounds[taken_]);
  }
  void seek(std::uint64_t offset) {
    if (!cutter_.skip_to(offset)) fail({"cannot resume: ", path(), " ends before the position"});
  }

  bool read(std::uint64_t number, std::size_t most_record_bytes, std::string& record) {
    if (taken_ == block_.size()) {
      taken_ = 0;
      cutter_.cut(block_, number,
                  {std::numeric_limits<std::size_t>::max(), block_bytes, most_record_bytes});
      if (block_.size() == 0) return false;
    }
    record += block_.checked_record(taken_++);
    return true;
  }

 private:
  /// Small enough to stay in cache until it is checked and copied.
  static constexpr std::size_t block_bytes = std::size_t{128} << 10U;

  sinter::detail::tfrecord::record_cutter cutter_;
  sinter::detail::tfrecord::record_block block_;
  std::size_t taken_ = 0;
};

struct tfrecord_format {
  std::size_t most_record_bytes;

  static void start(record_file& /*file*/) {}
  bool read(record_file& file, std::uint64_t number, std::string& record) const {
    return file.read(number, most_record_bytes, record);
  }
  void transfer(archive& /*saved*/) {}
};

}  // namespace detail

namespace ops {
struct tfrecords : detail::source_op<"tfrecords", "files"> {};
}  // namespace ops

/// The records of TFRecord files, plain or gzip, as strings of bytes. Each is checked against its
/// checksum.
template <class = void>
auto tfrecords(paths files, tfrecord_options options = {}) {
  using source = detail::file_source<detail::tfrecord_format, detail::record_file>;
  return detail::make_source<ops::tfrecords>(
      source{std::move(files), {options.limits.record_bytes}});
}

}  // namespace sinter::stream
