// The mappers of tokens, text and lists.

#include "suite.hpp"

#include "by_hand.hpp"

#include <boost/unordered/unordered_flat_set.hpp>
#include <sinter/mappers/farmhash.hpp>

namespace bench::width {
namespace {

using std::string_view;
using strings = std::vector<std::string>;
using id_list = std::vector<std::int32_t>;

constexpr auto xxh3 = sn::hash::xxh3;

auto ids_in(sn::token_list<string_view> const& tokens) {
  text_map<std::int32_t> map{.known{}, .unseen = -1};
  for (string_view const token : tokens)
    map.known.emplace(token, static_cast<std::int32_t>(map.known.size()));
  return [map](string_view token, auto... /*position*/) { return map[token]; };
}

void add_lookups(suite& s) {
  s.fitted_mapper(
      "compute_and_apply_vocabulary", sn::compute_and_apply_vocabulary(word),
      [](auto const& fitted) { return ids_in(fitted.value(sn::vocabulary(word))); }, word);
  s.fitted_mapper(
      "compute_and_apply_vocabulary, lists", sn::compute_and_apply_vocabulary(words),
      [](auto const& fitted) {
        return each_of<std::int32_t>(ids_in(fitted.value(sn::vocabulary(words))));
      },
      words);
  s.fitted_mapper(
      "compute_and_apply_vocabulary, buckets",
      sn::compute_and_apply_vocabulary<{.top_k = 1000, .num_oov_buckets = 100, .hash = xxh3}>(word),
      [](auto const& fitted) {
        auto const& tokens = fitted.value(sn::vocabulary<{.top_k = 1000}>(word));
        return [id_of = ids_in(tokens), known = tokens.size()](string_view a) {
          std::int32_t const id = id_of(a);
          return id >= 0 ? id : static_cast<std::int32_t>(known + text_hash{}(a) % 100);
        };
      },
      word);
  s.fitted_mapper(
      "fill_missing, mode", sn::fill_missing(sparse_word, sn::mode(sparse_word)),
      [](auto const& fitted) {
        return [mode = string_view(fitted.value(sn::mode(sparse_word)))](
                   std::optional<std::string> const& a) { return a ? string_view(*a) : mode; };
      },
      sparse_word);
  s.fitted_mapper(
      "token_of", sn::token_of(label, sn::compute_and_apply_vocabulary(key)),
      [](auto const& fitted) {
        auto const& tokens = fitted.value(sn::vocabulary(key));
        return [all = strings(tokens.begin(), tokens.end())](std::int32_t id) {
          auto const place = static_cast<std::size_t>(id);
          return place < all.size() ? std::optional<string_view>(all[place]) : std::nullopt;
        };
      },
      label);
  s.mapper("one_hot", sn::one_hot(label, 20_k),
           listing<float>([](std::vector<float>& out, std::int32_t id) {
             out.assign(20, 0);
             if (id >= 0) out.at(static_cast<std::size_t>(id)) = 1;
           }),
           label);
}

/// The mixing step of `tf.sparse.cross_hashed`.
std::uint64_t chained(std::uint64_t so_far, std::uint64_t next) {
  constexpr std::uint64_t odd = 0xC6A4A7935BD1E995U;
  auto const stirred = [](std::uint64_t value) { return value ^ (value >> 47U); };
  return stirred(stirred((so_far ^ odd ^ (stirred(next * odd) * odd)) * odd) * odd);
}

void add_hashes(suite& s) {
  s.mapper(
      "hash_strings", sn::hash_strings<{.buckets = 1000, .hash = xxh3}>(word),
      [](string_view a) { return static_cast<int>(text_hash{}(a) % 1000); }, word);
  s.mapper(
      "hash_strings, FarmHash",
      sn::hash_strings<{.buckets = 1000, .hash = sn::hash::farmhash}>(word),
      [](string_view a) {
        return static_cast<int>(util::Fingerprint64(a.data(), a.size()) % 1000);
      },
      word);
  s.mapper(
      "hash_strings, SipHash",
      sn::hash_strings<{.buckets = 1000, .hash = sn::hash::siphash, .key = {123, 456}}>(word),
      [](string_view a) { return static_cast<int>(sn::detail::siphash(123, 456, a) % 1000); },
      word);
  s.mapper(
      "cross", sn::cross(word, label),
      [out = std::string()](string_view a, int b) mutable {
        char digits[12];
        return string_view(out.assign(a).append("_X_").append(
            digits, std::to_chars(digits, std::end(digits), b).ptr));
      },
      word, label);
  s.mapper(
      "cross, hashed", sn::cross<{.buckets = 1000, .hash = xxh3}>(word, key),
      [](string_view a, string_view b) {
        return static_cast<int>(chained(chained(0xDECAFCAFFEU, text_hash{}(a)), text_hash{}(b)) %
                                1000);
      },
      word, key);
}

bool is_white(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

string_view stripped(string_view rest) {
  while (!rest.empty() && is_white(rest.front())) rest.remove_prefix(1);
  while (!rest.empty() && is_white(rest.back())) rest.remove_suffix(1);
  return rest;
}

/// Words and pairs of words, as parts of the joined row.
class pair_maker {
 public:
  std::span<string_view const> operator()(strings const& row) {
    joined_.clear();
    for (std::string const& token : row) joined_.append(token).push_back(' ');
    grams_.clear();
    char const* start = joined_.data();
    for (std::size_t i = 0; i < row.size(); start += row[i++].size() + 1) {
      grams_.emplace_back(start, row[i].size());
      if (i + 1 < row.size()) grams_.emplace_back(start, row[i].size() + 1 + row[i + 1].size());
    }
    return grams_;
  }

 private:
  std::string joined_;
  std::vector<string_view> grams_;
};

auto deduplicating() {
  return [seen = boost::unordered_flat_set<string_view, text_hash>(),
          out = std::vector<string_view>()](auto const& row) mutable {
    seen.clear();
    out.clear();
    for (string_view const token : row) {
      if (seen.insert(token).second) out.push_back(token);
    }
    return std::span<string_view const>(out);
  };
}

void add_text(suite& s) {
  s.mapper("strip", sn::strip(text), [](string_view a) { return stripped(a); }, text);
  s.mapper(
      "strip and lower", sn::lower(sn::strip(text)),
      [out = std::string()](string_view a) mutable {
        out = stripped(a);
        for (char& byte : out)
          byte = byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 32) : byte;
        return string_view(out);
      },
      text);
  s.mapper("split", sn::split(text), listing<string_view>([](auto& out, string_view a) {
             out.clear();
             for (auto const* at = a.begin();
                  (at = std::find_if_not(at, a.end(), is_white)) != a.end();) {
               auto const* const start = std::exchange(at, std::find_if(at, a.end(), is_white));
               out.emplace_back(start, at);
             }
           }),
           text);
  s.mapper("split, separator", sn::split<{.separator = " "}>(text),
           listing<string_view>([](auto& out, string_view rest) {
             out.clear();
             for (std::size_t end = 0; end != string_view::npos; rest.remove_prefix(end + 1))
               out.push_back(rest.substr(0, end = rest.find(' ')));
           }),
           text);
  s.mapper("ngrams", sn::ngrams<{.ngram_range = {1, 2}}>(words), pair_maker{}, words);
  s.mapper(
      "bag_of_words", sn::bag_of_words<{.ngram_range = {1, 2}}>(words),
      [pairs = pair_maker{}, distinct = deduplicating()](strings const& row) mutable {
        return distinct(pairs(row));
      },
      words);
}

void add_lists(suite& s) {
  s.mapper(
      "word_count", sn::word_count(words), [](strings const& row) { return std::ssize(row); },
      words);
  s.mapper("deduplicate_per_row", sn::deduplicate_per_row(words), deduplicating(), words);
  s.mapper("segment_indices", sn::segment_indices(ids),
           listing<std::int64_t>([](auto& out, id_list const& row) {
             out.resize(row.size());
             for (std::size_t i = 0; i < row.size(); ++i)
               out[i] = i != 0 && row[i] == row[i - 1] ? out[i - 1] + 1 : 0;
           }),
           ids);
  s.mapper("to_dense", sn::to_dense<{.width = 16, .truncate = true}>(ids, 0_k),
           listing<std::int32_t>([](id_list& out, id_list const& row) {
             out.assign(16, 0);
             std::copy_n(row.begin(), std::min(row.size(), out.size()), out.begin());
           }),
           ids);
}

/// `of_frequency(df, rows)` for each id, and then for an id that was not seen.
template <class T, class OfFrequency>
auto by_frequency(sn::arrow_source const& source, OfFrequency of_frequency) {
  std::vector<double> frequencies;
  for (auto const& row : first_rows(source, source.size(), ids)) {
    id_list terms = sn::get<"ids">(row);
    std::ranges::sort(terms);
    for (int const term : std::span(terms.begin(), std::unique(terms.begin(), terms.end()))) {
      frequencies.resize(std::max(frequencies.size(), static_cast<std::size_t>(term) + 2));
      ++frequencies[static_cast<std::size_t>(term)];
    }
  }
  std::vector<T> table;
  table.reserve(frequencies.size());
  for (double const each : frequencies)
    table.push_back(static_cast<T>(of_frequency(each, static_cast<double>(source.size()))));
  return [table](int term, auto... /*position*/) {
    return table[std::min(static_cast<std::size_t>(term), table.size() - 1)];
  };
}

double rarity(double frequency, double rows) { return 1 + std::log((rows + 1) / (frequency + 1)); }

void add_term_weights(suite& s) {
  s.fitted_mapper(
      "document_frequency", sn::document_frequency(ids),
      [](auto const&, auto const& source) {
        return each_of<std::int64_t>(
            by_frequency<std::int64_t>(source, [](double df, double) { return df; }));
      },
      ids);
  s.fitted_mapper(
      "idf", sn::idf(ids),
      [](auto const&, auto const& source) {
        return each_of<float>(by_frequency<float>(source, rarity));
      },
      ids);
  s.fitted_mapper(
      "tfidf", sn::tfidf(ids).weights,
      [](auto const&, auto const& source) {
        return [idf = by_frequency<float>(source, rarity), sorted = id_list(),
                out = std::vector<float>()](id_list const& row) mutable {
          std::ranges::sort(sorted = row);
          out.clear();
          for (std::size_t i = 0; i < row.size(); ++i) {
            if (i == 0 || sorted[i] != sorted[i - 1]) out.push_back(0);
            out.back() += idf(sorted[i]) / static_cast<float>(row.size());
          }
          return std::span<float const>(out);
        };
      },
      ids);
}

}  // namespace
}  // namespace bench::width

PYBIND11_MODULE(bench_width_tokens, module) {
  using namespace bench::width;
  suite cases(module);
  add_lookups(cases);
  add_hashes(cases);
  add_text(cases);
  add_lists(cases);
  add_term_weights(cases);
}
