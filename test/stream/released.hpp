#pragma once

#include "support.hpp"

#include <fstream>
#include <string>

namespace stream_test {

/// positions-1.txt has a line for each stream: its name, a position that version 0.1.0 saved in
/// hexadecimal, and the elements that followed it in that version.
template <class Stream>
void check_released(std::string const& name, Stream const& stream) {
  std::ifstream file(SINTER_TEST_DIR "/stream/positions-1.txt");
  std::string found, digits, expected;
  while (found != name) REQUIRE(std::getline(file >> found >> digits >> std::ws, expected));
  std::string bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));

  auto whole = stream.resume(st::position(bytes));
  CHECK(stream_test::advance(whole) + '.' == expected);

  // Saving it again, in the newest format, changes nothing.
  auto first = stream.resume(st::position(bytes));
  std::string const one = stream_test::advance(first, 1);
  auto rest = stream.resume(first.save());
  CHECK(one + stream_test::advance(rest) + '.' == expected);
}

}  // namespace stream_test
