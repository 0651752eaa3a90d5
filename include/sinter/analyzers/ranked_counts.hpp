#pragma once

#include <sinter/analyzers/token_list.hpp>

namespace sinter::detail {

/// Spells out the tokens of `token_counts::ranked`. Their text lasts as long as this does.
template <class T>
class ranked_counts {
 public:
  /// The `most` commonest tokens that occur at least `least` times. `extra` is added to each count.
  ranked_counts(token_counts<T> const& counted, std::size_t most, std::int64_t least,
                std::int64_t extra = 0)
      : counted_(counted),
        ranked_(counted.ranked(most, least)),
        space_((integer<T> ? 1 : ranked_.size()) * sizeof(token_bytes)),
        extra_(extra) {}

  [[nodiscard]] std::size_t size() const { return ranked_.size(); }

  scored_token<T> operator[](std::size_t rank) const {
    return spelt_in(space_.data<token_bytes>()[integer<T> ? 0 : rank], rank);
  }

  /// It leaves `space_` untouched, so that takes no memory.
  [[nodiscard]] token_list<T> to_list() const {
    token_bytes space;
    return token_list<T>({size()}, [&](std::size_t rank) { return spelt_in(space, rank); });
  }

 private:
  scored_token<T> spelt_in(token_bytes& space, std::size_t rank) const {
    if (rank + 32 < size()) __builtin_prefetch(ranked_[rank + 32].slot);
    auto const count = static_cast<std::int64_t>(ranked_[rank].count) + extra_;
    return {counted_.token_of(ranked_[rank], space), count, static_cast<double>(count),
            static_cast<double>(count)};
  }

  token_counts<T> const& counted_;
  typename token_counts<T>::ranking ranked_;
  buffer space_;
  std::int64_t extra_;
};

}  // namespace sinter::detail
