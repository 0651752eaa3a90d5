#pragma once

#include <boost/hana/define_struct.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The rows that the files were fitted on, and those whose outputs are recorded. They are awkward on
// purpose: later versions treat many of them differently, and must not do so for these files.

namespace version_1 {

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (float, price), (double, nearly), (float, nearly_float),
                           (float, rain), (double, tenths), (float, tenths_float), (float, huge),
                           (double, vast), (std::int64_t, serial),
                           (std::optional<std::int64_t>, ticket), (std::optional<float>, gain),
                           (std::int32_t, visits), (double, share), (bool, bought),
                           (std::string, shop), (std::string, message), (std::vector<float>, photo),
                           (std::vector<float>, rooms), (std::chrono::sys_seconds, time));
};

inline constexpr std::int64_t far = 1'700'000'000'000'000'000;

template <class T, std::size_t Size>
T in_turn(std::array<T, Size> const& values, int row) {
  return values[static_cast<std::size_t>(row) % Size];
}

inline record fitted_row(int row) {
  constexpr std::array messages{"Москва ÉCOLE Card", "\u00A0card lost\u00A0today\u2003",
                                " FEE, card  fee ", "school fee", ""};
  auto const n = static_cast<float>(row);
  record made{};
  made.price = row == 19 ? 250'000 : 100 + n * n * n;
  made.nearly = row % 4 == 3 ? 0.1 + 0.2 : 0.3;
  made.nearly_float = row % 4 == 3 ? 0.30000004F : 0.3F;
  made.rain = row < 17 ? 0 : in_turn(std::array{12.0F, 250.0F, 9000.0F}, row - 17);
  made.tenths = in_turn(std::array{0.1, 0.2, 0.3, 0.4, 0.5, 0.6}, row);
  made.tenths_float = static_cast<float>(made.tenths);
  made.huge = in_turn(std::array{-3e38F, -2e38F, -2e38F, 2e38F, 2e38F, 3e38F, -3e38F}, row);
  made.vast = 1e-170 * (row % 7);
  made.serial = far + in_turn(std::array{1, 30, 100}, row);
  if (row % 5 != 0) made.ticket = made.serial;
  if (row % 3 != 0) made.gain = n / 4;
  made.visits = 1 + row % 4;
  made.share = row % 2 == 0 ? 0.025 : 0.075;
  made.bought = row % 5 < 2;
  made.shop = row == 19 ? "once" : row >= 17 ? "twice" : in_turn(std::array{"a", "b", "c"}, row);
  made.message = in_turn(messages, row);
  made.photo = {n, 7, static_cast<float>(row * 7 % 5)};
  made.rooms.assign(static_cast<std::size_t>(row % 3), 10 + n);
  made.time = std::chrono::sys_seconds(std::chrono::seconds(1'700'000'000 + row * 4'000'037));
  return made;
}

inline std::vector<record> fitted_rows() {
  std::vector<record> rows(20);
  for (int row = 0; record & each : rows) each = fitted_row(row++);
  return rows;
}

/// Some of the fitted rows, and two with new values.
inline std::vector<record> served_rows() {
  std::vector<record> rows{fitted_row(0),  fitted_row(1),  fitted_row(2),
                           fitted_row(3),  fitted_row(4),  fitted_row(17),
                           fitted_row(19), fitted_row(19), fitted_row(5)};
  rows[7].price = 310'000;
  rows[7].nearly = 0.31;
  rows[7].nearly_float = 0.31F;
  rows[7].message = "wholly unknown words";
  rows[8].shop = "new";
  rows[8].message = "ΟΔΟΣ card \xFF unknown";
  return rows;
}

}  // namespace version_1
