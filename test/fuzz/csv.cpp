// Any bytes as a CSV file, plain or gzip. The first three choose the options and the column types.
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

/// Takes one comma-separated field off the front. The text is well formed.
cell take_field(std::string_view& text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  cell field;
  if (text.starts_with('"')) {
    for (field = ""; text.starts_with('"');) {
      std::size_t const closing = text.find('"', 1);
      if (closing == std::string_view::npos) std::abort();
      *field += text.substr(1, closing - 1);
      text.remove_prefix(closing + 1);
      if (text.starts_with('"')) *field += '"';
    }
  }
  std::string_view rest = text.substr(0, text.find_first_of(",\r\n"));
  text.remove_prefix(rest.size());
  rest = rest.substr(0, rest.find_last_not_of(" \t") + 1);
  if (field && !rest.empty()) std::abort();
  return rest.empty() ? field : cell(rest);
}

rows read_slowly(std::string_view text) {
  rows read;
  for (std::vector<cell> row;; text.remove_prefix(1)) {
    row.push_back(take_field(text));
    if (text.starts_with(',')) continue;
    if (row != std::vector<cell>(row.size())) {
      row.resize(2);
      read.push_back(row);
    }
    row.clear();
    if (text.empty()) return read;
  }
}

void compare_with_slow_reader(std::string_view body, sn::detail::csv::cut_sizes sizes) {
  std::string const text = "a,b\n1,2\n" + std::string(body);
  auto const fast =
      read(text, {}, {{"a", sn::element_type::string, true}, {"b", sn::element_type::string, true}},
           sizes);
  if (fast && *fast != read_slowly(std::string_view(text).substr(4))) std::abort();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  if (size < 3) return 0;
  std::string_view const text(reinterpret_cast<char const*>(data) + 3, size - 3);
  auto const is_set = [&](unsigned bit) { return (data[0] >> bit & 1U) != 0; };
  auto const type_at = [&](int at) { return static_cast<sn::element_type>(1 + data[at] % 16); };
  std::vector<sn::column_spec> const wanted{{"a", type_at(1), true}, {"b", type_at(2), is_set(0)}};
  sn::detail::csv::cut_sizes const small{.rows = 1U + data[1] / 16U, .read_bytes = 1U + data[2]};

  sn::csv_options options;
  if (is_set(1)) options.names = {"a", "b"};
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
    compare_with_slow_reader(text, small);
  }
  return 0;
}
