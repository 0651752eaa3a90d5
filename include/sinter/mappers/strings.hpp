#pragma once

#include <sinter/core/simd.hpp>
#include <sinter/mappers/text_operand.hpp>

#include <bit>
#include <cstring>

// Text is bytes. Only ASCII has case or is white space, so UTF-8 passes through whole.

namespace sinter {

struct split_options {
  /// Split at each occurrence of this text, and keep empty pieces.
  short_text separator{};
  /// Or split at any of these ASCII characters, and drop empty pieces. With neither option, they
  /// are the white space.
  short_text any_of{};
};

namespace detail {

inline constexpr text white_space = " \t\n\v\f\r";

[[gnu::always_inline]] inline bool is_white(char byte) {
  return byte == ' ' || static_cast<unsigned char>(byte - '\t') <= '\r' - '\t';
}

/// Lowers `Size` bytes.
template <std::size_t Size>
[[gnu::always_inline]] inline void lower_bytes(char const* from, char* to) {
  using bytes = typename compiler_vector<unsigned char, Size>::type;
  bytes run;
  std::memcpy(&run, from, Size);
  run |= std::bit_cast<bytes>(bytes(run - 'A') < 26) & 0x20;
  std::memcpy(to, &run, Size);
}

/// The pieces between runs of `Delimiters`.
template <text Delimiters>
struct split_at_any {
  static constexpr std::string_view delimiters = label_of<Delimiters>.text;
  static constexpr attribute attributes[] = {{"any_of", delimiters}};

  /// It finds the ends of the pieces as bits, for 64 bytes at a time.
  template <class Use>
  [[gnu::always_inline]] static void for_each_piece(std::string_view whole, Use use) {
    char const* start = nullptr;
    for (std::size_t at = 0; at <= whole.size(); at += 64) {
      char const* const block = whole.data() + at;
      std::uint64_t const outside = delimiter_bits(block, whole.size() - at);
      std::uint64_t edges = outside ^ (outside << 1U | std::uint64_t{start == nullptr});
      for (; edges != 0; edges &= edges - 1) {
        if (start == nullptr) {
          start = block + std::countr_zero(edges);
          edges &= edges - 1;
          if (edges == 0) break;
        }
        use(std::string_view(std::exchange(start, nullptr), block + std::countr_zero(edges)));
      }
    }
  }

 private:
  /// Whatever is past the end counts as a delimiter.
  [[gnu::always_inline]] static std::uint64_t delimiter_bits(char const* block, std::size_t left) {
    std::uint64_t bits = 0;
    char last[64];
    if (left < 64) {
      std::memset(last, 0, sizeof last);
      std::string_view(block, left).copy(last, left);
      block = last;
      bits = ~std::uint64_t{0} << left;
    }
#pragma GCC unroll 16
    for (char const delimiter : delimiters) bits |= equal_bits(block, delimiter);
    return bits;
  }
};

/// The pieces between occurrences of `Separator`.
template <text Separator>
struct split_at {
  static constexpr std::string_view separator = label_of<Separator>.text;
  static constexpr attribute attributes[] = {{"separator", separator}};

  template <class Use>
  [[gnu::always_inline]] static void for_each_piece(std::string_view rest, Use use) {
    for (;;) {
      std::size_t const end =
          separator.size() == 1 ? rest.find(separator[0]) : rest.find(separator);
      use(rest.substr(0, end));
      if (end == std::string_view::npos) return;
      rest.remove_prefix(end + separator.size());
    }
  }
};

constexpr bool is_ascii(short_text const& given) {
  for (char const each : given.chars) {
    if (static_cast<unsigned char>(each) >= 0x80) return false;
  }
  return true;
}

}  // namespace detail

namespace functions {

struct strip : row_function<std::string_view(std::string_view), evaluation::guarded> {
  static constexpr std::string_view name = "strip";

  static std::string_view eval(std::string_view text) {
    while (!text.empty() && detail::is_white(text.front())) text.remove_prefix(1);
    while (!text.empty() && detail::is_white(text.back())) text.remove_suffix(1);
    return text;
  }
};

struct lower : row_function<std::string_view(std::string_view), evaluation::guarded> {
  static constexpr std::string_view name = "lower";
  static constexpr bool uses_workspace = true;

  static std::string_view eval(workspace& memory, std::string_view text) {
    char* const out = memory.allocate<char>(text.size());
    if (text.size() >= 16) {
      in_runs<16>(text, out);
    } else if (text.size() >= 4) {
      in_runs<4>(text, out);
    } else if (!text.empty()) {
      in_runs<1>(text, out);
    }
    return {out, text.size()};
  }

 private:
  /// The last run overlaps the one before.
  template <std::size_t Size>
  [[gnu::always_inline]] static void in_runs(std::string_view text, char* out) {
    std::size_t const last = text.size() - Size;
    for (std::size_t at = 0; at < last; at += Size)
      detail::lower_bytes<Size>(text.data() + at, out + at);
    detail::lower_bytes<Size>(text.data() + last, out + last);
  }
};

template <class Splitter>
struct split : row_function<list<std::string_view>(std::string_view), evaluation::guarded> {
  static constexpr std::string_view name = "split";
  static constexpr std::span<attribute const> attributes = Splitter::attributes;
  static constexpr bool uses_workspace = true;

  [[gnu::noinline]] static list<std::string_view> eval(workspace& memory, std::string_view text) {
    // A short text gets room for the most pieces that it could have, which saves counting them.
    std::size_t room = text.size() + 1;
    if (text.size() > 256) {
      room = 0;
      Splitter::for_each_piece(text, [&](std::string_view /*piece*/) { ++room; });
    }
    auto* const pieces = memory.allocate<std::string_view>(0, room);
    std::size_t count = 0;
    Splitter::for_each_piece(text, [&](std::string_view piece) { pieces[count++] = piece; });
    return {memory.allocate<std::string_view>(count), count};
  }
};

}  // namespace functions

namespace mistakes {

template <text Column>
struct bad_split_options {
  static_assert(accepts<Column>,
                "sinter: split takes either a .separator or ASCII characters in .any_of, of at "
                "most 64 bytes; leave both out to split at white space");
};

}  // namespace mistakes

/// Each string without the ASCII white space at its ends.
template <class X>
constexpr auto strip(X /*x*/) {
  if constexpr (string_expression<X>) {
    return call<functions::strip, X>{};
  } else {
    return detail::text_mistake<"strip", X>{};
  }
}

/// Each string with A to Z in lower case.
template <class X>
constexpr auto lower(X /*x*/) {
  if constexpr (string_expression<X>) {
    return call<functions::lower, X>{};
  } else {
    return detail::text_mistake<"lower", X>{};
  }
}

/// A list of the pieces of each string: by default its words.
template <split_options Options = split_options{}, class X>
constexpr auto split(X /*x*/) {
  constexpr bool has_separator = Options.separator.size != 0;
  constexpr bool has_delimiters = Options.any_of.size != 0;
  if constexpr (!string_expression<X>) {
    return detail::text_mistake<"split", X>{};
  } else if constexpr (!scalar_expression<X>) {
    return mistake<mistakes::needs_one_value_a_row<"split", detail::subject_of<X>>>{};
  } else if constexpr ((has_separator && has_delimiters) || !Options.separator.fits() ||
                       !Options.any_of.fits() || !detail::is_ascii(Options.any_of)) {
    return mistake<mistakes::bad_split_options<detail::subject_of<X>>>{};
  } else if constexpr (has_separator) {
    return call<functions::split<detail::split_at<detail::exact_text<Options.separator>>>, X>{};
  } else if constexpr (has_delimiters) {
    return call<functions::split<detail::split_at_any<detail::exact_text<Options.any_of>>>, X>{};
  } else {
    return call<functions::split<detail::split_at_any<detail::white_space>>, X>{};
  }
}

}  // namespace sinter
