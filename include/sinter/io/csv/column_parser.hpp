#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/growable.hpp>
#include <sinter/core/source.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/io/csv/options.hpp>
#include <sinter/io/csv/row_splitter.hpp>
#include <sinter/io/csv/times.hpp>
#include <sinter/io/csv/values.hpp>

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

  column_parser() = default;
  [[gnu::noinline]] column_parser(column_spec const& spec, finder parser_for,
                                  csv_options const& options, std::size_t most_rows)
      : spec_(spec),
        decimal_(options.decimal),
        values_(most_rows * size_of(spec.type)),
        present_(spec.optional ? most_rows : 0),
        parse_(parser_for(spec.type)) {
    for (missing_marker const& marker : options.missing) {
      if (marker.column.empty() || equal_ignoring_case(marker.column, spec.name))
        markers_.push_back(marker.text);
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
  /// Whether that is doubt about the file's decimal mark, for which no one row is to blame.
  [[nodiscard]] bool blames_file() const { return blames_file_; }

  /// Fills the tile from row `first` on, up to the first bad field. Returns how many rows were
  /// good.
  std::size_t parse(field_column const& fields, std::size_t first, layout& file) {
    file_ = &file;
    return (this->*parse_)(fields, first);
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
    bool const has_markers = !markers_.empty();
    char const mark = settled_mark();

    for (std::size_t row = 0;; ++row) {
      row = has_markers ? take_plain<T, true>(fields, row, out, width)
                        : take_plain<T, false>(fields, row, out, width);
      if (row == fields.rows) return row;
      std::uint32_t const* const bounds = fields.from_row(row).bounds;
      std::string_view const text = text_between(fields.text, bounds);
      T value{};
      outcome got = outcome::missing;
      if (!text.empty() || present == nullptr) {
        std::string_view const bare = without_quotes(text);
        bool const is_usual = read_usual(bare, mark, value) && !(has_markers && is_marker(bare));
        got = is_usual ? outcome::value : read_any(field_text::between(fields.text, bounds), value);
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
      if (!read_plain(text, highest, value) || (HasMarkers && is_marker(text))) [[unlikely]]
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

  static std::string_view without_quotes(std::string_view text) {
    bool const is_quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
    return is_quoted ? std::string_view(text.data() + 1, text.size() - 2) : text;
  }

  /// Most of the other cases: a value with no blanks around it, in its commonest spelling.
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
    } else {
      return false;
    }
  }

  [[gnu::noinline]] reading read_time(std::string_view text, instant& value) const {
    std::int64_t const ticks = ticks_per_second(spec_.type);
    if (time_format_.empty()) return time_reader(text, ticks).read_plain(value.ticks);
    return time_reader(text, ticks).read(time_format_, value.ticks);
  }

  enum class outcome : std::uint8_t { value, missing, bad };

  template <class T>
  [[gnu::noinline]] outcome read_any(field_text field, T& value) {
    bool const quoted = field.is_quoted();
    if (quoted && !field.unquote()) return refuse({stray_text_cause});
    if constexpr (std::is_same_v<T, std::string_view>) {
      value = field.view();
      return (field.empty() && !quoted) || is_marker(value) ? missing() : outcome::value;
    } else {
      if (quoted) field.trim();
      if (field.empty() || is_marker(field.view())) return missing();
      return read_trimmed(field.view(), value);
    }
  }

  template <class T>
  outcome read_trimmed(std::string_view text, T& value) {
    if (either_mark() && !file_->shows_decimal_point && could_group_thousands(text)) {
      blames_file_ = true;
      return refuse({excerpt(text),
                     " may have a decimal point or a thousands separator; set .decimal to a point, "
                     "or save numbers without separators"});
    }
    char const mark = decimal_mark_in(text);
    reading status = read_value(text, mark, value);
    if constexpr (std::is_same_v<T, std::int64_t>) {
      if (status == reading::ok && (value < lowest_ || value > highest_))
        status = reading::out_of_range;
    }
    if (status == reading::ok) return either_mark() ? note_mark(text, mark) : outcome::value;
    return is_missing_word(text) ? missing() : refuse_number(text, status);
  }

  outcome read_trimmed(std::string_view text, instant& value) {
    reading const status = read_time(text, value);
    if (status == reading::ok) return outcome::value;
    if (is_missing_word(text) || text == "NaT") return missing();
    if (status == reading::fractional)
      return refuse({excerpt(text), " is finer than the column's unit; declare a finer one"});
    if (status == reading::out_of_range)
      return refuse({excerpt(text), " is out of range for the column's unit"});
    if (!time_format_.empty())
      return refuse({excerpt(text), " is not a valid time in the format '", time_format_, "'"});
    return refuse({excerpt(text), " is not a valid ISO 8601 time, such as 2024-01-31T09:30:00Z; ",
                   advice_for(text, spec_.type, decimal_)});
  }

  [[nodiscard]] bool is_marker(std::string_view text) const {
    for (std::string_view const marker : markers_) {
      if (text == marker) return true;
    }
    return false;
  }

  [[nodiscard]] bool either_mark() const { return decimal_ == 0 && file_->separator == ';'; }

  /// The file's decimal mark, or 0 while a number could still raise doubt about it.
  [[nodiscard]] char settled_mark() const {
    if (!either_mark()) return decimal_ != 0 ? decimal_ : '.';
    unsigned const seen = file_->decimal_marks.load();
    if (seen == 1 && file_->shows_decimal_point) return '.';
    return seen == 2 ? ',' : '\0';
  }

  [[nodiscard]] char decimal_mark_in(std::string_view text) const {
    if (either_mark()) return text.find(',') != std::string_view::npos ? ',' : '.';
    return decimal_ != 0 ? decimal_ : '.';
  }

  outcome note_mark(std::string_view text, char mark) {
    unsigned const bit = text.find(mark) == std::string_view::npos ? 0 : mark == '.' ? 1 : 2;
    if ((file_->decimal_marks.load() & bit) == bit ||
        (file_->decimal_marks.fetch_or(bit) | bit) != 3)
      return outcome::value;
    blames_file_ = true;
    return refuse({excerpt(text),
                   " has another decimal mark than other numbers in the file; if one "
                   "mark groups thousands, save the numbers without it"});
  }

  outcome missing() {
    if (spec_.optional) return outcome::missing;
    return refuse({missing_value_cause});
  }

  [[gnu::cold]] outcome refuse_number(std::string_view text, reading status) {
    std::string_view const type = name_of(spec_.type);
    if (status == reading::fractional)
      return refuse({excerpt(text), " is not a whole number, but the column is ", type});
    if (status == reading::out_of_range) return refuse({excerpt(text), " does not fit ", type});
    return refuse(
        {excerpt(text), " is not a valid ", type, "; ", advice_for(text, spec_.type, decimal_)});
  }

  [[gnu::cold]] outcome refuse(std::initializer_list<std::string_view> cause) {
    problem_ = join(cause);
    return outcome::bad;
  }

  column_spec spec_{};
  char decimal_ = 0;
  buffer values_;
  buffer present_;
  parse_function parse_ = nullptr;
  growable<std::string_view> markers_;
  std::int64_t lowest_ = std::numeric_limits<std::int64_t>::min();
  std::int64_t highest_ = std::numeric_limits<std::int64_t>::max();
  layout* file_ = nullptr;
  std::string_view time_format_;
  std::string problem_;
  bool blames_file_ = false;
};

[[gnu::noinline]] inline fixed_array<column_parser> parsers_for(
    std::span<column_spec const> columns, column_parser::finder parser_for,
    csv_options const& options, std::size_t most_rows) {
  fixed_array<column_parser> parsers(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    parsers[i] = column_parser(columns[i], parser_for, options, most_rows);
  return parsers;
}

}  // namespace sinter::detail::csv
