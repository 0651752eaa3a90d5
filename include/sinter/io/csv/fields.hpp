#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/growable.hpp>
#include <sinter/core/stop_point.hpp>
#include <sinter/io/csv/scanner.hpp>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace sinter::detail::csv {

/// Where the fields of some rows end.
class field_index {
 public:
  /// Indexes up to `rows` rows of `text`, from offset `from` to at most `limit`. The text is
  /// readable for a block beyond that. Returns the rows found; it gives up soon after
  /// `most_fields`.
  [[gnu::noinline]] std::size_t build(char const* text, std::size_t from, std::size_t limit,
                                      dialect const& spelt, std::size_t rows,
                                      std::size_t most_fields) {
    strays_.clear();
    scanner marks(text + from, spelt);
    std::size_t count = 1;
    std::size_t found = 0;
    storage_.reserve(4096);
    auto* ends = storage_.data<std::uint32_t>();
    std::size_t room = storage_.capacity() / sizeof *ends;
    ends[0] = static_cast<std::uint32_t>(from) - 1;

    for (std::size_t at = from; found < rows && at < limit && count <= most_fields;
         at += block_bytes) {
      stop_point(at / block_bytes);
      block_marks const block = marks.next_block();
      std::uint64_t bits = block.separators | block.row_ends;
      auto const row_ends = static_cast<std::size_t>(std::popcount(block.row_ends));
      if (found + row_ends >= rows) bits &= through_nth_bit(block.row_ends, rows - found);
      found += row_ends;
      if (block.strays != 0) [[unlikely]]
        note_strays(block.strays, at);

      if (count + block_bytes > room) {
        storage_.reserve((count + block_bytes) * sizeof *ends, count * sizeof *ends);
        ends = storage_.data<std::uint32_t>();
        room = storage_.capacity() / sizeof *ends;
      }
      count += write_offsets(bits, static_cast<std::uint32_t>(at), ends + count);
    }
    count_ = count - 1;
    spans_lines_ = marks.has_quoted_line_end();
    return std::min(found, rows);
  }

  /// Field i lies strictly between `bounds()[i]` and `bounds()[i + 1]`. The first bound may be -1.
  [[nodiscard]] std::uint32_t const* bounds() const { return storage_.data<std::uint32_t>(); }
  [[nodiscard]] std::size_t fields() const { return count_; }
  /// The offsets of text that follows a closing quote, in order. Some may be past the last row.
  [[nodiscard]] growable<std::uint32_t> const& strays() const { return strays_; }
  /// False if no row has a line end inside quotes.
  [[nodiscard]] bool spans_lines() const { return spans_lines_; }
  /// The offset after the last row.
  [[nodiscard]] std::size_t end() const { return std::uint32_t{bounds()[count_] + 1}; }

 private:
  [[gnu::cold]] void note_strays(std::uint64_t bits, std::size_t base) {
    for (; bits != 0; bits &= bits - 1)
      strays_.push_back(static_cast<std::uint32_t>(base) +
                        static_cast<std::uint32_t>(std::countr_zero(bits)));
  }

  /// Writes more than it needs to, since that is cheaper than a loop whose length is unpredictable.
  [[gnu::always_inline]] static std::size_t write_offsets(std::uint64_t bits, std::uint32_t base,
                                                          std::uint32_t* out) {
    auto const count = static_cast<std::size_t>(std::popcount(bits));
#if defined(__AVX512VBMI2__)
    __m512i const positions = _mm512_set_epi64(
        0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
        0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    alignas(64) std::uint8_t packed[block_bytes];
    _mm512_store_si512(packed, _mm512_maskz_compress_epi8(bits, positions));
    std::size_t first = 0;
    do {
      __m128i const sixteen = _mm_load_si128(reinterpret_cast<__m128i const*>(packed + first));
      __m512i const offsets = _mm512_maskz_cvtepu8_epi32(0xFFFF, sixteen);
      _mm512_storeu_si512(out + first,
                          _mm512_add_epi32(offsets, _mm512_set1_epi32(static_cast<int>(base))));
    } while ((first += 16) < count);
#else
    // Volatile, because gathering the offsets into a vector is slower than storing them.
    std::uint32_t volatile* const each = out;
    auto const write_four = [&](std::size_t first) {
#pragma GCC unroll 4
      for (std::size_t i = first; i < first + 4; ++i) {
        // The top bit spares the count a test for zero.
        each[i] = base + static_cast<std::uint32_t>(__builtin_ctzll(bits | 1ULL << 63U));
        bits &= bits - 1;
      }
    };
    write_four(0);
    write_four(4);
    write_four(8);
    for (std::size_t first = 12; first < count; first += 4) write_four(first);
#endif
    return count;
  }

  buffer storage_;
  std::size_t count_ = 0;
  bool spans_lines_ = false;
  growable<std::uint32_t> strays_;
};

/// The text between two bounds. They are equal for a field that a short row leaves out.
[[gnu::always_inline]] inline std::string_view field_between(char const* text,
                                                             std::uint32_t const* bounds) {
  std::uint32_t const begin = bounds[0] + 1;
  return {text + begin, begin < bounds[1] ? bounds[1] - begin : 0};
}

}  // namespace sinter::detail::csv
