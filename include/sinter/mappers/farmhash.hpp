#pragma once

#include <sinter/mappers/hash.hpp>

#include <farmhash.h>

// Makes `.hash = sinter::hash::farmhash` available. Link with -lfarmhash.

template <>
struct sinter::detail::hasher<sinter::hash::farmhash> {
  static std::uint64_t of(std::string_view bytes) {
    return util::Fingerprint64(bytes.data(), bytes.size());
  }
};
