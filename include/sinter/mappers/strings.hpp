#pragma once

#include <sinter/core/simd.hpp>
#include <sinter/expr/saved_as.hpp>
#include <sinter/mappers/text_operand.hpp>
#include <sinter/mappers/unicode.hpp>

#include <bit>
#include <cstring>

// Text is UTF-8. Each function is quick on ASCII, and turns to the tables only on meeting more.

namespace sinter {

struct text_options {
  /// Only ASCII has case or is white space, as in TensorFlow.
  bool ascii = false;
};

struct split_options {
  /// Split at each occurrence of this text, and keep empty pieces.
  short_text separator{};
  /// Or split at any of these ASCII characters, and drop empty pieces. With neither option, they
  /// are the white space.
  short_text any_of{};
  /// Only ASCII is white space, as in TensorFlow.
  bool ascii = false;
};

namespace detail {

inline constexpr text white_space = " \t\n\v\f\r";

[[gnu::always_inline]] inline bool is_white(char byte) {
  return byte == ' ' || static_cast<unsigned char>(byte - '\t') <= '\r' - '\t';
}

[[gnu::always_inline]] inline bool is_beyond_ascii(char byte) {
  return static_cast<unsigned char>(byte) >= 0x80;
}

/// Of 64 bytes.
[[gnu::always_inline]] inline bool any_beyond_ascii(char const* bytes) {
  using vector = simd<std::int8_t>;
  vector all(0);
#pragma GCC unroll 4
  for (std::size_t at = 0; at < 64; at += vector::size)
    all |= vector::load_unaligned(reinterpret_cast<std::int8_t const*>(bytes + at));
  return xsimd::any(all < vector(0));
}

/// A bit for each of the 64 bytes from `at` that belongs to white space beyond ASCII. `block` is
/// those bytes, padded.
[[gnu::noinline]] inline std::uint64_t wide_space_bits(std::string_view whole, std::size_t at,
                                                       char const* block) {
  auto const bits_at = [whole](std::size_t start) {
    unicode::code_point const found = unicode::first_of(whole.substr(start));
    return unicode::has(unicode::white_space, found) ? (std::uint64_t{1} << found.size) - 1 : 0;
  };
  std::uint64_t bits = at == 0 ? 0 : bits_at(at - 2) >> 2U | bits_at(at - 1) >> 1U;
  std::uint64_t leads = 0;
  for (char const lead : unicode::white_space_leads) leads |= equal_bits(block, lead);
  for (; leads != 0; leads &= leads - 1) {
    auto const place = static_cast<std::size_t>(std::countr_zero(leads));
    bits |= bits_at(at + place) << place;
  }
  return bits;
}

/// Lowers the ASCII in `Size` bytes, and returns them.
template <std::size_t Size>
[[gnu::always_inline]] inline auto lower_bytes(char const* from, char* to) {
  using bytes = typename compiler_vector<unsigned char, Size>::type;
  bytes run;
  std::memcpy(&run, from, Size);
  run |= std::bit_cast<bytes>(bytes(run - 'A') < 26) & 0x20;
  std::memcpy(to, &run, Size);
  return run;
}

/// The pieces between runs of `Delimiters`, and with `Unicode` of any other white space.
template <text Delimiters, bool Unicode = false>
struct split_at_any {
  static constexpr std::string_view delimiters = label_of<Delimiters>.text;
  static constexpr attribute attributes[] = {Unicode ? attribute("at", "white space")
                                                     : attribute("any_of", delimiters)};
  static constexpr bool knows_unicode = Unicode;

  /// It finds the ends of the pieces as bits, for 64 bytes at a time.
  template <class Use>
  [[gnu::always_inline]] static void for_each_piece(std::string_view whole, bool is_unicode,
                                                    Use use) {
    char const* start = nullptr;
    for (std::size_t at = 0; at <= whole.size(); at += 64) {
      char const* const block = whole.data() + at;
      std::uint64_t const outside = delimiter_bits(whole, at, Unicode && is_unicode);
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
  [[gnu::always_inline]] static std::uint64_t delimiter_bits(std::string_view whole, std::size_t at,
                                                             bool is_unicode) {
    char const* block = whole.data() + at;
    std::size_t const left = whole.size() - at;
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
    if (is_unicode && any_beyond_ascii(block)) [[unlikely]]
      bits |= wide_space_bits(whole, at, block);
    return bits;
  }
};

/// The pieces between occurrences of `Separator`.
template <text Separator>
struct split_at {
  static constexpr std::string_view separator = label_of<Separator>.text;
  static constexpr attribute attributes[] = {{"separator", separator}};
  static constexpr bool knows_unicode = false;

  template <class Use>
  [[gnu::always_inline]] static void for_each_piece(std::string_view rest, bool /*is_unicode*/,
                                                    Use use) {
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

template <bool Ascii>
struct strip : row_function<std::string_view(std::string_view), evaluation::guarded> {
  static constexpr std::string_view name = "strip";
  static constexpr attribute options[] = {{"ascii", true}};
  static constexpr auto attributes = std::span(options).first(Ascii ? 1 : 0);
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = !Ascii;

  static std::string_view eval(call_site const& at, std::string_view text) {
    while (!text.empty() && detail::is_white(text.front())) text.remove_prefix(1);
    while (!text.empty() && detail::is_white(text.back())) text.remove_suffix(1);
    if (Ascii || text.empty()) return text;
    bool const may_have_more =
        detail::is_beyond_ascii(static_cast<char>(text.front() | text.back()));
    return may_have_more && at.settings.unicode ? detail::unicode::stripped(text) : text;
  }
};

template <bool Ascii>
struct lower : row_function<std::string_view(std::string_view), evaluation::guarded> {
  static constexpr std::string_view name = "lower";
  static constexpr bool copies_inputs = true;
  static constexpr bool uses_workspace = true;
  static constexpr attribute options[] = {{"ascii", true}};
  static constexpr auto attributes = std::span(options).first(Ascii ? 1 : 0);
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = !Ascii;

  [[gnu::always_inline]] static std::string_view eval(call_site const& at, std::string_view text) {
    char* const out = at.memory->allocate<char>(text.size());
    bool is_ascii = true;
    if (text.size() >= 16) {
      is_ascii = in_runs<16>(text, out);
    } else if (text.size() >= 4) {
      is_ascii = in_runs<4>(text, out);
    } else if (!text.empty()) {
      is_ascii = in_runs<1>(text, out);
    }
    if (!Ascii && !is_ascii && at.settings.unicode) [[unlikely]]
      return detail::unicode::lowered(*at.memory, {out, text.size()});
    return {out, text.size()};
  }

 private:
  /// The last run overlaps the one before. Returns whether all was ASCII.
  template <std::size_t Size>
  [[gnu::always_inline]] static bool in_runs(std::string_view text, char* out) {
    std::size_t const last = text.size() - Size;
    typename detail::compiler_vector<unsigned char, Size>::type seen{};
    for (std::size_t at = 0; at < last; at += Size)
      seen |= detail::lower_bytes<Size>(text.data() + at, out + at);
    seen |= detail::lower_bytes<Size>(text.data() + last, out + last);
    std::uint64_t words[2]{};
    std::memcpy(words, &seen, Size);
    return ((words[0] | words[1]) & 0x8080808080808080U) == 0;
  }
};

template <class Splitter>
struct split : row_function<list<std::string_view>(std::string_view), evaluation::guarded> {
  static constexpr std::string_view name = "split";
  static constexpr std::span<attribute const> attributes = Splitter::attributes;
  static constexpr bool uses_workspace = true;
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = Splitter::knows_unicode;
  static constexpr bool takes_tokens = true;

  [[gnu::always_inline]] static list<std::string_view> eval(call_site const& at,
                                                            std::string_view text) {
    return pieces_of(*at.memory, text, at.settings.unicode);
  }

 private:
  [[gnu::noinline]] static list<std::string_view> pieces_of(workspace& memory,
                                                            std::string_view text,
                                                            bool is_unicode) {
    // A short text gets room for the most pieces that it could have, which saves counting them.
    std::size_t room = text.size() + 1;
    if (text.size() > 256) {
      room = 0;
      Splitter::for_each_piece(text, is_unicode, [&](std::string_view /*piece*/) { ++room; });
    }
    auto* const pieces = memory.allocate<std::string_view>(0, room);
    std::size_t count = 0;
    Splitter::for_each_piece(text, is_unicode,
                             [&](std::string_view piece) { pieces[count++] = piece; });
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

namespace detail {

/// Version 1 knew only ASCII, so either rule opens its files.
template <template <bool> class Function, bool Ascii, class X>
using text_call =
    std::conditional_t<Ascii, call_saved_as<call<Function<false>, X>, Function<Ascii>, X>,
                       call<Function<false>, X>>;

}  // namespace detail

/// Each string without the white space at its ends.
template <text_options Options = text_options{}, class X>
constexpr auto strip(X /*x*/) {
  if constexpr (string_expression<X>) {
    return detail::text_call<functions::strip, Options.ascii, X>{};
  } else {
    return detail::text_mistake<"strip", X>{};
  }
}

/// Each string in lower case.
template <text_options Options = text_options{}, class X>
constexpr auto lower(X /*x*/) {
  if constexpr (string_expression<X>) {
    return detail::text_call<functions::lower, Options.ascii, X>{};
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
    using at_ascii = call<functions::split<detail::split_at_any<detail::white_space>>, X>;
    using function = functions::split<detail::split_at_any<detail::white_space, true>>;
    return std::conditional_t<Options.ascii, at_ascii,
                              detail::call_saved_as<at_ascii, function, X>>{};
  }
}

}  // namespace sinter
