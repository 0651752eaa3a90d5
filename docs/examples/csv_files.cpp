// Times, bad rows, limits, progress and output for CSV files. It writes its files where it runs.

#include <sinter/io/csv.hpp>
#include <sinter/io/csv_writer.hpp>
#include <sinter/io/npy.hpp>
#include <sinter/progress_bar.hpp>
#include <sinter/sinter.hpp>

#include <fstream>
#include <iostream>

namespace sn = sinter;

inline constexpr auto price = sn::column<"price", float>;
inline constexpr auto item = sn::column<"item", std::string_view>;
inline constexpr auto placed = sn::column<"placed", std::chrono::sys_seconds>;
inline constexpr auto paid = sn::column<"paid", std::chrono::sys_seconds>;

inline constexpr auto features =
    sn::pipeline(sn::output<"price">(sn::scale_to_z_score(price)), sn::output<"item">(item),
                 sn::output<"placed">(placed), sn::output<"paid">(paid));

int main() {
  std::ofstream("orders.csv") << "item;price;placed;paid\n"
                                 "tea;2,5;31/01/2024;1706790000\n"
                                 "=cake;4;01/02/2024;1706890000\n";
  std::ofstream("messy.csv") << "item,price,placed,paid\n"
                                "tea,2.5,2024-01-31,2024-02-01T12:20:00Z\n"
                                "cake,free,2024-02-01,2024-02-02T16:06:40Z\n";

  auto const orders =
      sn::csv("orders.csv", {.time_formats = {"%d/%m/%Y", sn::time_format_in("paid", "%s")}});

  std::stop_source stop;  // any thread may call stop.request_stop()
  auto const watched =
      sn::fit(features, orders, {.on_progress = sn::progress_bar(), .stop = stop.get_token()});
  std::cout << "the mean price is " << watched.value(sn::mean(price)) << '\n';

  sn::bad_rows const skipped(features);
  skipped.write_to("skipped.csv");
  auto const [fitted, table] =
      sn::fit_transform(features, sn::csv("messy.csv", {.skip_bad_rows = skipped}));
  std::cout << skipped.count() << " rows skipped, such as " << skipped.first_message() << '\n';

  fitted.transform(orders, sn::to_csv<sn::csv_text::verbatim>("out.csv"));
  sn::write(table, sn::to_csv<sn::csv_text::spreadsheet_safe>("sheet.csv", {.separator = ';'}));

  std::ofstream("report.csv") << "item,price\ntea,\"$1,200.50\"\ncake,($4)\nTotal,\"$1,196.50\"\n";
  auto const report = sn::csv("report.csv", {.thousands = ',', .currency = "$", .skip_footer = 1});
  std::cout << "the sum is " << std::get<0>(sn::analyze(report, sn::sum(price))) << '\n';

  auto const wide = sn::csv("orders.csv", {.limits = {.columns = 1'000'000}});
  auto const numbers = sn::fit_transform(sn::select<"price">(features), wide).second;
  sn::write(numbers, sn::to_npy<float>("numbers.npy"));
}
