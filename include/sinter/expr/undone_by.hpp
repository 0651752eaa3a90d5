#pragma once

#include <cstdint>

namespace sinter {

/// The step that undoes a row function, which declares it as `static constexpr undone_by inverse`.
/// The last four are for a function of rows and one constant or statistic: `x + c` is undone by
/// `subtract`, and `x - c` by `add`.
enum class undone_by : std::uint8_t {
  nothing,
  /// It leaves alone the values that a model should predict, as casts, filling and clipping do.
  identity,
  negate,
  exp,
  expm1,
  exp2,
  exp10,
  log,
  log1p,
  square,
  add,
  subtract,
  multiply,
  divide,
};

namespace detail {

/// What a row function, or the kernel or operator inside one, declares.
template <class Function>
inline constexpr undone_by declared_inverse = undone_by::nothing;

template <class Function>
  requires requires { undone_by{Function::inverse}; }
inline constexpr undone_by declared_inverse<Function> = Function::inverse;

}  // namespace detail
}  // namespace sinter
