#pragma once

#include <sinter/core/name.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/expr/row_function.hpp>

namespace sinter::functions {

/// An approximation. A single row goes through the very same machine code as a block, so that both
/// get the same bits. `More` is `T` again for a function of two operands.
///
/// A `Kernel` is short, because it leaves out the arguments that are `is_unusual`. Those go one by
/// one to `of_extreme`, which calls the C library. If some are common in data, as 0 is for a
/// logarithm, it adds `of_unusual` for vectors, and then only those that are `is_extreme` go on.
template <text Name, class Kernel, class T, class... More>
struct vector_math : row_function<T(T, More...), evaluation::simd> {
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr undone_by inverse = detail::declared_inverse<Kernel>;
  static constexpr bool exact = false;

  [[gnu::noinline, gnu::flatten]] static detail::simd<T> eval(detail::simd<T> x,
                                                              detail::simd<More>... more) {
    detail::simd<T> const approximation = Kernel{}(x, more...);
    if constexpr (requires { Kernel::is_unusual(x, more...); }) {
      if (xsimd::any(Kernel::is_unusual(x, more...))) [[unlikely]]
        return mended(approximation, x, more...);
    }
    return approximation;
  }
  [[gnu::always_inline]] static T eval(T x, More... more) {
    return eval(detail::simd<T>(x), detail::simd<More>(more)...).get(0);
  }

 private:
  [[gnu::noinline]] static detail::simd<T> mended(detail::simd<T> result, detail::simd<T> x,
                                                  detail::simd<More>... more) {
    auto wrong = Kernel::is_unusual(x, more...);
    if constexpr (requires { Kernel::of_unusual(result, x, more...); }) {
      result = xsimd::select(wrong, Kernel::of_unusual(result, x, more...), result);
      wrong = Kernel::is_extreme(x, more...);
      if (!xsimd::any(wrong)) return result;
    }
    T lanes[detail::simd<T>::size];
    for (std::size_t i = 0; i < std::size(lanes); ++i)
      lanes[i] = Kernel::of_extreme(x.get(i), more.get(i)...);
    return xsimd::select(wrong, detail::simd<T>::load_unaligned(lanes), result);
  }
};

}  // namespace sinter::functions
