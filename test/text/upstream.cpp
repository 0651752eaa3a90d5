// Every function that tf.Transform has too, against what it gave for the same seeded inputs.

#include <upstream/tf_transform.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <fstream>

namespace {

/// tf.Transform computes in float32. No whole number here is so large that this hides a difference.
bool agree(std::string const& ours, std::string const& theirs) {
  if (ours.starts_with('\'') || theirs.starts_with('\'')) return ours == theirs;
  return std::abs(std::stod(ours) - std::stod(theirs)) <= 1e-5 + 1e-4 * std::abs(std::stod(theirs));
}

TEST_CASE("the results equal tf.Transform's") {
  std::ifstream file(SINTER_TEST_DIR "/text/tf_transform.txt");
  upstream::results const expected = upstream::read_results(file);
  upstream::results const found = upstream::results_for(expected);
  CHECK(found.size() + 2 == expected.size());  // and the two inputs

  for (auto const& result : found) {
    CAPTURE(result.first);
    std::vector<upstream::values> const& rows = expected.at(result.first);
    REQUIRE(result.second.size() == rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      CAPTURE(row);
      CHECK(std::ranges::equal(result.second[row], rows[row], agree));
    }
  }
}

}  // namespace
