#pragma once

#include <sinter/stream/sources/files.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sinter::stream {

/// Bytes to leave out at each end of every file.
struct record_options {
  std::int64_t header_bytes = 0;
  std::int64_t footer_bytes = 0;
};

namespace detail {

struct fixed_length_format {
  std::uint64_t record_bytes;
  std::uint64_t header_bytes;
  std::uint64_t footer_bytes;

  void start(input_file& file) const {
    if (!file.is_regular()) fail({file.path(), ": fixed-length records need a regular file"});
    if (file.size() < header_bytes + footer_bytes) {
      fail({file.path(), ": its ", std::to_string(file.size()),
            " bytes are too few for the header and footer"});
    }
    std::uint64_t const body = file.size() - header_bytes - footer_bytes;
    if (body % record_bytes != 0) {
      fail({file.path(), ": its body of ", std::to_string(body),
            " bytes is not a whole number of records of ", std::to_string(record_bytes), " bytes"});
    }
    file.seek(header_bytes);
  }

  bool read(input_file& file, std::uint64_t number, std::string& record) const {
    if (file.offset() + footer_bytes >= file.size()) return false;
    record.reserve(record_bytes);
    while (record.size() < record_bytes) {
      std::string_view const bytes = file.peek().substr(0, record_bytes - record.size());
      if (bytes.empty()) {
        fail(
            {file.path(), ", record ", std::to_string(number), ": the file shrank as it was read"});
      }
      record += bytes;
      file.consume(bytes.size());
    }
    return true;
  }

  void transfer(archive& saved) const {
    for (std::uint64_t const bytes : {record_bytes, header_bytes, footer_bytes}) {
      saved.expect(bytes, "layout of records");
    }
  }
};

}  // namespace detail

namespace ops {
struct fixed_length_records : detail::source_op<"fixed_length_records", "files"> {};
}  // namespace ops

/// The records of the files, as strings of bytes. A file that does not divide into whole records
/// fails before its first.
template <class = void>
auto fixed_length_records(paths files, std::int64_t record_bytes, record_options options = {}) {
  detail::fixed_length_format const format{
      detail::at_least(1, record_bytes, "fixed_length_records: the record size"),
      detail::at_least(0, options.header_bytes, "fixed_length_records: header_bytes"),
      detail::at_least(0, options.footer_bytes, "fixed_length_records: footer_bytes")};
  return detail::make_source<ops::fixed_length_records>(
      detail::file_source<detail::fixed_length_format>{std::move(files), format});
}

}  // namespace sinter::stream
