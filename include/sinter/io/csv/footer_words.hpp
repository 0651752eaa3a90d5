#pragma once

#include <sinter/io/csv/words.hpp>

#include <string_view>

// The words that start a footer. The writer quotes a value that could be taken for one.

namespace sinter::detail::csv {

/// What spreadsheets and reports call a row of sums, in the languages that they most often have.
[[gnu::cold]] inline bool labels_total(std::string_view label) {
  if (label.ends_with(':')) label.remove_suffix(1);
  return is_one_of(
      trimmed(label),
      "total|totals|grand total|subtotal|total result|sum|summe|gesamt|gesamtergebnis|insgesamt|"
      "total g\u00E9n\u00E9ral|total general|total geral|totale|totale "
      "complessivo|totaal|eindtotaal|totalt|razem|"
      "\u0418\u0442\u043E\u0433\u043E|\u0412\u0441\u0435\u0433\u043E|\u5408\u8BA1|\u603B\u8BA1|"
      "\u5408\u8A08|\u7DCF\u8A08|\uD569\uACC4");
}

[[gnu::cold]] inline bool labels_count(std::string_view label) {
  return !prefix_among(label, "count|trailer|record count|row count|records|rows|total r").empty();
}

/// These are also ordinary values, so the row's numbers must bear them out.
[[gnu::cold]] inline bool may_label_summary(std::string_view label) {
  std::string_view const first_word(label.data(),
                                    std::min(label.find_first_of(" :"), label.size()));
  return labels_total(label) || labels_count(label) ||
         is_one_of(first_word, "total|totals|grand|sum|all|overall|mean|average|avg");
}

/// What psql, SQL*Plus and sqlcmd print below a result, or the end-of-file mark of DOS.
[[gnu::cold]] inline bool is_row_count(std::string_view text) {
  if (text == "\x1A") return true;
  if (text.starts_with('(')) text.remove_prefix(1);
  std::size_t const size = text.size();
  while (!text.empty() && is_digit(text[0])) text.remove_prefix(1);
  return text.size() != size &&
         !prefix_among(text,
                       " rows)| row)| rows selected| row selected| rows affected| row affected| "
                       "row(s)| rows in set| row in set")
              .empty();
}

[[gnu::cold]] inline bool starts_note(std::string_view text) {
  return text == "EOF" || text == "END" ||
         !prefix_among(text,
                       "source:|sources:|note:|notes:|total:|generated |exported |printed "
                       "|downloaded |copyright |\u00A9|end of |<eof>|* |# ")
              .empty();
}

}  // namespace sinter::detail::csv
