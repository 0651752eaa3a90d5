#pragma once

#include <sinter/stream/sources/files.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sinter::stream {

struct record_options {
  /// Bytes to leave out at each end of every file.
  std::int64_t header_bytes = 0;
  std::int64_t footer_bytes = 0;
  /// Takes each file as it is stored, even if it starts as gzip or an archive does.
  bool raw = false;
};

namespace detail {

class fixed_length_reader;

struct fixed_length_format {
  using reader = fixed_length_reader;

  std::uint64_t record_bytes;
  std::uint64_t header_bytes;
  std::uint64_t footer_bytes;
  bool is_raw;

  void transfer(archive& saved) const {
    for (std::uint64_t const bytes : {record_bytes, header_bytes, footer_bytes}) {
      saved.expect(bytes, "layout of records");
    }
    if (saved.version() > 1) saved.expect(is_raw ? 1 : 0, "value of .raw");
  }
};

class fixed_length_reader {
 public:
  fixed_length_reader(fixed_length_format const& format, source_file const& file,
                      stop_flag const* stop)
      : format_(format), file_(open(file, stop)) {}

  void start() {
    std::uint64_t const ends = format_.header_bytes + format_.footer_bytes;
    if (size_ < ends) {
      fail({file_.path(), ": its ", std::to_string(size_),
            " bytes are too few for the header and footer"});
    }
    if ((size_ - ends) % format_.record_bytes != 0) {
      fail({file_.path(), ": its body of ", std::to_string(size_ - ends),
            " bytes is not a whole number of records of ", std::to_string(format_.record_bytes),
            " bytes"});
    }
    file_.skip_to(format_.header_bytes);
  }
  [[nodiscard]] std::uint64_t offset() const { return file_.offset(); }
  bool skip_to(std::uint64_t offset) { return file_.skip_to(offset); }

  bool read(std::uint64_t number, std::string& record) {
    if (file_.offset() + format_.footer_bytes >= size_) return false;
    record.reserve(format_.record_bytes);
    while (record.size() < format_.record_bytes) {
      std::string_view const bytes = file_.peek().substr(0, format_.record_bytes - record.size());
      if (bytes.empty())
        fail({file_.path(), ", record ", std::to_string(number), ": the file ends inside it"});
      record += bytes;
      file_.consume(bytes.size());
    }
    return true;
  }

  static void check(std::uint64_t /*number*/, std::string_view /*record*/) {}

 private:
  static bool is_anything(std::string_view /*start*/) { return true; }

  /// Two bytes match by chance too often, so gzip's method and unused flags must fit as well.
  static bool only_resembles_gzip(std::string_view start) {
    bool const fits = start.size() > 3 && start[2] == 8 && (start[3] & 0xE0) == 0;
    return start.starts_with(sinter::detail::gzip_signature) && !fits;
  }

  /// Also sets `size_`. gzip does not state it reliably, so such a file is unpacked once to count.
  input_stream open(source_file const& file, stop_flag const* stop) {
    size_ = file.stamp().size;
    file_format const expected{.name = "fixed-length records",
                               .is_plain = format_.is_raw ? &is_anything : &only_resembles_gzip};
    try {
      input_stream input(file, expected, interruption_by(stop));
      if (input.is_as_stored()) return input;
      input.skip(~std::uint64_t{0});
      size_ = input.offset();
      return {file, expected, interruption_by(stop)};
    } catch (stopped const&) {
      throw;
    } catch (error const& failure) {
      if (format_.is_raw) throw;
      fail({failure.what(), "; or, if its records only look like that, set .raw"});
    }
  }

  fixed_length_format format_;
  /// Unpacked.
  std::uint64_t size_ = 0;
  input_file file_;
};

}  // namespace detail

namespace ops {
struct fixed_length_records : detail::source_op<"fixed_length_records", "files"> {};
}  // namespace ops

/// The records of the files, as strings of bytes. A file that does not divide into whole records
/// fails before its first.
template <class = void>
auto fixed_length_records(paths const& files, std::int64_t record_bytes,
                          record_options options = {}) {
  detail::fixed_length_format const format{
      detail::at_least(1, record_bytes, "fixed_length_records: the record size"),
      detail::at_least(0, options.header_bytes, "fixed_length_records: header_bytes"),
      detail::at_least(0, options.footer_bytes, "fixed_length_records: footer_bytes"), options.raw};
  return detail::make_source<ops::fixed_length_records>(
      detail::file_source<detail::fixed_length_format>(files, format));
}

}  // namespace sinter::stream
