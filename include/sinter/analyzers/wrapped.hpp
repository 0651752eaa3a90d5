#pragma once

#include <sinter/expr/combine.hpp>

#include <array>

namespace sinter::detail {

template <class Combiner>
using shared_t = typename shared_combiner<Combiner>::type;

template <class Combiner>
constexpr std::span<attribute const> attributes_of() {
  if constexpr (requires { Combiner::attributes; }) return Combiner::attributes;
  return {};
}

/// The base of a combiner that runs another many times. It has the other's name and options, and
/// one more that says `How`.
template <text How, class Combiner>
struct wrapped {
  static constexpr std::string_view name = Combiner::name;
  static constexpr int version = Combiner::version;
  static constexpr auto attributes = [] {
    constexpr std::span<attribute const> inner = attributes_of<Combiner>();
    std::array<attribute, inner.size() + 1> all{attribute(label_of<How>.text, true)};
    for (std::size_t i = 0; i < inner.size(); ++i) all[i + 1] = inner[i];
    return all;
  }();
};

}  // namespace sinter::detail
