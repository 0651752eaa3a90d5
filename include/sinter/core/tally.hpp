#pragma once

#include <sinter/core/serialize.hpp>

#include <cstdint>

namespace sinter {

/// What a statistic was fitted on. Each item of a list counts as a value.
struct tally {
  std::uint64_t values = 0;
  /// Those left out, because they or another input of the statistic were missing or NaN.
  std::uint64_t missing = 0;

  tally& operator+=(tally const& other) {
    values += other.values;
    missing += other.missing;
    return *this;
  }
  void write(byte_writer& out) const { out(values, missing); }
  void read(byte_reader& in) { in(values, missing); }
};

}  // namespace sinter
