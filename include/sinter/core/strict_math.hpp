#pragma once

// Rounding, the exponential and much else rely on arithmetic being done as it is written. So flags
// that let the compiler rearrange it, or assume that there is no NaN, are refused.

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "sinter: -ffinite-math-only (part of -ffast-math) hides NaN and infinity; build without it"
#elif defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error \
    "sinter: -funsafe-math-optimizations (part of -ffast-math) gives wrong values; build without it"
#elif defined(__clang__) && __clang_major__ >= 15

// Clang has no macro for these flags, but it rejects the following under them. The message takes
// the place of the file's name, so that the error starts with it.

namespace sinter::detail {

// clang-format off
inline bool requires_strict_math([[maybe_unused]] double x) {
#line 1 "sinter: -funsafe-math-optimizations (part of -ffast-math) gives wrong values; build without it"
#pragma clang fp eval_method(source)
#if __has_warning("-Wnan-infinity-disabled")
#pragma clang diagnostic push
#pragma clang diagnostic error "-Wnan-infinity-disabled"
#line 1 "sinter: -fno-honor-nans and -fno-honor-infinities give wrong values; build without them"
  return __builtin_isnan(x) != 0 || __builtin_isinf(x) != 0;
#pragma clang diagnostic pop
#else
  return false;
#endif
}
// clang-format on

}  // namespace sinter::detail

#endif
