#pragma once

#include <sinter/core/fingerprint.hpp>

#include <bit>

namespace sinter::detail {

/// A map from fingerprints to indices for constant evaluation. It keeps analyses linear in the size
/// of a graph.
class hash_index {
 public:
  static constexpr int absent = -1;

  constexpr explicit hash_index(int most_entries)
      : mask_(std::bit_ceil(static_cast<unsigned>(most_entries + most_entries / 2 + 1)) - 1),
        keys_(new fingerprint[mask_ + 1]),
        values_(new int[mask_ + 1]) {
    for (unsigned i = 0; i <= mask_; ++i) values_[i] = absent;
  }
  hash_index(hash_index const&) = delete;
  hash_index& operator=(hash_index const&) = delete;
  constexpr ~hash_index() {
    delete[] keys_;
    delete[] values_;
  }

  /// The index stored for `key`. If it is `absent`, assign to it before the next call.
  constexpr int& operator[](fingerprint key) {
    auto at = key & mask_;
    while (values_[at] != absent && keys_[at] != key) at = (at + 1) & mask_;
    keys_[at] = key;
    return values_[at];
  }

 private:
  unsigned mask_;
  fingerprint* keys_;
  int* values_;
};

}  // namespace sinter::detail
