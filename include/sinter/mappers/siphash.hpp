#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// SipHash-2-4 (Aumasson and Bernstein, 2012).

namespace sinter::detail {

class sip_state {
 public:
  sip_state(std::uint64_t key_low, std::uint64_t key_high)
      : a_(key_low ^ 0x736F6D6570736575U),
        b_(key_high ^ 0x646F72616E646F6DU),
        c_(key_low ^ 0x6C7967656E657261U),
        d_(key_high ^ 0x7465646279746573U) {}

  [[gnu::always_inline]] void absorb(std::uint64_t word) {
    d_ ^= word;
    two_rounds();
    a_ ^= word;
  }

  [[gnu::always_inline]] std::uint64_t finish() {
    c_ ^= 0xFFU;
    two_rounds();
    two_rounds();
    return a_ ^ b_ ^ c_ ^ d_;
  }

 private:
  [[gnu::always_inline]] void two_rounds() {
#pragma GCC unroll 2
    for (int round = 0; round < 2; ++round) {
      a_ += b_;
      b_ = std::rotl(b_, 13) ^ a_;
      a_ = std::rotl(a_, 32);
      c_ += d_;
      d_ = std::rotl(d_, 16) ^ c_;
      a_ += d_;
      d_ = std::rotl(d_, 21) ^ a_;
      c_ += b_;
      b_ = std::rotl(b_, 17) ^ c_;
      c_ = std::rotl(c_, 32);
    }
  }

  std::uint64_t a_;
  std::uint64_t b_;
  std::uint64_t c_;
  std::uint64_t d_;
};

[[gnu::noinline]] inline std::uint64_t siphash(std::uint64_t key_low, std::uint64_t key_high,
                                               std::string_view bytes) {
  sip_state state(key_low, key_high);
  std::uint64_t last = std::uint64_t{bytes.size()} << 56U;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    state.absorb(word);
  }
  for (std::size_t i = 0; i < bytes.size(); ++i)
    last |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  state.absorb(last);
  return state.finish();
}

}  // namespace sinter::detail
