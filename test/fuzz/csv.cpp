// Any bytes as a CSV file, plain or gzip. The first six choose the options and the column types.
// The rows must not depend on how the file is cut, and must match those of a byte-by-byte reader.

#include <sinter/io/gzip.hpp>

#include <support/csv_cells.hpp>

#include <cstdlib>

namespace {

namespace sn = sinter;
using support::cell;
using support::rows;

std::optional<rows> read(std::string_view text, sn::csv_options const& options,
                         std::vector<sn::column_spec> const& wanted,
                         sn::detail::csv::cut_sizes sizes) {
  try {
    return support::scan_all(support::csv_in_memory(text, options, sizes), wanted);
  } catch (sn::error const&) {
    return std::nullopt;
  }
}

/// Reads well-formed rows of two text columns, a byte at a time.
class slow_reader {
 public:
  slow_reader(std::string_view text, sn::csv_options const& options)
      : text_(text), options_(options) {}

  bool is_malformed = false;

  rows read() {
    rows all;
    // How many of them end with the last row that has a value.
    std::vector<std::size_t> ends{0};
    for (; !text_.empty(); text_.remove_prefix(text_.empty() ? 0 : 1)) {
      std::size_t const first = text_.find_first_not_of(' ');
      if (options_.comment != 0 && first != std::string_view::npos &&
          text_[first] == options_.comment) {
        text_.remove_prefix(std::min(text_.find_first_of("\r\n"), text_.size()));
        continue;
      }
      char const* const start = text_.data();
      std::vector<cell> row{take_field()};
      while (take(',')) row.push_back(take_field());
      std::string_view const line(start, text_.data());
      bool const has_value = line.find_first_not_of(", \t") != std::string_view::npos;
      if (line == "a,b" ||
          line ==
              "\xEF\xBB\xBF"
              "a,b" ||
          (!has_value && row.size() == 1))
        continue;
      if (!has_value) row.clear();
      row.resize(2);
      all.push_back(row);
      if (has_value) ends.push_back(all.size());
    }
    all.resize(ends[ends.size() - 1 - std::min(*options_.skip_footer, ends.size() - 1)]);
    return all;
  }

 private:
  bool take(char byte) {
    bool const is_next = byte != 0 && text_.starts_with(byte);
    text_.remove_prefix(is_next ? 1 : 0);
    return is_next;
  }

  char take_any() {
    if (text_.empty()) std::abort();
    char const byte = text_[0];
    text_.remove_prefix(1);
    return byte;
  }

  cell take_field() {
    char const quote = *options_.quote;
    char const* const start = text_.data();
    while (take(' ') || take('\t')) continue;
    cell field;
    if (take(quote)) {
      for (field = ""; !take(quote) || text_.starts_with(quote); *field += take_any()) {
        bool const escapes = text_.size() > 1 && (text_[1] == quote || text_[1] == options_.escape);
        if (escapes && text_[0] != quote) take(options_.escape);
      }
    }
    std::string_view rest = text_.substr(0, text_.find_first_of(",\r\n"));
    text_.remove_prefix(rest.size());
    rest = rest.substr(0, rest.find_last_not_of(" \t") + 1);
    is_malformed |= field && !rest.empty();
    if (!field && !options_.trim) rest = {start, text_.data()};
    bool const is_null = options_.escape != 0 && rest == "\\N";
    return rest.empty() || is_null ? field : cell(rest);
  }

  std::string_view text_;
  sn::csv_options const& options_;
};

void compare_with_slow_reader(std::string_view body, sn::csv_options const& given,
                              sn::detail::csv::cut_sizes sizes) {
  sn::csv_options const options{.separator = ',',
                                .encoding = "bytes",
                                .quote = given.quote.value_or('"'),
                                .escape = given.quote == sn::no_quote ? '\0' : given.escape,
                                .comment = given.comment,
                                .trim = given.trim,
                                .short_rows = given.short_rows,
                                .skip_footer = given.skip_footer.value_or(0)};
  std::string const text = "a,b\n1,2\n" + std::string(body);
  auto const fast =
      read(text, options,
           {{"a", sn::element_type::string, true}, {"b", sn::element_type::string, true}}, sizes);
  // A wider header below would make the first one a title.
  bool const may_have_title =
      fast && (fast->empty() || fast->front() != std::vector<cell>{"1", "2"});
  if (!fast || (may_have_title && body.find_first_of("aA") != std::string_view::npos)) return;
  slow_reader slow(std::string_view(text).substr(4), options);
  rows const expected = slow.read();
  // The fields of a footer are not looked at.
  if (slow.is_malformed ? options.skip_footer == 0U : *fast != expected) std::abort();
}

/// The options that the fourth to sixth bytes choose.
void choose_dialect(std::uint8_t const* data, sn::csv_options& options) {
  auto const bits = [&](int at, unsigned first, unsigned count) {
    return data[at] >> first & ((1U << count) - 1);
  };
  if (bits(3, 0, 2) != 0) options.quote = "\"\"'"[bits(3, 0, 2)];
  options.escape = bits(3, 2, 1) != 0 ? '\\' : '\0';
  options.comment = bits(3, 3, 1) != 0 ? '#' : '\0';
  options.separator = "\0\0 \t"[bits(3, 4, 2)];
  options.trim = bits(3, 6, 1) == 0;
  options.short_rows = bits(3, 7, 1) != 0;
  options.thousands = "\0,. "[bits(4, 0, 2)];
  if (bits(4, 2, 1) != 0) options.currency = "$";
  options.keep_trailing_rows = bits(4, 3, 1) != 0;
  if (bits(4, 4, 2) != 0) options.skip_footer = bits(4, 4, 2) - 1;
  if (bits(4, 6, 2) > 1) options.skip_repeated_headers = bits(4, 6, 1) != 0;
  options.encoding = bits(5, 0, 1) != 0 ? "bytes" : "";
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  if (size < 6) return 0;
  std::string_view const text(reinterpret_cast<char const*>(data) + 6, size - 6);
  auto const is_set = [&](unsigned bit) { return (data[0] >> bit & 1U) != 0; };
  auto const type_at = [&](int at) { return static_cast<sn::element_type>(1 + data[at] % 16); };
  std::vector<sn::column_spec> wanted{{"a", type_at(1), true}, {"b", type_at(2), is_set(0)}};
  if ((data[5] & 2U) != 0) wanted.pop_back();
  sn::detail::csv::cut_sizes const small{.rows = 1U + data[1] / 16U, .read_bytes = 1U + data[2]};

  sn::csv_options options;
  choose_dialect(data, options);
  if (is_set(1)) options.names = {"a", "b"};
  options.names.resize(std::min(options.names.size(), wanted.size()));
  if (is_set(2)) options.missing = {"-1", sn::missing_in("b", "x")};
  if (is_set(3))
    options.time_formats = {"%a %d/%b/%y %I:%M:%S %p %z", sn::time_format_in("b", "%s")};
  if (is_set(4)) options.skip_bad_rows.emplace(wanted);
  if (is_set(5)) options.decimal = ',';
  options.skip = is_set(6) ? 1 : 0;

  if (read(text, options, wanted, {}) != read(text, options, wanted, small)) std::abort();
  if (is_set(7)) {
    options.limits = {.field_bytes = 40, .row_bytes = 100, .columns = 5};
    static_cast<void>(read(text, options, wanted, small));
  } else {
    compare_with_slow_reader(text, options, small);
  }
  return 0;
}
