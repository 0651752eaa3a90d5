#pragma once

// Operations for graphs written by hand, named after the TensorFlow operations in Grappler's tests.

#include <sinter/graph/count.hpp>
#include <sinter/graph/node.hpp>

#include <algorithm>
#include <initializer_list>

namespace support {

namespace sn = sinter;

template <sn::text Name, sn::widths Inputs, sn::widths Outputs = sn::widths{1},
          sn::op_kind Kind = sn::op_kind::function>
struct named_op {
  static constexpr sn::op_info info{
      .name = sn::label_of<Name>.text, .kind = Kind, .inputs = Inputs, .outputs = Outputs};
};

using placeholder = named_op<"Placeholder", sn::widths{}, sn::widths{1}, sn::op_kind::source>;
using constant = named_op<"Const", sn::widths{}, sn::widths{1}, sn::op_kind::constant>;
using square = named_op<"Square", sn::widths{1}>;
using root = named_op<"Sqrt", sn::widths{1}>;

template <int N>
using add_n = named_op<"AddN", sn::widths{N}>;

/// Whether a query's result holds just these, in any order.
template <class T>
constexpr bool holds(sn::growable<T> const& found, std::initializer_list<T> expected) {
  for (T const& each : expected) {
    if (!found.contains(each)) return false;
  }
  return static_cast<std::size_t>(found.size()) == expected.size();
}

/// Whether it holds just these, in this order.
template <class T>
constexpr bool lists(sn::growable<T> const& found, std::initializer_list<T> expected) {
  return std::equal(found.begin(), found.end(), expected.begin(), expected.end());
}

}  // namespace support
