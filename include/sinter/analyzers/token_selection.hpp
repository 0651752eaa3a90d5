#pragma once

#include <sinter/analyzers/token_list.hpp>
#include <sinter/analyzers/token_literals.hpp>
#include <sinter/analyzers/token_sha1.hpp>

// Which of the counted tokens get into a vocabulary, and in what order.

namespace sinter {

inline constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

namespace detail {

inline constexpr double no_threshold = std::numeric_limits<double>::lowest();

/// One way in for a token. A `top_k` of 0 closes it.
struct token_gate {
  std::int64_t top_k = 0;
  double frequency = 0;
  double mutual_info = no_threshold;

  template <class T>
  [[nodiscard]] bool passes(scored_token<T> const& each) const {
    return top_k != 0 && each.frequency >= frequency && each.score >= mutual_info;
  }
};

struct token_limits {
  token_gate overall;
  token_gate per_key{};
  bool shuffled = false;
  bool adjusted = false;
  /// Negative to choose it from the number of rows.
  double min_diff_from_avg = -1;

  /// How many of the best tokens can matter.
  [[nodiscard]] std::size_t depth() const {
    return static_cast<std::size_t>(per_key.top_k != 0 ? unlimited : overall.top_k);
  }
  [[nodiscard]] double least_frequency() const {
    return per_key.top_k != 0 ? std::min(overall.frequency, per_key.frequency) : overall.frequency;
  }
};

/// The tokens that can get in, by score and then by token, both descending.
template <class T>
std::vector<scored_token<T>> ranked_tokens(std::vector<scored_token<T>> tokens,
                                           token_limits const& limits) {
  std::erase_if(tokens, [&](scored_token<T> const& each) {
    return !limits.overall.passes(each) && !limits.per_key.passes(each);
  });
  radix_sort(std::span(tokens),
             [](scored_token<T> const& each) { return ~ordered_bits(each.score + 0.0); });
  std::size_t const depth = std::min(limits.depth(), tokens.size());
  std::size_t compared = 0;
  for (std::size_t first = 0, end = 0; first < depth; first = end) {
    while (end < tokens.size() && tokens[end].score == tokens[first].score) stop_point(end++);
    std::sort(tokens.data() + first, tokens.data() + end, [&](auto const& a, auto const& b) {
      stop_point(compared++);
      return a.token > b.token;
    });
  }
  tokens.resize(depth);
  return tokens;
}

/// Stands in for a key function where there is no coverage.
struct no_key {};

/// Counts one more token for this key, and returns how many it has had.
template <class Key>
std::int64_t count_key(token_map& counts, Key const& key) {
  using token = std::conditional_t<std::is_integral_v<Key>, std::uint64_t, std::string_view>;
  auto const held = static_cast<token>(key);
  counts.add(&held, 1);
  return counts.find(held);
}

template <class T>
void shuffle_by_sha1(std::vector<scored_token<T>>& tokens) {
  std::vector<std::pair<sha1_digest, scored_token<T>>> keyed;
  keyed.reserve(tokens.size());
  digit_space digits;
  for (scored_token<T> const& each : tokens) {
    stop_point(keyed.size());
    keyed.emplace_back(sha1(spelt(each.token, digits)), each);
  }
  std::size_t compared = 0;
  std::sort(keyed.begin(), keyed.end(), [&](auto const& a, auto const& b) {
    stop_point(compared++);
    return a.first != b.first ? a.first < b.first : a.second.token < b.second.token;
  });
  for (std::size_t i = 0; i < tokens.size(); ++i) tokens[i] = keyed[i].second;
}

/// Everything about a vocabulary but how its tokens are counted. `Key` is a `key_fn_t` or `no_key`.
template <token_limits Limits, class Reserved, class Key>
struct token_rule {
  static constexpr token_limits limits = Limits;

  /// `ranked` is best first.
  template <class T, class Ranked>
  static token_list<T> select(Ranked const& ranked, bool has_scores) {
    constexpr auto const& reserved = Reserved::template values<T>;
    std::vector<scored_token<T>> kept;
    std::int64_t passed = 0;
    [[maybe_unused]] token_map passed_by_key;
    for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
      stop_point(rank);
      scored_token<T> const each = ranked[rank];
      bool keep = limits.overall.passes(each) && ++passed <= limits.overall.top_k;
      if constexpr (!std::is_same_v<Key, no_key>) {
        bool const covers =
            limits.per_key.passes(each) &&
            count_key(passed_by_key, typename Key::function{}(each.token)) <= limits.per_key.top_k;
        keep = keep || covers;
      }
      if (keep && std::find(reserved.begin(), reserved.end(), each.token) == reserved.end())
        kept.push_back(each);
    }
    if constexpr (limits.shuffled) shuffle_by_sha1(kept);

    return token_list<T>(
        {reserved.size() + kept.size(), reserved.size(), has_scores}, [&](std::size_t id) {
          return id < reserved.size() ? scored_token<T>{reserved[id]} : kept[id - reserved.size()];
        });
  }

 private:
  struct settings {
    attribute listed[12 + Reserved::size];
    std::size_t count = 0;

    template <class Value>
    constexpr void add(std::string_view name, Value value, Value unset) {
      if (value != unset) listed[count++] = attribute(name, value);
    }
  };

  static constexpr settings set = [] {
    settings all;
    all.add("top_k", limits.overall.top_k, unlimited);
    all.add("frequency_threshold", limits.overall.frequency, 0.0);
    all.add("mutual_info_threshold", limits.overall.mutual_info, no_threshold);
    all.add("use_adjusted_mutual_info", limits.adjusted, false);
    all.add("min_diff_from_avg", limits.min_diff_from_avg, -1.0);
    if constexpr (!std::is_same_v<Key, no_key>) {
      all.listed[all.count++] = attribute("key_fn", Key::name);
      all.add("key_fn_version", Key::version, 1);
      all.add("coverage_top_k", limits.per_key.top_k, unlimited);
      all.add("coverage_frequency_threshold", limits.per_key.frequency, 0.0);
      all.add("coverage_mutual_info_threshold", limits.per_key.mutual_info, no_threshold);
    }
    all.add("fingerprint_shuffle", limits.shuffled, false);
    for (attribute const& each : Reserved::attributes("reserved")) all.listed[all.count++] = each;
    return all;
  }();

 public:
  /// Only those that are set, which keeps labels short.
  static constexpr std::span<attribute const> attributes{set.listed, set.count};
};

}  // namespace detail
}  // namespace sinter
