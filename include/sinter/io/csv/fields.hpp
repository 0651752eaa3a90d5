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

inline constexpr std::string_view stray_text_cause =
    "text follows the closing quote; double a quote that is inside a quoted field";

/// Where the fields of some rows end.
class field_index {
 public:
  /// Indexes up to `rows` rows of `text`, from offset `from` to at most `limit`. The text is
  /// readable for a block beyond that. Returns the rows found; it gives up soon after
  /// `most_fields`.
  [[gnu::noinline]] std::size_t build(char const* text, std::size_t from, std::size_t limit,
                                      char separator, std::size_t rows, std::size_t most_fields) {
    strays_.clear();
    scanner marks(text + from, separator);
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
    return std::min(found, rows);
  }

  /// Field i lies strictly between `bounds()[i]` and `bounds()[i + 1]`. The first bound may be -1.
  [[nodiscard]] std::uint32_t const* bounds() const { return storage_.data<std::uint32_t>(); }
  [[nodiscard]] std::size_t fields() const { return count_; }
  /// The offsets of text that follows a closing quote, in order. Some may be past the last row.
  [[nodiscard]] growable<std::uint32_t> const& strays() const { return strays_; }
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
  growable<std::uint32_t> strays_;
};

/// The text of one field.
struct field_text {
  char* begin;
  char* end;

  /// The field between two bounds, trimmed.
  [[gnu::always_inline]] static field_text between(char* text, std::uint32_t const* bounds) {
    field_text field{text + std::uint32_t{bounds[0] + 1}, text + bounds[1]};
    field.trim();
    return field;
  }

  [[gnu::always_inline]] void trim() {
    while (begin != end && is_blank(*begin)) ++begin;
    while (begin != end && is_blank(end[-1])) --end;
  }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end - begin); }
  [[nodiscard]] bool empty() const { return begin == end; }
  [[nodiscard]] bool is_quoted() const { return !empty() && *begin == '"'; }
  [[nodiscard]] std::string_view view() const { return {begin, size()}; }

  /// Takes off the quotes and undoes doubled ones, in place. False if text follows the closing
  /// quote.
  [[gnu::noinline]] bool unquote() {
    char* const last = end - 1;
    char* read = static_cast<char*>(std::memchr(begin + 1, '"', size() - 1));
    if (read == nullptr) return false;
    char* write = read;
    for (; read < last; ++read) {
      if (*read == '"') {
        ++read;
        if (*read != '"' || read == last) return false;
      }
      *write++ = *read;
    }
    if (*last != '"') return false;
    std::memset(write, '"', static_cast<std::size_t>(last - write));  // keeps line counts right
    *this = {begin + 1, write};
    return true;
  }
};

}  // namespace sinter::detail::csv
