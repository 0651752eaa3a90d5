#pragma once

// GCC 12 warns about the deliberately undefined vectors in its own AVX-512 header.
#pragma GCC diagnostic push
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#if defined(__AVX512BW__) && !defined(__OPTIMIZE__) && !defined(__clang__)
// Unoptimised, GCC has these two as macros, which cannot take the batches that xsimd 8 gives them.
#include <immintrin.h>
#undef _mm512_mask_blend_epi8
#undef _mm512_mask_blend_epi16
#define _mm512_mask_blend_epi8(mask, a, b) _mm512_mask_mov_epi8(a, mask, b)
#define _mm512_mask_blend_epi16(mask, a, b) _mm512_mask_mov_epi16(a, mask, b)
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace sinter::detail {

template <class T>
using simd = xsimd::batch<T>;

template <class T, std::size_t Size>
struct compiler_vector {
  using type [[gnu::vector_size(sizeof(T) * Size)]] = T;
};

// GCC 12 would convert these in halves, or one by one.
#if XSIMD_WITH_AVX512F
inline simd<double> widen_floats(float const* values) {
  return _mm512_cvtps_pd(_mm256_loadu_ps(values));
}
#elif XSIMD_WITH_AVX
inline simd<double> widen_floats(float const* values) {
  return _mm256_cvtps_pd(_mm_loadu_ps(values));
}
#elif XSIMD_WITH_SSE2
inline simd<double> widen_floats(float const* values) {
  return _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadu_si64(values)));
}
#endif

/// One vector of `To`, converted from as many `From`s. xsimd goes through memory for most pairs.
template <class To, class From>
[[gnu::always_inline]] inline simd<To> load_as(From const* values) {
  if constexpr (std::is_same_v<From, To>) {
    return simd<To>::load_unaligned(values);
#if XSIMD_WITH_SSE2
  } else if constexpr (std::is_same_v<From, float> && std::is_same_v<To, double>) {
    return widen_floats(values);
#endif
  } else {
    using stored = std::conditional_t<std::is_same_v<From, bool>, unsigned char, From>;
    typename compiler_vector<stored, simd<To>::size>::type narrow;
    std::memcpy(&narrow, values, sizeof narrow);
    using wide = typename compiler_vector<To, simd<To>::size>::type;
    return typename simd<To>::register_type(__builtin_convertvector(narrow, wide));
  }
}

/// The same from `count` values, too few for a vector, with zeros in the other lanes.
template <class To, class From>
[[gnu::always_inline]] inline simd<To> load_some_as(From const* values, std::size_t count) {
#if XSIMD_WITH_AVX512BW
  if constexpr (sizeof(From) <= sizeof(To)) {
    From some[64 / sizeof(From)];
    std::uint64_t const bytes = (std::uint64_t{1} << (count * sizeof(From))) - 1;
    _mm512_storeu_si512(some, _mm512_maskz_loadu_epi8(bytes, values));
    return load_as<To>(some);
  }
#endif
  From some[simd<To>::size]{};
  std::copy_n(values, count, some);
  return load_as<To>(some);
}

/// Asks for the memory some way past `Bytes` bytes that are being read in order. A tile is too
/// short for the processor's own prefetcher to get up to speed. Any address is harmless.
template <std::size_t Bytes>
[[gnu::always_inline]] inline void prefetch_beyond(void const* reading) {
  constexpr std::uintptr_t distance = 4096;
  auto const start = reinterpret_cast<std::uintptr_t>(reading) + distance;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < Bytes; at += 64) {
    __builtin_prefetch(
        reinterpret_cast<void const*>(start + at));  // NOLINT(performance-no-int-to-ptr)
  }
}

/// For memory that is needed later, and must not crowd the nearest cache now.
[[gnu::always_inline]] inline void prefetch_far(std::uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<void const*>(address), 0, 2);
}

/// Copies whole vectors to aligned memory, past the caches if the processor can. That saves reading
/// what is about to be overwritten. Call `finish_streaming` before another thread reads it.
template <std::size_t Bytes>
[[gnu::always_inline]] inline void stream_out(void* target, void const* source) {
#pragma GCC unroll 8
  for (std::size_t at = 0; at < Bytes; at += sizeof(simd<float>)) {
    auto* const to = reinterpret_cast<float*>(static_cast<char*>(target) + at);
    simd<float>::register_type vector;
    std::memcpy(&vector, static_cast<char const*>(source) + at, sizeof vector);
#if XSIMD_WITH_AVX512F
    _mm512_stream_ps(to, vector);
#elif XSIMD_WITH_AVX
    _mm256_stream_ps(to, vector);
#elif XSIMD_WITH_SSE2
    _mm_stream_ps(to, vector);
#else
    std::memcpy(to, &vector, sizeof vector);
#endif
  }
}

inline void finish_streaming() {
#if XSIMD_WITH_SSE2
  _mm_sfence();
#endif
}

/// One bit for each of 64 bytes: whether it is one of `wanted`. xsimd 8 cannot give a mask as bits.
template <std::integral... Bytes>
[[gnu::always_inline]] inline std::uint64_t equal_bits(char const* bytes, Bytes... wanted) {
  using vector = simd<std::uint8_t>;
  std::uint64_t bits = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < 64; at += vector::size) {
    auto const loaded = vector::load_unaligned(reinterpret_cast<std::uint8_t const*>(bytes + at));
    auto const equal = ((loaded == vector(static_cast<std::uint8_t>(wanted))) | ...);
#if XSIMD_WITH_AVX512F
    bits = equal.data;
#elif XSIMD_WITH_AVX2
    bits |= std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(equal))} << at;
#elif XSIMD_WITH_SSE2 && !XSIMD_WITH_AVX
    bits |= std::uint64_t{static_cast<std::uint32_t>(_mm_movemask_epi8(equal))} << at;
#else
    bool flags[vector::size];
    equal.store_unaligned(flags);
    for (std::size_t i = 0; i < vector::size; ++i) bits |= std::uint64_t{flags[i]} << (at + i);
#endif
  }
  return bits;
}

/// Copies those of 64 values whose bits are set. It may write anything in the rest of 64 places.
template <class T>
[[gnu::always_inline]] inline void copy_chosen(T const* values, std::uint64_t bits, T* out) {
#if XSIMD_WITH_AVX512F
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    constexpr std::size_t lanes = 64 / sizeof(T);
#pragma GCC unroll 8
    for (std::size_t at = 0; at < 64; at += lanes) {
      auto const chosen =
          static_cast<std::conditional_t<lanes == 16, __mmask16, __mmask8>>(bits >> at);
      __m512i const given = _mm512_loadu_si512(values + at);
      if constexpr (lanes == 16) {
        _mm512_storeu_si512(out, _mm512_mask_compress_epi32(given, chosen, given));
      } else {
        _mm512_storeu_si512(out, _mm512_mask_compress_epi64(given, chosen, given));
      }
      out += std::popcount(chosen);
    }
    return;
  }
#endif
  for (; bits != 0; bits &= bits - 1) *out++ = values[std::countr_zero(bits)];
}

/// `value`, out of the optimiser's sight. A product passes through here so that it is never
/// contracted with a later sum, which would round differently on the row and batch paths.
template <class V>
[[gnu::always_inline]] inline V rounded(V value) {
  if constexpr (xsimd::is_batch<V>::value) {
    return V(rounded(value.data));
  } else {
#if defined(__x86_64__)
    asm("" : "+v"(value));
#else
    asm("" : "+w"(value));
#endif
    return value;
  }
}

}  // namespace sinter::detail
