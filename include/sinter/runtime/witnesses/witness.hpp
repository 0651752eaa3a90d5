#pragma once

#include <sinter/core/fingerprint.hpp>
#include <sinter/core/serialize.hpp>

#include <string>
#include <vector>

// A fingerprint cannot see inside a user's function or combiner. So a file carries a few inputs for
// each, with the results that they gave, and whoever opens the file runs them again.

namespace sinter::detail {

/// A result, in the two parts that are compared in different ways.
struct witnessed_result {
  /// A hash of everything but the real numbers.
  std::uint64_t exact = 0;
  std::vector<double> reals;
};

struct witness {
  /// The `definition` of the operation.
  fingerprint op = 0;
  /// For each input in turn, a cell, or the fingerprint of a statistic. A combiner has several
  /// rows.
  std::string inputs;
  witnessed_result result;
  /// The size of the operation's usual results. A result near 0 has the rounding of those.
  double scale = 0;

  void write(byte_writer& out) const { out(op, inputs, result.exact, result.reals, scale); }
  void read(byte_reader& in) { in(op, inputs, result.exact, result.reals, scale); }
};

/// The contents of a file's section. Malformed ones give none, as a file without the section does.
template <class = void>
[[gnu::noinline]] std::vector<witness> witnesses_in(std::string_view section) {
  std::vector<witness> all;
  byte_reader reader(section);
  reader(all);
  return reader.ok() ? all : std::vector<witness>();
}

template <class = void>
[[gnu::noinline]] std::string as_section(std::vector<witness> const& witnesses) {
  byte_writer section;
  if (!witnesses.empty()) section(witnesses);
  return section.bytes();
}

}  // namespace sinter::detail
