#pragma once

#include <sinter/analyzers/radix_sort.hpp>
#include <sinter/core/serialize.hpp>
#include <sinter/core/token_map.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace sinter::detail {

/// What a `token_map` takes for tokens of type `T`.
template <class T>
using map_token = std::conditional_t<integer<T>, std::uint64_t, std::string_view>;

/// Tokens that are handed to a `token_map` together.
inline constexpr std::size_t token_run = 512;

/// Calls `use(first, run, count)` for each run of the tokens, as a `token_map` takes them.
template <class T, class Use>
[[gnu::always_inline]] inline void as_map_tokens(std::span<T const> tokens, Use use) {
  for (std::size_t first = 0; first < tokens.size(); first += token_run) {
    std::size_t const count = std::min(token_run, tokens.size() - first);
    if constexpr (std::is_same_v<T, map_token<T>>) {
      use(first, tokens.data() + first, count);
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
      use(first, reinterpret_cast<std::uint64_t const*>(tokens.data() + first), count);
    } else {
      std::uint64_t wide[token_run];
      std::copy_n(tokens.data() + first, count, wide);
      use(first, wide, count);
    }
  }
}

/// How often each token occurs.
template <class T>
class token_counts {
 public:
  /// A token's count, the start of its order, and the slot that holds it.
  struct entry {
    std::uint64_t count;
    std::uint64_t prefix;
    token_map::slot const* slot;
  };

  /// Entries in a buffer, for its huge pages.
  struct ranking : std::span<entry> {
    buffer memory;
  };

  [[nodiscard]] std::size_t size() const { return map_.size(); }

  void reserve(std::size_t tokens) { map_.reserve(tokens); }
  /// Room for as many tokens as `other` has, and as long.
  void reserve_like(token_counts const& other) { map_.reserve_like(other.map_); }

  void add(std::span<T const> tokens) {
    as_map_tokens(tokens, [&](std::size_t /*first*/, auto const* run, std::size_t count) {
      map_.add(run, count);
    });
  }

  void add(std::span<T const> tokens, std::int64_t const* times) {
    as_map_tokens(tokens, [&](std::size_t first, auto const* run, std::size_t count) {
      map_.add(run, count, times + first);
    });
  }

  void merge(token_counts&& other) {
    if (other.size() > size()) std::swap(map_, other.map_);
    add_all(other, 0);
  }

  /// Adds the counts of `other` less `discount`, for the tokens where that leaves something.
  void add_all(token_counts const& other, std::int64_t discount) {
    token_bytes space[token_run];
    map_token<T> tokens[token_run];
    std::int64_t counts[token_run];
    std::size_t waiting = 0;
    other.map_.for_each([&](token_map::slot const& held) {
      if (held.value() <= discount) return;
      tokens[waiting] = other.map_.template token_in<map_token<T>>(held, space[waiting]);
      counts[waiting] = held.value() - discount;
      if (++waiting == token_run) map_.add(tokens, std::exchange(waiting, 0), counts);
    });
    map_.add(tokens, waiting, counts);
  }

  /// A string may point into `space`.
  [[nodiscard]] T token_of(entry const& ranked, token_bytes& space) const {
    return static_cast<T>(map_.token_in<map_token<T>>(*ranked.slot, space));
  }

  /// The count of the token that `rank` others come before.
  [[nodiscard]] std::int64_t count_at_rank(std::size_t rank) const {
    std::vector<std::int64_t> counts;
    map_.for_each([&](token_map::slot const& held) { counts.push_back(held.value()); });
    auto const wanted = counts.end() - 1 - static_cast<std::ptrdiff_t>(rank);
    std::nth_element(counts.begin(), wanted, counts.end());
    return *wanted;
  }

  /// The commonest token, and of equally common ones the least. There must be one.
  [[nodiscard]] T commonest(token_bytes& space) const {
    entry best{};
    map_.for_each([&](token_map::slot const& held) {
      entry const each{count_in(held), 0, &held};
      token_bytes other;
      if (best.slot == nullptr || each.count > best.count ||
          (each.count == best.count && token_of(each, other) < token_of(best, space)))
        best = each;
    });
    return token_of(best, space);
  }

  /// The `most` commonest tokens with a count of at least `least`. Ties go to the greater token.
  [[nodiscard]] ranking ranked(std::size_t most, std::int64_t least) const {
    buffer memory(size() * sizeof(entry));
    auto* next = memory.data<entry>();
    map_.for_each([&](token_map::slot const& held) {
      if (held.value() >= least) *next++ = {count_in(held), order_at(held, 0), &held};
    });
    std::span<entry> const entries(memory.data<entry>(), next);
    radix_sort(entries, descending{&entry::count});

    // Only the ties that reach into the first `most` need their tokens compared.
    for (std::size_t first = 0, end = 0; first < std::min(most, entries.size()); first = end) {
      while (end < entries.size() && entries[end].count == entries[first].count) stop_point(end++);
      sort_by_token({entries.data() + first, end - first});
    }
    return {entries.first(std::min(most, entries.size())), std::move(memory)};
  }

  void write(byte_writer& out) const {
    out(std::uint64_t{size()});
    token_bytes space;
    for (entry const& each : ranked(size(), 0)) out(token_of(each, space), each.count);
  }
  void read(byte_reader& in) {
    map_ = {};
    add_saved(in);
  }
  /// Merges what `write` wrote, without making a table of it first.
  void add_saved(byte_reader& in) {
    std::size_t const total = in.count(sizeof(std::int64_t));
    map_.reserve(total);
    map_token<T> tokens[token_run];
    std::int64_t counts[token_run];
    for (std::size_t first = 0; first < total; first += token_run) {
      stop_point(first + token_run - 1);
      std::size_t const run = std::min(token_run, total - first);
      for (std::size_t i = 0; i < run; ++i) {
        T token{};
        in(token, counts[i]);
        if (counts[i] < 1 || counts[i] >= std::int64_t{1} << 54U) return in.reject();
        tokens[i] = static_cast<map_token<T>>(token);
      }
      map_.add(tokens, run, counts);
    }
  }

 private:
  /// One type for both keys, so that the sort is compiled once.
  struct descending {
    std::uint64_t entry::* key;

    std::uint64_t operator()(entry const& each) const { return ~(each.*key); }
  };

  static std::uint64_t count_in(token_map::slot const& held) {
    return static_cast<std::uint64_t>(held.value());
  }

  [[nodiscard, gnu::noinline]] bool is_greater(entry const& a, entry const& b) const {
    token_bytes space[2];
    return token_of(a, space[0]) > token_of(b, space[1]);
  }

  /// Eight bytes of the token from `offset` on, as a number that orders as they do.
  [[nodiscard]] std::uint64_t order_at(token_map::slot const& held,
                                       [[maybe_unused]] std::size_t offset) const {
    token_bytes space;
    auto const token = static_cast<T>(map_.token_in<map_token<T>>(held, space));
    if constexpr (integer<T>) {
      return ordered_bits(token);
    } else {
      char bytes[8]{};
      if (token.size() >= offset + 8)
        return __builtin_bswap64(word_at<std::uint64_t>(token.data() + offset));
      if (token.size() > offset) token.copy(bytes, 8, offset);
      return __builtin_bswap64(word_at<std::uint64_t>(bytes));
    }
  }

  /// Descending. Large groups are split by eight bytes at a time, up to a depth, and the rest are
  /// compared whole.
  void sort_by_token(std::span<entry> ties, std::size_t offset = 0) const {
    if (ties.size() < 2) return;
    for (std::size_t i = 0; offset != 0 && i < ties.size(); ++i)
      ties[i].prefix = order_at(*ties[i].slot, offset);
    if (ties.size() < 128 || offset >= 256) {
      return std::sort(ties.data(), ties.data() + ties.size(),
                       [this](entry const& a, entry const& b) {
                         return a.prefix != b.prefix ? a.prefix > b.prefix : is_greater(a, b);
                       });
    }
    radix_sort(ties, descending{&entry::prefix});
    for (std::size_t first = 0, end = 0; first < ties.size(); first = end) {
      while (end < ties.size() && ties[end].prefix == ties[first].prefix) stop_point(end++);
      sort_by_token(ties.subspan(first, end - first), offset + 8);
    }
  }

  token_map map_;
};

}  // namespace sinter::detail
