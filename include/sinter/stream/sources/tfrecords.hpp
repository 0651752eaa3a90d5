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

class tfrecord_reader;

struct tfrecord_format {
  using reader = tfrecord_reader;

  std::size_t most_record_bytes;

  void transfer(archive& /*saved*/) {}
};

/// Hands out the records of a file one by one. Offsets count unpacked bytes.
class tfrecord_reader {
 public:
  tfrecord_reader(tfrecord_format format, source_file const& file, stop_flag const* stop)
      : format_(format), cutter_(file, interruption_by(stop)) {}

  static void start() {}
  [[nodiscard]] std::uint64_t offset() const {
    return cutter_.offset() - (block_.bounds.back() - block_.bounds[taken_]);
  }
  bool skip_to(std::uint64_t offset) { return cutter_.skip_to(offset); }

  static void check(std::uint64_t /*number*/, std::string_view /*record*/) {}

  bool read(std::uint64_t number, std::string& record) {
    if (taken_ == block_.size()) {
      taken_ = 0;
      cutter_.cut(
          block_, number,
          {std::numeric_limits<std::size_t>::max(), block_bytes, format_.most_record_bytes});
      if (block_.size() == 0) return false;
    }
    record += block_.checked_record(taken_++);
    return true;
  }

 private:
  /// Small enough to stay in cache until it is checked and copied.
  static constexpr std::size_t block_bytes = std::size_t{128} << 10U;

  tfrecord_format format_;
  sinter::detail::tfrecord::record_cutter cutter_;
  sinter::detail::tfrecord::record_block block_;
  std::size_t taken_ = 0;
};

}  // namespace detail

namespace ops {
struct tfrecords : detail::source_op<"tfrecords", "files"> {};
}  // namespace ops

/// The records of TFRecord files, plain or gzip, as strings of bytes. Each is checked against its
/// checksum.
template <class = void>
auto tfrecords(paths const& files, tfrecord_options options = {}) {
  using source = detail::file_source<detail::tfrecord_format>;
  return detail::make_source<ops::tfrecords>(source(files, {options.limits.record_bytes}));
}

}  // namespace sinter::stream
