#pragma once

#include <sinter/core/simd.hpp>
#include <sinter/io/csv/dialect.hpp>

#if defined(__PCLMUL__)
#include <wmmintrin.h>
#endif

#include <bit>
#include <cstdint>
#include <string_view>

// Finds the structure of CSV text 64 bytes at a time, as bit masks. Cutting a file into chunks and
// splitting rows into fields both use it, so they cannot disagree about quotes.

namespace sinter::detail::csv {

/// Every bit up to and including the `count`th one of `bits`.
inline std::uint64_t through_nth_bit(std::uint64_t bits, std::size_t count) {
  for (; count > 1; --count) bits &= bits - 1;
  return bits ^ (bits - 1);
}

struct block_marks {
  /// Separators outside quotes.
  std::uint64_t separators;
  /// The first line end outside quotes after each row. Blank rows, and rows of separators alone,
  /// have none; so neither has the LF of a CRLF.
  std::uint64_t row_ends;
  /// Every CR and LF.
  std::uint64_t returns;
  std::uint64_t feeds;
  /// Text that follows a closing quote. It most often means that the opening one was a stray.
  std::uint64_t strays;
  /// Every CR and LF outside quotes.
  std::uint64_t line_ends;
};

/// It starts at the start of a row.
class scanner {
 public:
  /// `marks` outlives it.
  scanner(char const* text, dialect const& marks)
      : start_(text),
        next_(text),
        dialect_(&marks),
        separator_(marks.separator),
        is_usual_(marks.is_usual()),
        quotes_seen_(is_usual_ ? 0 : 1) {}

  /// For text that has moved.
  void rebase(char const* text) {
    next_ = text + offset();
    start_ = text;
  }
  [[nodiscard]] std::size_t offset() const { return static_cast<std::size_t>(next_ - start_); }
  [[nodiscard]] bool in_quotes() const { return inside_ != 0 || walk_.in_quotes; }
  /// Whether a line has ended inside quotes so far.
  [[nodiscard]] bool has_quoted_line_end() const { return quoted_line_ends_ != 0; }

  /// Whether the unfinished row has more than blanks and separators.
  [[nodiscard]] bool has_content() const { return has_content_ != 0; }

  [[gnu::always_inline]] block_marks next_block() {
    std::uint64_t const returns = equal_bits(next_, '\r');
    std::uint64_t const feeds = equal_bits(next_, '\n');
    std::uint64_t separators = equal_bits(next_, separator_);
    std::uint64_t line_ends = returns | feeds;
    std::uint64_t content = ~(separators | line_ends | equal_bits(next_, ' ', '\t'));

    std::uint64_t strays = 0;
    std::uint64_t quotes = equal_bits(next_, '"');
    quotes_seen_ |= quotes;
    if (quotes_seen_ != 0) {
      std::uint64_t quoted = 0;
      if (is_usual_) [[likely]] {
        quoted = quoted_bytes(quotes, separators | line_ends);
      } else {
        walked_block const walked =
            walk_block(*dialect_, start_, offset(), walk_, content, line_ends);
        walk_ = walked.state;
        quoted = walked.literal;
        quotes = walked.quotes;
        content &= ~walked.comments;
        separators = walked.separators;
      }
      std::uint64_t const spaces = ~(content | separators | line_ends);
      strays = next_after(quotes & ~quoted, spaces) & content & ~quotes;
      separators &= ~quoted;
      quoted_line_ends_ |= line_ends & quoted;
      line_ends &= ~quoted;
    }

    // Adding a content bit to the run of ones that is its line carries into the line's end.
    std::uint64_t sum = 0;
    bool const carries = __builtin_add_overflow(~line_ends, content, &sum);
    has_content_ =
        std::uint64_t{carries} | std::uint64_t{__builtin_add_overflow(sum, has_content_, &sum)};
    next_ += block_bytes;
    return {separators, sum & line_ends, returns, feeds, strays, line_ends};
  }

 private:
  /// Each bit becomes the parity of the bits up to it.
  [[gnu::always_inline]] static std::uint64_t running_parity(std::uint64_t bits) {
#if defined(__PCLMUL__)
    __m128i const ones = _mm_set1_epi8(-1);
    __m128i const product =
        _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<std::int64_t>(bits)), ones, 0);
    return static_cast<std::uint64_t>(_mm_cvtsi128_si64(product));
#else
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
#endif
  }

  /// The first byte after each closing quote that is not a space.
  [[gnu::always_inline]] std::uint64_t next_after(std::uint64_t closing, std::uint64_t spaces) {
    std::uint64_t sum = 0;
    bool const carries = __builtin_add_overflow(closing << 1U | is_closed_, spaces, &sum);
    is_closed_ = closing >> 63U | std::uint64_t{carries};
    return sum & ~spaces;
  }

  /// A quote opens only at the start of a field, or as the second of a doubled pair. Any other
  /// outside quotes is plain text, as in `5" nail`, and is taken out of `quotes`.
  [[gnu::always_inline]] std::uint64_t quoted_bytes(std::uint64_t& quotes,
                                                    std::uint64_t boundaries) {
    std::uint64_t quoted = running_parity(quotes) ^ inside_;
    std::uint64_t unsure = quotes & quoted & ~((boundaries | quotes) << 1U);
    while (unsure != 0) {
      std::uint64_t const bit = unsure & -unsure;
      char const* const quote = next_ + std::countr_zero(bit);
      if ((bit != 1 || after_closing_ != offset()) && !starts_field(start_, quote, separator_)) {
        quotes ^= bit;
        quoted = running_parity(quotes) ^ inside_;
      }
      unsure = quotes & quoted & ~((boundaries | quotes) << 1U) & ~(bit | (bit - 1));
    }
    inside_ = 0 - (quoted >> 63U);
    if ((quotes & ~quoted) >> 63U != 0) after_closing_ = offset() + block_bytes;
    return quoted;
  }

  char const* start_;
  char const* next_;
  dialect const* dialect_;
  char separator_;
  bool is_usual_;
  /// Once a quote has come, every block is treated as having some: asking each would mispredict.
  std::uint64_t quotes_seen_;
  std::uint64_t quoted_line_ends_ = 0;
  /// All ones inside quotes.
  std::uint64_t inside_ = 0;
  std::uint64_t has_content_ = 0;
  /// 1 if only spaces have come since a closing quote.
  std::uint64_t is_closed_ = 0;
  /// Where the last block that ended with a closing quote ended.
  std::size_t after_closing_ = 0;
  walk_state walk_;
};

/// Counts lines as an editor does: CR, LF and CRLF each end one.
struct line_counter {
  std::uint64_t line = 1;
  bool after_return = false;

  /// The bytes of the next block that end a line, quoted or not.
  [[nodiscard, gnu::always_inline]] std::uint64_t ends_in(block_marks const& marks) const {
    return marks.returns | (marks.feeds & ~(marks.returns << 1U | std::uint64_t{after_return}));
  }

  /// Passes the bytes of a block that `within`, a run of low bits, selects.
  [[gnu::always_inline]] void pass(block_marks const& marks, std::uint64_t within) {
    line += static_cast<unsigned>(std::popcount(ends_in(marks) & within));
    after_return = (marks.returns & within & ~(within >> 1U)) != 0;
  }

  [[gnu::noinline]] void pass(std::string_view text) {
    for (; text.size() >= block_bytes; text.remove_prefix(block_bytes)) {
      pass({0, 0, bits_of(text.data(), '\r'), bits_of(text.data(), '\n'), 0, 0}, ~std::uint64_t{0});
    }
    for (char const byte : text) {
      line += byte == '\r' || (byte == '\n' && !after_return) ? 1 : 0;
      after_return = byte == '\r';
    }
  }
};

}  // namespace sinter::detail::csv
