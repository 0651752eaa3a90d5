#pragma once

#include <sinter/io/csv/conventions.hpp>
#include <sinter/io/csv/footer_words.hpp>
#include <sinter/io/csv/text_chunk.hpp>

#include <cmath>

// Tells the totals and notes that tools put below a table from its last rows.

namespace sinter::detail::csv {

struct footer_found : error {
  footer_found(std::string const& message, std::size_t count) : error(message), rows(count) {}

  std::size_t rows;
};

class footer_finder {
 public:
  /// A longer footer is not noticed as a whole.
  static constexpr std::size_t most_rows = 16;

  /// `sample` is the file's first rows, and `is_whole` if it has them all.
  [[gnu::cold]] footer_finder(text_chunk& chunk, csv_options const& options,
                              std::string_view sample, bool is_whole)
      : chunk_(chunk),
        file_(*chunk.file),
        options_(options),
        sample_(sample),
        is_whole_(is_whole) {}

  /// The lines on which the last rows start, as far as all of them could be notes. The chunk's text
  /// reaches the end of the file, and has those rows after `from`. Fails for a footer that would
  /// otherwise be taken for data.
  [[gnu::cold]] growable<std::uint64_t> find(std::size_t from) {
    std::string_view const text(chunk_.text.data(), chunk_.text.size() + 1);
    growable<std::size_t> starts;
    for (raw_rows rows(text, from, file_.marks); rows.next(); from = rows.end()) {
      if (!rows.text().ends_with(file_.header) || file_.header.empty()) starts.push_back(from);
    }
    std::size_t const skipped = options_.skip_footer.value_or(0);
    growable<std::uint64_t> lines;
    std::string sure;
    std::size_t refused = 0;
    for (std::size_t back = 1; back <= skipped + most_rows && !starts.empty(); ++back) {
      raw_rows row(text, starts.pop_back(), file_.marks);
      if (!row.next()) break;
      if (back <= skipped) {
        refuse_if_joined(row);
        continue;
      }
      kind const found = classify(row, back);
      if (found == kind::data) break;
      lines.push_back(line_at(text, row.start(), chunk_.first_line));
      bool const extends = refused != 0 && refused + 1 == back && found == kind::malformed;
      if (found != kind::footer && !extends) continue;
      refused = back;
      sure = excerpt(row.text());
    }
    if (refused == 0 || options_.skip_footer) return lines;
    throw footer_found(
        join({file_.path, ", line ", std::to_string(lines[static_cast<int>(refused) - 1]), ": ",
              sure, " looks like a footer; set .skip_footer = ", std::to_string(refused),
              " to drop it, or .skip_footer = 0 if it is data"}),
        refused);
  }

 private:
  enum class kind : std::uint8_t {
    data,
    /// It could be a note or data.
    unsure,
    /// Reading it fails anyway.
    malformed,
    footer,
  };

  /// A stray quote above a footer that has quotes would have good rows dropped with it.
  [[gnu::cold]] void refuse_if_joined(raw_rows const& row) const {
    for (std::string_view const field : row.fields()) {
      bool const spans_lines = contains(field, '\n') || contains(field, '\r');
      std::string_view text = field;
      if (spans_lines && file_.marks.is_quoted(field) &&
          !file_.marks.unquote(text, chunk_.spare_for(field)))
        fail({chunk_.place(row.start()), ": ", stray_text_cause, quote_advice});
    }
  }

  /// `back` is 1 for the last row.
  [[gnu::cold]] kind classify(raw_rows const& row, std::size_t back) {
    bool const is_short = row.size() < file_.named_fields && !options_.short_rows;
    if (is_short || row.used() > file_.fields) return kind::malformed;
    std::size_t label_at = 0;
    while (label_at < row.size() &&
           (file_.marks.is_void(row[label_at]) || number_in(row[label_at])))
      ++label_at;
    if (label_at == row.size()) {
      bool const lacks_label = file_.marks.is_void(row[0]);
      return lacks_label && sums_up(row, back, true) ? kind::footer : kind::data;
    }

    bool const is_alone = label_at == 0 && row.used() == 1;
    bool const may_be_note = is_alone || (row.follows_blank() && contains(row[0], ' ')) ||
                             starts_note(file_.marks.inside(row[label_at]));
    kind const otherwise = may_be_note && file_.fields > 1 ? kind::unsure : kind::data;
    // Quotes that the header lacks say that the field is a value. sinter's writer relies on that.
    if (file_.marks.is_needlessly_quoted(row[label_at]) && !file_.has_quoted_header)
      return otherwise;
    if (!is_footer(row, label_at, back)) return otherwise;
    element_type const type = file_.columns[label_at].type;
    bool const is_skipped =
        options_.skip_bad_rows && type != element_type::none && type != element_type::string;
    return is_skipped ? kind::malformed : kind::footer;
  }

  [[gnu::cold]] bool is_footer(raw_rows const& row, std::size_t label_at, std::size_t back) {
    std::string_view const label = file_.marks.inside(row[label_at]);
    if (label_at == 0 && row.used() == 1) {
      bool const is_apart = row.follows_blank() && count_of(label, ' ') > 1;
      return is_row_count(label) || (file_.fields > 1 && (starts_note(label) || is_apart));
    }
    if (!may_label_summary(label) || is_category(row[label_at], label_at, back)) return false;
    bool has_number = false;
    bool has_word = false;
    for (std::size_t field = label_at + 1; field < row.size(); ++field) {
      std::string_view const text = file_.marks.inside(row[field]);
      has_number |= text.find_first_of("0123456789") != std::string_view::npos;
      has_word |= !is_missing_word(text) && lower(text[0]) >= 'a' && lower(text[0]) <= 'z';
    }
    return (labels_total(label) && has_number && !has_word) || sums_up(row, back, false);
  }

  /// The rows of the sample that come before the one `back` from the end of the file.
  [[nodiscard, gnu::cold]] std::size_t rows_before(std::size_t back) const {
    std::size_t count = 0;
    for (raw_rows rows(sample_, 0, file_.marks); rows.next();) ++count;
    return count - std::min(count, is_whole_ ? back : 0);
  }

  /// Whether earlier rows have the label too, as when "Total" is one of the sexes, or there is no
  /// earlier row to sum up.
  [[nodiscard, gnu::cold]] bool is_category(std::string_view label, std::size_t field,
                                            std::size_t back) const {
    std::size_t const count = rows_before(back);
    raw_rows rows(sample_, 0, file_.marks);
    for (std::size_t i = 0; i < count && rows.next(); ++i) {
      if (field < rows.size() && rows[field] == label) return true;
    }
    return count == 0 && is_whole_;
  }

  /// Whether some number of the row is the sum, the mean or the count of its column. With no label,
  /// each must be the sum, and every other row must have a label.
  [[gnu::cold]] bool sums_up(raw_rows const& row, std::size_t back, bool lacks_label) {
    std::size_t count = 0;
    fixed_array<double> sums(row.size());
    raw_rows rows(sample_, 0, file_.marks);
    for (std::size_t left = rows_before(back); left != 0 && rows.next(); --left) {
      if (lacks_label && (file_.marks.is_void(rows[0]) || number_in(rows[0]))) return false;
      if (may_label_summary(file_.marks.inside(rows[0]))) continue;
      ++count;
      for (std::size_t field = 0; field < std::min(rows.size(), row.size()); ++field)
        sums[field] += number_in(rows[field]).value_or(0);
    }
    if (count < (lacks_label ? 3 : 2)) return false;
    bool any = false;
    for (std::size_t field = 0; field < row.size(); ++field) {
      double const value = number_in(row[field]).value_or(0);
      if (value == 0) continue;
      auto const is_near = [&](double other) {
        return std::abs(value - other) <= 0.005 + 1e-6 * std::abs(value);
      };
      // Of a long file only the start is known, whose sum no single row is likely to reach.
      bool const is_sum =
          is_whole_ ? is_near(sums[field]) : count > 100 && sums[field] > 0 && value >= sums[field];
      if (lacks_label && !is_sum) return false;
      auto const rows_seen = static_cast<double>(count);
      bool const is_count = value == rows_seen && labels_count(file_.marks.inside(row[0]));
      any |= is_sum || (is_whole_ && (is_count || is_near(sums[field] / rows_seen)));
    }
    return any;
  }

  [[gnu::cold]] std::optional<double> number_in(std::string_view field) {
    double value = 0;
    bool const is_read =
        read_as_stated(file_.marks.inside(field), options_, room_) && read_double(room_, value);
    return is_read ? std::optional(value) : std::nullopt;
  }

  text_chunk& chunk_;
  layout const& file_;
  csv_options const& options_;
  std::string_view sample_;
  bool is_whole_;
  std::string room_;
};

}  // namespace sinter::detail::csv
