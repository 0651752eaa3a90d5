#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/source.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/io/arrow/utf8.hpp>
#include <sinter/io/csv/advice.hpp>
#include <sinter/io/csv/markers.hpp>
#include <sinter/io/csv/options.hpp>
#include <sinter/io/csv/row_splitter.hpp>
#include <sinter/io/csv/time_forms.hpp>
#include <sinter/io/csv/values.hpp>
#include <sinter/io/files/encoding.hpp>

#include <array>
#include <string>

namespace sinter::detail::csv {

/// Turns the fields of one column into a tile.
class column_parser {
 public:
  using parse_function = std::size_t (column_parser::*)(field_column, std::size_t);
  using finder = parse_function (*)(element_type);

  /// Only the code for `Types` is compiled. Narrow integers go through the code for wide ones.
  template <type_set Types>
  static parse_function parser_among(element_type type) {
    using enum element_type;
    constexpr type_set times = set_of(time_s) | set_of(time_ms) | set_of(time_us) | set_of(time_ns);
    constexpr type_set signed_range = set_of(uint64) - set_of(int8);
    parse_function const all[] = {parser_if < Types & times,           instant > (type),
                                  parser_if < Types & signed_range,    std::int64_t > (type),
                                  parser_if < Types & set_of(uint64),  std::uint64_t > (type),
                                  parser_if < Types & set_of(boolean), bool > (type),
                                  parser_if < Types & set_of(float32), float > (type),
                                  parser_if < Types & set_of(float64), double > (type),
                                  parser_if < Types & set_of(string),  std::string_view > (type)};
    for (parse_function const each : all) {
      if (each != nullptr) return each;
    }
    return nullptr;
  }

  /// Before anything else.
  [[gnu::noinline]] void set_up(column_spec const& spec, finder parser_for,
                                csv_options const& options, std::size_t most_rows) {
    spec_ = spec;
    options_ = &options;
    values_.reserve(most_rows * size_of(spec.type));
    present_.reserve(spec.optional ? most_rows : 0);
    parse_ = parser_for(spec.type);
    for (missing_marker const& marker : options.missing) {
      if (marker.column.empty() || equal_ignoring_case(marker.column, spec.name))
        markers_.add(marker.text, spec.type, options);
    }
    for (time_format const& format : options.time_formats) {
      bool const is_fallback = format.column.empty() && time_format_.empty();
      if (is_fallback || equal_ignoring_case(format.column, spec.name)) time_format_ = format.text;
    }
    if (spec.type >= element_type::int8 && spec.type <= element_type::uint32) {
      int const bits = 8 * static_cast<int>(size_of(spec.type));
      bool const is_signed = spec.type <= element_type::int64;
      highest_ = static_cast<std::int64_t>(~std::uint64_t{0} >> (64 - bits + (is_signed ? 1 : 0)));
      lowest_ = is_signed ? -highest_ - 1 : 0;
    }
  }

  [[nodiscard]] tile values() const {
    return {values_.data(), spec_.optional ? present_.data<bool>() : nullptr};
  }
  [[nodiscard]] std::string_view name() const { return spec_.name; }

  /// Why the last `parse` stopped early.
  [[nodiscard]] std::string const& problem() const { return problem_; }
  /// Whether that is doubt about how the file is to be read, for which no one row is to blame.
  [[nodiscard]] bool blames_file() const { return blames_file_; }

  /// Fills the tile from row `first` on, up to the first bad field. Returns how many rows were
  /// good.
  std::size_t parse(field_column const& fields, std::size_t first, text_chunk& chunk,
                    std::size_t field) {
    chunk_ = &chunk;
    file_ = chunk.file.get();
    reads_bare_na_ = file_->columns[field].bare_na_is_missing;
    blames_file_ = false;
    return (this->*parse_)(fields.field(field), first);
  }

  /// The column is optional.
  void set_missing(std::size_t row) {
    present_.data<bool>()[row] = false;
    std::memset(values_.data() + row * size_of(spec_.type), 0, size_of(spec_.type));
  }

  /// How many of some rows that have been parsed come before text that is not UTF-8.
  [[gnu::noinline]] std::size_t check_utf8(std::size_t first, std::size_t rows) {
    for (std::size_t row = 0; spec_.type == element_type::string && row < rows; ++row) {
      std::string_view const text = values_.data<std::string_view>()[first + row];
      if (arrow_io::is_ascii(text) || arrow_io::is_utf8(text)) continue;
      refuse({not_utf8_cause});
      return row;
    }
    return rows;
  }

 private:
  /// A time in the column's unit.
  struct instant {
    std::int64_t ticks = 0;
  };

  template <class T>
  std::size_t parse_as(field_column fields, std::size_t first) {
    bool* const present = spec_.optional ? present_.data<bool>() + first : nullptr;
    if (present != nullptr) std::memset(present, 1, fields.rows);
    std::size_t const width = integer<T> ? size_of(spec_.type) : sizeof(T);
    std::byte* const out = values_.data() + first * width;
    bool const has_markers = markers_.can_match<T>();
    bool const is_plain =
        !std::is_same_v<T, std::string_view> || (file_->has_plain_text && !reads_bare_na_);
    char const mark = settled_mark();
    // No field starts with the separator, so that stands for no quote.
    char const quote = file_->marks.quote != 0 ? file_->marks.quote : file_->marks.separator;

    for (std::size_t row = 0;; ++row) {
      if (is_plain) {
        row = has_markers ? take_plain<T, true>(fields, row, out, width)
                          : take_plain<T, false>(fields, row, out, width);
      }
      if (row == fields.rows) return row;
      std::uint32_t const* const bounds = fields.from_row(row).bounds;
      std::string_view const text = text_between(fields.text, bounds);
      T value{};
      outcome got = outcome::missing;
      if (!text.empty() || present == nullptr || !is_plain) {
        std::string_view const bare = without_quotes(text, quote);
        bool const may_be_usual =
            !std::is_same_v<T, std::string_view> || bare.size() != text.size();
        bool const is_usual = may_be_usual && read_usual(bare, mark, value) &&
                              !(has_markers && markers_.has(bare, value));
        got = is_usual ? outcome::value : read_any(field_between(fields.text, bounds), value);
      }
      if (got == outcome::bad) return row;
      if (got == outcome::missing) present[row] = false;
      store(got == outcome::missing ? T{} : value, out + row * width, width);
    }
  }

  /// Stores values from `row` on while they are plain, and returns the row where that ended. It is
  /// a loop of its own so that it has the registers to itself.
  template <class T, bool HasMarkers>
  [[gnu::always_inline]] std::size_t take_plain(field_column fields, std::size_t row,
                                                std::byte* out, std::size_t width) const {
    std::int64_t const highest = std::is_same_v<T, bool> ? 1 : highest_;
    std::uint32_t const* bounds = fields.from_row(row).bounds;
    for (; row < fields.rows; ++row, bounds += fields.stride) {
      std::string_view const text = text_between(fields.text, bounds);
      T value;
      if (!read_plain(text, highest, value) || (HasMarkers && markers_.has(text, value)))
          [[unlikely]]
        break;
      store(value, out + row * width, width);
    }
    return row;
  }

  /// One space after a separator, or the LF of a CRLF, is common enough to skip without a branch.
  [[gnu::always_inline]] static std::string_view text_between(char const* text,
                                                              std::uint32_t const* bounds) {
    static constexpr auto skipped = [] {
      std::array<std::uint8_t, 256> bytes{};
      bytes[' '] = bytes['\n'] = 1;
      return bytes;
    }();
    std::size_t begin = std::uint32_t{bounds[0] + 1};
    begin += skipped[static_cast<unsigned char>(text[begin])];
    return {text + begin, begin < bounds[1] ? bounds[1] - begin : 0};
  }

  template <type_set Types, class T>
  static parse_function parser_if([[maybe_unused]] element_type type) {
    if constexpr (Types != 0) {
      if ((Types & set_of(type)) != 0) return &column_parser::parse_as<T>;
    }
    return nullptr;
  }

  /// The low `width` bytes. The common widths are spelt out so that they take no call.
  template <class T>
  [[gnu::always_inline]] static void store(T const& value, std::byte* out, std::size_t width) {
    if (width == sizeof(T)) {
      *reinterpret_cast<T*>(out) = value;
    } else if (width == 4) {
      std::memcpy(out, &value, std::min<std::size_t>(4, sizeof(T)));
    } else {
      std::memcpy(out, &value, std::min(width, sizeof(T)));
    }
  }

  /// The common cases: a few digits, or text with no quote or blank at either end.
  template <class T>
  [[gnu::always_inline]] static bool read_plain(std::string_view text, std::int64_t highest,
                                                T& value) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      value = text;
      return !text.empty() && static_cast<unsigned char>(text.front()) > '"' &&
             static_cast<unsigned char>(text.back()) > ' ';
    } else if constexpr (std::is_same_v<T, instant>) {
      return false;
    } else {
      std::uint32_t digits = 0;
      bool const plain = read_digits(eight_bytes(text.data()), text.size(), digits);
      value = static_cast<T>(static_cast<std::int32_t>(digits));
      return plain && (real<T> || digits <= highest);
    }
  }

  static std::string_view without_quotes(std::string_view text, char quote) {
    bool const is_quoted = text.size() >= 2 && text.front() == quote && text.back() == quote;
    return is_quoted ? std::string_view(text.data() + 1, text.size() - 2) : text;
  }

  /// Most of the other cases: a value with no blanks around it, in its commonest spelling. Text
  /// comes here from between quotes.
  template <class T>
  [[gnu::always_inline]] bool read_usual(std::string_view text, char mark, T& value) const {
    if constexpr (real<T>) {
      return mark != 0 && read_finite(text, mark, value);
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
      return read_signed_digits(text, value) && value >= lowest_ && value <= highest_;
    } else if constexpr (std::is_same_v<T, instant>) {
      return read_time(text, value) == reading::ok;
    } else if constexpr (std::is_same_v<T, bool>) {
      value = text == "true";
      return value || text == "false";
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      value = text;
      return !text.empty() && file_->marks.escape == 0 &&
             std::memchr(text.data(), file_->marks.quote, text.size()) == nullptr;
    } else {
      return false;
    }
  }

  [[gnu::noinline]] reading read_time(std::string_view text, instant& value) const {
    std::int64_t const ticks = ticks_per_second(spec_.type);
    if (!time_format_.empty()) return time_reader(text, ticks).read(time_format_, value.ticks);
    return read_plain_time(text, ticks, value.ticks);
  }

  enum class outcome : std::uint8_t { value, missing, bad };

  template <class T>
  [[gnu::noinline]] outcome read_any(std::string_view raw, T& value) {
    std::string_view text;
    if (outcome const got = read_text(raw, text); got != outcome::value) return got;
    if constexpr (std::is_same_v<T, std::string_view>) {
      value = text;
      return outcome::value;
    } else {
      return read_trimmed(text, value);
    }
  }

  /// What a field says without its quotes and escapes, unless that is a missing value.
  [[gnu::noinline]] outcome read_text(std::string_view raw, std::string_view& text) {
    dialect const& marks = file_->marks;
    bool const is_text = spec_.type == element_type::string;
    text = trimmed(raw);
    if (marks.is_quoted(text)) {
      if (!marks.unquote(text, chunk_->spare_for(text))) return refuse({stray_text_cause});
      if (!is_text) text = trimmed(text);
      bool const is_void = !is_text || file_->quoted_empty_is_missing ||
                           (file_->quotes_everything && spec_.optional);
      return (text.empty() && is_void) || markers_.has(text) ? missing() : outcome::value;
    }
    if (markers_.has(text) || (reads_bare_na_ && text == "NA")) return missing();
    if (is_text && !options_->trim) text = without_earlier_lines(raw);
    if (marks.escape != 0 && contains(text, marks.escape)) {
      if (marks.is_null(text)) return missing();
      if (file_->doubts_escapes && marks.could_be_escaped(text))
        return doubt({excerpt(text), escape_doubt});
      if (marks.escapes_everywhere()) text = marks.unescape(text, chunk_->spare_for(text));
    }
    return text.empty() && !(is_text && file_->has_null_mark) ? missing() : outcome::value;
  }

  /// The blank lines before a row are at the start of its first field.
  static std::string_view without_earlier_lines(std::string_view field) {
    std::size_t start = 0;
    for (std::size_t at = 0; at < field.size() && is_blank(field[at]); ++at)
      start = is_line_end(field[at]) ? at + 1 : start;
    field.remove_prefix(start);
    return field;
  }

  template <class T>
  outcome read_trimmed(std::string_view text, T& value) {
    std::string_view const plain =
        without_decoration(text, options_->thousands, currency_of(*options_), plain_);
    char const mark = file_->decimal != 0 ? file_->decimal : contains(plain, ',') ? ',' : '.';
    if (is_ambiguous(plain, mark)) return doubt({excerpt(text), thousands_doubt(mark)});
    reading status = read_value(plain, mark, value);
    if constexpr (std::is_same_v<T, std::int64_t>) {
      if (status == reading::ok && (value < lowest_ || value > highest_))
        status = reading::out_of_range;
    }
    if (status != reading::ok)
      return is_missing_word(text) ? missing() : refuse_number(text, status);
    return markers_.has(text, value) ? missing() : note_mark(text, plain, mark);
  }

  outcome read_trimmed(std::string_view text, instant& value) {
    reading const status = read_time(text, value);
    if (status == reading::ok) return outcome::value;
    if (is_missing_word(text) || markers_.has_number(text, *options_)) return missing();
    return refuse({bad_time_cause(text, status, spec_, time_format_)});
  }

  /// 25.000 is 25,000 in much of the world. A float is taken by the custom that goes with the
  /// file's separator, but nobody writes a whole number with three decimals unless other numbers
  /// have them.
  [[nodiscard]] bool is_ambiguous(std::string_view plain, char mark) const {
    if (options_->decimal != 0 || options_->thousands != 0 || file_->shown_decimal == mark)
      return false;
    bool const is_whole = spec_.type >= element_type::int8 && spec_.type <= element_type::uint64;
    return (is_whole || (file_->decimal == 0 && mark == '.')) && could_group_thousands(plain, mark);
  }

  /// The file's decimal mark, or 0 while a number could still raise doubt about it.
  [[nodiscard]] char settled_mark() const {
    if (file_->decimal != 0) return file_->decimal;
    char const seen = file_->seen_decimal.load();
    return seen == ',' || file_->shown_decimal == '.' ? seen : '\0';
  }

  /// A file that may have either decimal mark cannot have both.
  [[gnu::noinline]] outcome note_mark(std::string_view text, std::string_view plain, char mark) {
    if (file_->decimal != 0 || !contains(plain, mark)) return outcome::value;
    char seen = file_->seen_decimal.load();
    if (seen == 0 && file_->seen_decimal.compare_exchange_strong(seen, mark)) seen = mark;
    if (seen == mark) return outcome::value;
    return doubt({excerpt(text), mixed_marks_doubt});
  }

  outcome missing() {
    if (spec_.optional) return outcome::missing;
    return refuse({missing_value_cause});
  }

  [[gnu::cold]] outcome refuse_number(std::string_view text, reading status) {
    if (markers_.has_number(text, *options_)) return missing();
    return refuse({bad_number_cause(text, status, spec_, *options_)});
  }

  [[gnu::cold]] outcome doubt(std::initializer_list<std::string_view> cause) {
    blames_file_ = true;
    return refuse(cause);
  }

  [[gnu::cold]] outcome refuse(std::initializer_list<std::string_view> cause) {
    problem_ = join(cause);
    return outcome::bad;
  }

  column_spec spec_{};
  csv_options const* options_ = nullptr;
  buffer values_;
  buffer present_;
  parse_function parse_ = nullptr;
  missing_markers markers_;
  std::int64_t lowest_ = std::numeric_limits<std::int64_t>::min();
  std::int64_t highest_ = std::numeric_limits<std::int64_t>::max();
  text_chunk* chunk_ = nullptr;
  layout* file_ = nullptr;
  bool reads_bare_na_ = false;
  /// Room for a number without its decoration.
  std::string plain_;
  std::string_view time_format_;
  std::string problem_;
  bool blames_file_ = false;
};

[[gnu::noinline]] inline fixed_array<column_parser> parsers_for(
    std::span<column_spec const> columns, column_parser::finder parser_for,
    csv_options const& options, std::size_t most_rows) {
  fixed_array<column_parser> parsers(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    parsers[i].set_up(columns[i], parser_for, options, most_rows);
  return parsers;
}

}  // namespace sinter::detail::csv
