#pragma once

#include <sinter/io/csv/footer_words.hpp>
#include <sinter/io/csv/spelling.hpp>
#include <sinter/io/csv/values.hpp>
#include <sinter/io/csv/words.hpp>
#include <sinter/io/files/output.hpp>
#include <sinter/io/files/spread.hpp>
#include <sinter/runtime/write_job.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sinter {

/// How text is written. There is no default: either choice is wrong for some readers.
enum class csv_text : std::uint8_t {
  /// Only for outputs that hold no text.
  unstated,
  /// For programs: every byte reads back. A spreadsheet may run a field as a formula.
  verbatim,
  /// For people: text that could be a formula gets an apostrophe before it.
  spreadsheet_safe,
};

struct csv_write_options {
  char separator = ',';
  char decimal = '.';
  bool header = true;
  /// The field for a missing value.
  std::string missing{};
};

namespace mistakes {

template <text Output>
struct csv_text_unstated {
  static_assert(accepts<Output>,
                "sinter: this output is text, which a spreadsheet may run as a formula; choose "
                "to_csv<csv_text::verbatim>(path) or to_csv<csv_text::spreadsheet_safe>(path)");
};

template <text Output>
struct list_in_csv {
  static_assert(
      accepts<Output>,
      "sinter: this output is a list, which CSV cannot hold; leave it out with select, or "
      "write Parquet, Arrow or TFRecord");
};

}  // namespace mistakes

namespace detail::csv {

constexpr bool has_text(element_type type) { return item_type(type) == element_type::string; }

class writer final : public file_writer {
 public:
  writer(std::string const& path, std::span<column_spec const> schema, csv_write_options options,
         csv_text mode)
      : file_writer(path),
        path_(path),
        schema_(schema),
        options_(std::move(options)),
        is_for_spreadsheet_(mode == csv_text::spreadsheet_safe),
        widths_(schema) {
    bool const is_all_scalars = std::ranges::none_of(schema, is_sequence, &column_spec::type);
    if (options_.header && is_all_scalars) header_ = header_line();
    std::string marker = options_.missing;
    std::replace(marker.begin(), marker.end(), options_.decimal, '.');
    if (double value = 0; read_double(marker, value)) missing_number_ = value;
  }

  void finish() override {
    if (!has_begun_) begin();
    file_writer::finish();
  }
  [[nodiscard]] bool keeps_names() const override { return options_.header; }

 private:
  struct field;

  /// Returns the end, or null for a value that cannot be written.
  using speller = char* (*)(writer const&, char* out, field const& of, std::size_t index);

  struct field {
    spread_column column;
    speller spell;
    /// Null if no value is missing.
    column_data const* validity;
    /// The index after the chunk's last value.
    std::size_t end;
  };

  template <class T>
  static char* spell_value(writer const& self, char* out, field const& of, std::size_t index) {
    column_data const& values = *of.column.values;
    if constexpr (std::is_same_v<T, std::string_view>) {
      std::string_view const text = values.text(index);
      if (!self.options_.missing.empty() && text == self.options_.missing) return nullptr;
      if (self.is_for_spreadsheet_) return spell_quoted(out, text, needs_apostrophe(text));
      auto const* const offsets = values.values<std::uint64_t>();
      return spell_verbatim(out, text, self.options_.separator,
                            offsets[index + 1] + 64 <= offsets[of.end]);
    } else {
      T const value = values.values<T>()[index];
      char* const end = spell(out, value);
      if (real<T> && self.options_.decimal != '.')
        std::replace(out, end, '.', self.options_.decimal);
      bool const is_checked = !self.options_.missing.empty() && end != nullptr && !is_nan(value);
      return is_checked && self.is_marker({out, end}, value) ? nullptr : end;
    }
  }

  /// The reader matches a numeric marker by value.
  template <class T>
  [[nodiscard]] bool is_marker(std::string_view text, [[maybe_unused]] T value) const {
    if constexpr (real<T>) {
      if (missing_number_ && value == static_cast<T>(*missing_number_)) return true;
    } else if constexpr (std::is_arithmetic_v<T>) {
      if (missing_number_ == static_cast<double>(value)) return true;
    }
    return text == options_.missing;
  }

  static speller speller_for(element_type type) {
    return visit_scalar(type, []<class T>(found<T>) -> speller { return &spell_value<T>; });
  }

  /// At least the bytes that some rows take.
  [[nodiscard]] std::size_t room_for(std::span<field const> fields, std::size_t begin,
                                     std::size_t end) const {
    std::size_t bytes = most_value_bytes * (end - begin);
    for (field const& each : fields) {
      spread_column const& column = each.column;
      bytes += (end - begin) * column.width * (most_value_bytes + options_.missing.size());
      if (!column.values->holds_text()) continue;
      std::uint64_t const* const offsets = column.values->values<std::uint64_t>() + column.first;
      bytes += 2 * (offsets[end * column.width] - offsets[begin * column.width]);
    }
    return bytes;
  }

  void encode(output_chunk const& chunk, byte_buffer& out) const override {
    std::vector<field> fields;
    for (spread_column const& column : spread(chunk, path_)) {
      bool const can_miss = column.spec->optional && !is_sequence(column.spec->type);
      if (column.width == 0) continue;
      fields.push_back({column, speller_for(item_type(column.spec->type)),
                        can_miss ? column.values : nullptr,
                        column.first + chunk.rows() * column.width});
    }
    if (fields.empty()) fail({path_, ": there are no columns to write"});

    constexpr std::size_t batch_rows = 64;
    for (std::size_t begin = 0; begin < chunk.rows(); begin += batch_rows) {
      std::size_t const end = std::min(begin + batch_rows, chunk.rows());
      char* at = out.room(room_for(fields, begin, end));
      for (std::size_t row = begin; row < end; ++row) {
        char* const start = at;
        at = encode_row(at, fields, row, chunk.first_row + row);
        if (std::string_view(start, at) == header_) at = mark_as_data(at, start);
        if (row + 1 == chunk.rows()) at = mark_if_like_footer(start, at);
      }
      out.end_at(at);
    }
  }

  char* encode_row(char* out, std::span<field const> fields, std::size_t row,
                   std::uint64_t number) const {
    char* const start = out;
    char const separator = options_.separator;
    std::size_t count = 0;
    for (field const& each : fields) {
      spread_column const& column = each.column;
      std::size_t const first = column.first + row * column.width;
      count += column.width;
      for (std::size_t index = first; index < first + column.width; ++index) {
        bool const is_present = each.validity == nullptr || each.validity->present(index);
        out = is_present ? each.spell(*this, out, each, index)
                         : spell(out, std::string_view(options_.missing));
        if (out == nullptr) refuse_field(*column.spec, number);
        *out++ = separator;
      }
    }
    if (out == start + count) out = mark_empty_row(start, fields, number);
    out[-1] = '\n';
    return out;
  }

  /// The reader takes a last row that starts with a word such as "Total" for a footer, unless the
  /// word is quoted. Any chunk may be the last.
  [[gnu::cold]] char* mark_if_like_footer(char* start, char* end) const {
    std::string_view rest(start, end - 1);
    std::string_view label;
    while (!rest.empty() && (label.empty() || label == "\"\"" || is_number(label)))
      label = take_until(rest, options_.separator);
    bool const is_like = may_label_summary(label) || starts_note(label) || is_row_count(label);
    return is_like ? mark_as_data(end, start + (label.data() - start)) : end;
  }

  /// Spells the field at `at` in another way that reads the same: in quotes, or else after a space.
  [[gnu::cold]] char* mark_as_data(char* end, char* at) const {
    std::string const old(at, end);
    std::string_view rest(old.data(), old.size() - 1);
    if (*at == '"') return spell(spell(at, std::string_view(" ")), old);
    std::string_view const text = take_until(rest, options_.separator);
    return spell(spell_quoted(at, text, false), std::string_view(old).substr(text.size()));
  }

  /// Readers pass over a row of separators alone, so one of its missing values is written as `""`.
  /// That cannot be done for text, where it is the empty string.
  [[gnu::cold]] char* mark_empty_row(char* out, std::span<field const> fields,
                                     std::uint64_t number) const {
    bool is_marked = false;
    for (field const& each : fields) {
      if (!is_marked && !has_text(each.column.spec->type)) {
        out = spell_quoted(out, "", false);
        is_marked = true;
      }
      *out++ = options_.separator;
    }
    if (is_marked) return out;
    refuse_value(path_, number, fields[0].column.spec->name,
                 "every value of the row is missing, and a blank row would be lost on reading; set "
                 ".missing to a marker such as \"NA\"");
  }

  [[noreturn, gnu::cold]] void refuse_field(column_spec const& spec, std::uint64_t number) const {
    refuse_value(
        path_, number, spec.name,
        is_time(spec.type)
            ? "the time is outside the years 0 to 9999"
            : "the value equals .missing, and would be read as missing; choose another marker");
  }

  void before_append(output_chunk const& chunk) override {
    widths_.note(chunk, path_);
    if (!has_begun_) begin();
  }

  void begin() {
    has_begun_ = true;
    // Without a byte-order mark, Excel reads UTF-8 as a local code page.
    if (is_for_spreadsheet_) file().append("\xEF\xBB\xBF");
    if (options_.header) file().append(header_line());
  }

  [[nodiscard]] std::string header_line() const {
    byte_buffer line;
    for (std::size_t i = 0; i < schema_.size(); ++i) {
      for (std::size_t item = 0; item < (is_sequence(schema_[i].type) ? widths_.each()[i] : 1);
           ++item) {
        add_name(line, join({schema_[i].name, is_sequence(schema_[i].type)
                                                  ? join({"[", std::to_string(item), "]"})
                                                  : ""}));
      }
    }
    line.append("\n");
    return std::string(line.view());
  }

  /// Readers find the separator from the header, so a name with any likely one is quoted.
  void add_name(byte_buffer& line, std::string_view name) const {
    if (line.size() != 0) line.append({&options_.separator, 1});
    char* const out = line.room(2 * name.size() + 3);
    bool const is_formula = is_for_spreadsheet_ && needs_apostrophe(name);
    bool const is_quoted = is_formula || name.find_first_of(",;\t|") != std::string_view::npos;
    line.end_at(is_quoted ? spell_quoted(out, name, is_formula)
                          : spell_verbatim(out, name, options_.separator));
  }

  std::string path_;
  std::span<column_spec const> schema_;
  csv_write_options options_;
  bool is_for_spreadsheet_;
  spread_widths widths_;
  /// The reader drops a row that equals it. Empty if no row can.
  std::string header_;
  std::optional<double> missing_number_;
  bool has_begun_ = false;
};

[[gnu::noinline]] inline void check(csv_write_options const& options) {
  char const separator = options.separator;
  if (contains("\"\r\n ", separator))
    fail({"csv: .separator cannot be a quote, a space or a line end"});
  bool const is_letter = lower(separator) >= 'a' && lower(separator) <= 'z';
  if (is_letter || separator == 0 ||
      std::string_view("0123456789+-.:").find(separator) != std::string_view::npos)
    fail({"csv: .separator cannot be a character that numbers or times are spelt with"});
  if ((options.decimal != '.' && options.decimal != ',') || options.decimal == separator)
    fail({"csv: .decimal must be a point or a comma, and differ from .separator"});
  std::string spelt(2 * options.missing.size() + 3, 0);
  char const* const end = spell_verbatim(spelt.data(), options.missing, separator);
  if (!options.missing.empty() && end != spelt.data() + options.missing.size())
    fail(
        {"csv: .missing cannot hold a separator, a quote or a line end, or start or end with a "
         "space"});
}

}  // namespace detail::csv

/// The result of `to_csv(...)`.
template <csv_text Text>
class csv_target {
 public:
  template <class Outputs>
  using mistake = detail::first_mistake<
      detail::refused_output<Outputs, detail::is_ragged_list, mistakes::list_in_csv>,
      std::conditional_t<
          Text == csv_text::unstated,
          detail::refused_output<Outputs, detail::csv::has_text, mistakes::csv_text_unstated>,
          void>>;

  csv_target(std::string path, csv_write_options options)
      : path_(std::move(path)), options_(std::move(options)) {
    detail::csv::check(options_);
  }

  [[nodiscard]] std::unique_ptr<table_writer> open_writer(
      std::span<column_spec const> schema) const {
    return std::make_unique<detail::csv::writer>(path_, schema, options_, Text);
  }

 private:
  std::string path_;
  csv_write_options options_;
};

/// A CSV file as a target of `transform` or `write`; gzip if the name ends in ".gz". Outputs that
/// hold text need `Text`. docs/csv.md gives the rules.
template <csv_text Text = csv_text::unstated>
csv_target<Text> to_csv(std::string path, csv_write_options options = {}) {
  return {std::move(path), std::move(options)};
}

}  // namespace sinter
