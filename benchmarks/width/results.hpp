#pragma once

// Puts results in forms that can be compared.

#include <sinter/sinter.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace bench::width {

/// Whether sinter's cell and a plain loop's are equal, but for the rounding of floats.
template <class Ours, class Theirs>
bool agree(Ours const& ours, Theirs const& theirs) {
  if constexpr (requires { ours.has_value(); }) {
    return ours.has_value() == theirs.has_value() && (!ours || agree(*ours, *theirs));
  } else if constexpr (std::is_floating_point_v<Ours>) {
    return ours == theirs || std::abs(ours - theirs) <= 1e-4 * (1 + std::abs(theirs));
  } else if constexpr (std::ranges::range<Ours>) {
    return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                      [](auto const& a, auto const& b) { return agree(a, b); });
  } else {
    return ours == theirs;
  }
}

/// A statistic as the numbers that its peer gives. A token stands for its length.
template <class Statistic>
void append_numbers(std::vector<double>& numbers, Statistic const& given) {
  if constexpr (std::is_arithmetic_v<Statistic>) {
    numbers.push_back(static_cast<double>(given));
  } else if constexpr (std::is_convertible_v<Statistic, std::string_view>) {
    append_numbers(numbers, given.size());
  } else if constexpr (requires { given.scores(); }) {
    append_numbers(numbers, given.scores());
    if (given.scores().empty()) append_numbers(numbers, given.counts());
  } else if constexpr (requires { given.unseen(); }) {
    for (std::size_t i = 0; i < given.size(); ++i) append_numbers(numbers, given.value(i));
  } else if constexpr (requires { given.edges; }) {
    append_numbers(numbers, given.counts);
  } else if constexpr (requires { given.values; }) {
    append_numbers(numbers, given.values);
  } else {
    for (auto const& each : given) append_numbers(numbers, each);
  }
}

}  // namespace bench::width
