// Any bytes as a TFRecord file. Where blocks are cut must change neither the records nor the error.

#include <sinter/io/tfrecord/source.hpp>

#include <cstdint>
#include <cstdlib>

namespace {

namespace sn = sinter;
namespace format = sinter::detail::tfrecord;
using sn::detail::source_file;

/// A fuzzer cannot guess checksums, so this corrects all that the lengths lead to.
void mend_checksums(std::string& file) {
  for (std::size_t at = 0; file.size() - at >= format::header_bytes;) {
    std::uint64_t length = 0;
    std::memcpy(&length, file.data() + at, sizeof length);
    std::uint32_t const checksum = format::masked_checksum({file.data() + at, sizeof length});
    std::memcpy(file.data() + at + sizeof length, &checksum, sizeof checksum);
    std::size_t const frame = format::header_bytes + format::checksum_bytes;
    if (length > file.size() || at + length + frame > file.size()) return;
    format::write_frame(file.data() + at, length);
    at += length + frame;
  }
}

/// The records, and then the error if there is one.
std::vector<std::string> records_of(std::string_view file, format::block_limits const& most) {
  std::vector<std::string> records;
  try {
    format::record_cutter cutter(source_file::in_memory("file", file));
    format::record_block block;
    do {
      cutter.cut(block, records.size() + 1, most);
      for (std::size_t i = 0; i < block.size(); ++i) records.emplace_back(block.checked_record(i));
    } while (block.size() != 0);
  } catch (sn::error const& failure) {
    records.emplace_back(failure.what());
  }
  return records;
}

void scan(std::string_view file) {
  static constexpr sn::column_spec columns[] = {{"a", list_of(sn::element_type::float32), true},
                                                {"b", sn::element_type::string, true}};
  source_file const twice = source_file::in_memory("file", file);
  try {
    auto const scan = sn::tfrecord_source({twice, twice}, {}).open(columns);
    auto const reader = scan->make_reader();
    while (std::size_t left = reader->claim()) {
      for (std::size_t rows = 0; left != 0; left -= rows)
        reader->next_tile(rows = std::min<std::size_t>(left, 3));
    }
  } catch (sn::error const&) {  // NOLINT(bugprone-empty-catch): refusing is right
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  std::string file(reinterpret_cast<char const*>(data), size);
  std::size_t const limit = sn::limits{}.record_bytes;
  for (bool const is_mended : {false, true}) {
    if (is_mended) mend_checksums(file);
    // Damaged gzip fails at some point after the damage, which depends on how much is asked for.
    bool const differ =
        records_of(file, {100, 4096, limit}) != records_of(file, {2, 1 + size % 40, limit});
    if (differ && !file.starts_with("\x1F\x8B")) std::abort();
    scan(file);
  }
  return 0;
}
