#pragma once

// What several plain loops share.

#include <boost/unordered/unordered_flat_map.hpp>
#include <sinter/core/xxh3.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bench::width {

struct text_hash {
  using is_avalanching = void;
  std::size_t operator()(std::string_view token) const {
    return XXH3_64bits(token.data(), token.size());
  }
};

/// A hash map, and the value for a key that is not in it.
template <class T>
struct text_map {
  boost::unordered_flat_map<std::string_view, T, text_hash> known;
  T unseen{};

  T const& operator[](std::string_view token) const {
    auto const found = known.find(token);
    return found == known.end() ? unseen : found->second;
  }
};

/// A function that fills a list in memory that is used again for each row.
template <class T, class Fill>
auto listing(Fill const& fill) {
  return [fill, out = std::vector<T>()](auto const&... cells) mutable {
    fill(out, cells...);
    return std::span<T const>(out);
  };
}

/// The same for `item(value, position)` of each value in a row.
template <class T, class Item>
auto each_of(Item const& item) {
  return listing<T>([item](std::vector<T>& out, auto const& row) {
    out.resize(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) out[i] = item(row[i], i);
  });
}

}  // namespace bench::width
