// Any bytes as a saved pipeline. Most inputs get a right checksum, and many a right frame around
// one statistic's bytes, so that the readers behind those are reached. Whatever loads must serve
// rows, and save to a file that loads.

#include "load_pipeline.hpp"

#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

namespace sn = sinter;
using entries = std::vector<std::pair<std::uint64_t, std::string>>;

struct good_file {
  std::string whole = fuzz::fit_example().to_bytes();
  std::string payload =
      whole.substr(sn::detail::sealed_header_size, whole.size() - sn::detail::sealed_header_size -
                                                       sn::detail::sealed_checksum_size);
  std::vector<std::pair<std::string, std::uint64_t>> outputs;
  entries values;

  good_file() { (sn::byte_reader(payload))(outputs, values); }

  /// The first byte of an input picks a part: the file, its payload, or one value.
  [[nodiscard]] std::size_t part_for(unsigned choice) const { return choice % (2 + values.size()); }

  [[nodiscard]] std::string const& bytes_of(std::size_t part) const {
    return part == 0 ? whole : part == 1 ? payload : values[part - 2].second;
  }

  [[nodiscard]] std::string with(std::size_t part, std::string_view bytes) const {
    if (part == 0) return std::string(bytes);
    if (part == 1) return sn::detail::sealed_bytes(sn::detail::fitted_format, bytes);
    entries changed = values;
    changed[part - 2].second = bytes;
    sn::byte_writer out;
    out(outputs, changed);
    return with(1, out.bytes());
  }
};

good_file const& good() {
  static good_file const file;
  return file;
}

}  // namespace

/// Now and then starts afresh from a part of a good file.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  if (most > 1 && (size < 2 || seed % 32 == 0)) {
    data[0] = static_cast<std::uint8_t>(seed >> 8U);
    size =
        1 +
        good().bytes_of(good().part_for(data[0])).copy(reinterpret_cast<char*>(data) + 1, most - 1);
  }
  return LLVMFuzzerMutate(data, size, most);
}

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  if (size == 0) return 0;
  std::string const file =
      good().with(good().part_for(data[0]), {reinterpret_cast<char const*>(data) + 1, size - 1});
  auto const loaded = sn::try_load_bytes(fuzz::features{}, file);
  if (!loaded) return 0;
  fuzz::serve_examples(*loaded);
  if (!sn::try_load_bytes(fuzz::features{}, loaded->to_bytes())) std::abort();
  return 0;
}
// NOLINTEND(readability-identifier-naming)
