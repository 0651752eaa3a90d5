#pragma once

// sinter's side of the comparison with tf.Transform: the results of tf_transform_side.py, by name.
//
// Inputs and results travel as lines of `name |row |row`, where a row is values between spaces. A
// string starts with ' and has %XX for any awkward byte. The inputs are named "train" and "test".

#include <sinter/analyzers/pca.hpp>
#include <sinter/mappers/farmhash.hpp>
#include <sinter/mappers/gaussian.hpp>
#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

#include <map>
#include <sstream>

namespace upstream {

namespace sn = sinter;
using namespace sinter::literals;

using values = std::vector<std::string>;
using results = std::map<std::string, std::vector<values>>;

inline results read_results(std::istream& in) {
  results all;
  std::vector<values>* rows = nullptr;
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream words(line);
    std::string word;
    words >> word;
    rows = &all[word];
    while (words >> word) {
      if (word.starts_with('|')) rows->emplace_back(), word.erase(0, 1);
      if (!word.empty()) rows->back().push_back(word);
    }
  }
  return all;
}

inline std::string decoded(std::string const& value) {
  std::string text;
  for (std::size_t at = 1; at < value.size(); at += value[at] == '%' ? 3 : 1) {
    text += value[at] == '%' ? static_cast<char>(std::stoi(value.substr(at + 1, 2), nullptr, 16))
                             : value[at];
  }
  return text;
}

template <class T>
void encode(T const& value, values& row) {
  char digits[32];
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    std::string& text = row.emplace_back("'");
    for (char const each : std::string_view(value)) {
      auto const byte = static_cast<unsigned char>(each);
      bool const is_plain = byte > ' ' && byte < '|' && byte != '%';
      text.append(digits, digits + std::snprintf(digits, 4, is_plain ? "%c" : "%%%02X", byte));
    }
  } else if constexpr (std::ranges::range<T>) {
    for (auto const& item : value) encode(item, row);
  } else {
    row.emplace_back(digits, std::to_chars(digits, digits + 32, static_cast<double>(value)).ptr);
  }
}

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (float, x), (float, weight), (std::int64_t, number),
                           (std::int64_t, label), (std::string, token), (std::string, key),
                           (std::string, text), (std::vector<float>, triple));
};

inline std::vector<record> records_of(std::vector<values> const& rows) {
  std::vector<record> records;
  records.reserve(rows.size());
  for (values const& row : rows) {
    std::vector const triple{std::stof(row[0]), std::stof(row[1]), std::stof(row[2])};
    records.push_back({triple[0], triple[2], std::stol(row[3]), std::stol(row[4]), decoded(row[5]),
                       decoded(row[6]), decoded(row[7]), triple});
  }
  return records;
}

inline constexpr auto x = sn::column<"x", float>;
inline constexpr auto number = sn::column<"number", std::int64_t>;
inline constexpr auto label = sn::column<"label", std::int64_t>;
inline constexpr auto token = sn::column<"token", std::string_view>;
inline constexpr auto key = sn::column<"key", std::string_view>;
inline constexpr auto text = sn::column<"text", std::string_view>;
inline constexpr auto triple = sn::column<"triple", sn::vec<float>>;
inline constexpr auto weights = sn::weights(sn::column<"weight", float>);
inline constexpr auto labels = sn::labels(label);

inline constexpr auto edges = sn::constant<std::array{-4.0, 0.0, 2.5, 8.0, 30.0, 60.0}>;
inline constexpr auto even_edges = sn::constant<std::array{-20.0, 0.0, 20.0, 40.0, 60.0}>;
inline constexpr sn::quantile_options tenths{.buckets = 10, .epsilon = 0.00001};
inline constexpr sn::quantile_options quarters{.buckets = 4, .epsilon = 0.00001};
inline constexpr sn::quantile_options quarters_apart{4, 0.00001, true};
inline constexpr sn::statistic_options apart{.elementwise = true};
inline constexpr sn::hash farmhash = sn::hash::farmhash;

inline constexpr auto words = sn::split<{.ascii = true}>(sn::lower<{.ascii = true}>(text));
inline constexpr auto common_words = sn::vocabulary<{.top_k = 20, .frequency_threshold = 3}>(words);
inline constexpr auto ids =
    sn::compute_and_apply_vocabulary<{.top_k = 12, .num_oov_buckets = 3, .hash = farmhash}>(words);
inline constexpr auto first_byte =
    sn::key_fn<"first_byte">([](std::string_view whole) { return whole.substr(0, 1); });

inline constexpr auto numeric_mappers = sn::pipeline(
    sn::output<"scale_to_z_score">(sn::scale_to_z_score(x)),
    sn::output<"scale_to_z_score/elementwise">(sn::scale_to_z_score<apart>(triple)),
    sn::output<"scale_by_min_max">(sn::scale_by_min_max<{-1, 3}>(x)),
    sn::output<"scale_to_0_1">(sn::scale_to_0_1(number)),
    sn::output<"scale_to_0_1/elementwise">(sn::scale_to_0_1<apart>(triple)),
    sn::output<"scale_to_gaussian">(sn::scale_to_gaussian(x)),
    sn::output<"scale_to_z_score_per_key">(sn::scale_to_z_score_per_key(x, key)),
    sn::output<"scale_by_min_max_per_key">(sn::scale_by_min_max_per_key<{-1, 3}>(x, key)),
    sn::output<"scale_to_0_1_per_key">(sn::scale_to_0_1_per_key(x, key)),
    sn::output<"apply_buckets">(sn::apply_buckets(x, edges)),
    sn::output<"apply_buckets_with_interpolation">(sn::apply_buckets_with_interpolation(x, edges)),
    sn::output<"bucketize">(sn::bucketize<tenths>(x)),
    sn::output<"bucketize/weights">(sn::bucketize<tenths>(x, weights)),
    sn::output<"bucketize/elementwise">(sn::bucketize<quarters_apart>(triple)),
    sn::output<"bucketize_per_key">(sn::bucketize_per_key<quarters>(x, key)),
    sn::output<"estimated_probability_density">(sn::estimated_probability_density(x, even_edges)),
    sn::output<"estimated_probability_density/categorical">(
        sn::estimated_probability_density<{.categorical = true}>(key)));

inline constexpr auto text_mappers = sn::pipeline(
    sn::output<"split">(words), sn::output<"split/separator">(sn::split<{.separator = " "}>(text)),
    sn::output<"split/any_of">(sn::split<{.any_of = ",?- "}>(text)),
    sn::output<"strip">(sn::strip<{.ascii = true}>(text)),
    sn::output<"compute_and_apply_vocabulary">(
        sn::compute_and_apply_vocabulary<{.top_k = 9, .default_value = -7}>(token)),
    sn::output<"compute_and_apply_vocabulary/buckets">(ids),
    sn::output<"compute_and_apply_approximate_vocabulary">(
        sn::compute_and_apply_approximate_vocabulary<{
            .top_k = 4000, .num_oov_buckets = 5, .hash = farmhash}>(token)),
    sn::output<"apply_vocabulary">(sn::apply_vocabulary<{.num_oov_buckets = 7, .hash = farmhash}>(
        number, sn::vocabulary(label % 2_k))),
    sn::output<"hash_strings">(sn::hash_strings<{.buckets = 1000, .hash = farmhash}>(token)),
    sn::output<"hash_strings/key">(
        sn::hash_strings<{.buckets = 1000, .hash = sn::hash::siphash, .key = {123, 456}}>(text)),
    sn::output<"cross">(sn::cross(words, token, number)),
    sn::output<"cross/hashed">(
        sn::cross<{.buckets = 1000, .hash = farmhash}>(words, token, number)),
    sn::output<"ngrams">(sn::ngrams<{.ngram_range = {1, 3}}>(words)),
    sn::output<"bag_of_words">(sn::bag_of_words<{.ngram_range = {1, 2}, .separator = "+"}>(words)),
    sn::output<"deduplicate_per_row">(sn::deduplicate_per_row(ids)),
    sn::output<"word_count">(sn::word_count(words)),
    sn::output<"segment_indices">(sn::segment_indices(ids)),
    sn::output<"tfidf/ids">(sn::tfidf(ids).ids),
    sn::output<"tfidf/weights">(sn::tfidf(ids).weights), sn::output<"idf">(sn::idf(ids)),
    sn::output<"idf/plain">(sn::idf<{.smooth = false, .add_baseline = false}>(ids)),
    sn::output<"document_frequency">(sn::document_frequency(ids)),
    sn::output<"to_dense">(sn::to_dense<{.width = 4, .truncate = true}>(ids, -1_k)));

struct mappers : decltype(sn::pipeline(numeric_mappers, text_mappers)){};

template <class X>
struct named {
  char const* name;
  X statistic;
};

template <class X>
named(char const*, X) -> named<X>;

/// As lines of a vocabulary file: each token as text, and its score.
template <class T>
void add_statistic(results& all, std::string const& name, sn::token_list<T> const& tokens) {
  std::vector<values>& rows = all[name];
  for (std::size_t id = 0; id < tokens.size(); ++id) {
    sn::detail::digit_space digits;
    encode(sn::detail::spelt(tokens[id], digits), rows.emplace_back());
    double const score =
        tokens.scores().empty() ? static_cast<double>(tokens.counts()[id]) : tokens.scores()[id];
    encode(id < tokens.reserved_size() ? -1 : score, rows.back());
  }
}

template <class Value>
void add_statistic(results& all, std::string const& name, Value const& value) {
  values& row = all[name].emplace_back();
  if constexpr (std::is_same_v<Value, sn::histogram_result>) {
    encode(value.counts, row);
  } else if constexpr (std::is_same_v<Value, sn::dense_matrix>) {
    encode(value.values, row);
  } else if constexpr (requires { value.unseen(); }) {
    bool const wants_counts = name.ends_with("counts");
    for (std::size_t i = 0; i < value.size(); ++i)
      wants_counts ? encode(value.value(i), row) : encode(value.key(i), row);
  } else {
    encode(value, row);
  }
}

template <class... X>
void add_statistics(results& all, std::vector<record> const& train, named<X>... each) {
  auto const fitted = sn::fit(sn::pipeline(sn::keep(each.statistic...)), train);
  (add_statistic(all, each.name, fitted.value(each.statistic)), ...);
}

inline void add_numeric_statistics(results& all, std::vector<record> const& train) {
  add_statistics(
      all, train, named{"min", sn::min(x)}, named{"max", sn::max(x)}, named{"sum", sn::sum(x)},
      named{"size", sn::size(x)}, named{"mean", sn::mean(x)}, named{"var", sn::var(x)},

      named{"min/integers", sn::min(number)}, named{"max/integers", sn::max(number)},
      named{"sum/integers", sn::sum(number)}, named{"size/integers", sn::size(number)},
      named{"mean/integers", sn::mean(number)}, named{"var/integers", sn::var(number)},

      named{"min/pooled", sn::min(triple)}, named{"max/pooled", sn::max(triple)},
      named{"sum/pooled", sn::sum(triple)}, named{"size/pooled", sn::size(triple)},
      named{"mean/pooled", sn::mean(triple)}, named{"var/pooled", sn::var(triple)},

      named{"min/elementwise", sn::min<apart>(triple)},
      named{"max/elementwise", sn::max<apart>(triple)},
      named{"sum/elementwise", sn::sum<apart>(triple)},
      named{"size/elementwise", sn::size<apart>(triple)},
      named{"mean/elementwise", sn::mean<apart>(triple)},
      named{"var/elementwise", sn::var<apart>(triple)},

      named{"quantiles", sn::quantiles<tenths>(x)},
      named{"quantiles/weights", sn::quantiles<tenths>(x, weights)},
      named{"quantiles/elementwise", sn::quantiles<quarters_apart>(triple)},
      named{"histogram", sn::histogram(x, edges)},
      named{"histogram/bins", sn::histogram<{.bins = 7}>(x)},
      named{"histogram/categories", sn::histogram<{.categorical = true}>(key)},
      named{"histogram/category_counts", sn::histogram<{.categorical = true}>(key)},
      named{"count_per_key/keys", sn::count_per_key(key)},
      named{"count_per_key/counts", sn::count_per_key(key)},
      named{"covariance", sn::covariance(triple)}, named{"pca", sn::pca<{.output_dim = 2}>(triple)},
      named{"tukey_location", sn::tukey_location(x)}, named{"tukey_scale", sn::tukey_scale(x)},
      named{"tukey_h_params", sn::tukey_h_params(x)});
}

inline void add_vocabularies(results& all, std::vector<record> const& train) {
  add_statistics(
      all, train, named{"vocabulary/plain", sn::vocabulary(token)},
      named{"vocabulary/integers", sn::vocabulary(number)}, named{"vocabulary/words", common_words},
      named{"vocabulary/weights", sn::vocabulary<{.frequency_threshold = 4}>(token, weights)},
      named{"vocabulary/labels", sn::vocabulary(token, labels)},
      named{"vocabulary/labels_adjusted",
            sn::vocabulary<{.use_adjusted_mutual_info = true, .min_diff_from_avg = 0}>(
                sn::deduplicate_per_row(words), labels)},
      named{"vocabulary/labels_weights",
            sn::vocabulary<{.mutual_info_threshold = 1}>(token, labels, weights)},
      named{"vocabulary/coverage",
            sn::vocabulary<{.top_k = 2, .coverage_top_k = 2}>(token, first_byte)},
      named{
          "vocabulary/reserved_shuffled",
          sn::vocabulary<{
              .top_k = 9, .reserved_tokens = {"<pad>", "b1"}, .fingerprint_shuffle = true}>(token)},
      named{"vocabulary/approximate", sn::approximate_vocabulary<{.top_k = 4000}>(token)},
      named{"vocabulary/approximate_weights",
            sn::approximate_vocabulary<{.top_k = 4000, .reserved_tokens = {"<pad>"}}>(token,
                                                                                      weights)},
      named{"vocabulary_size", sn::vocabulary_size(common_words)},
      named{"cardinality", sn::cardinality(ids)});
}

template <class Table, int... Index>
void add_outputs(results& all, Table const& table, std::integer_sequence<int, Index...> /*all*/) {
  auto const add = [&](std::string_view name, auto const& column) {
    std::vector<values>& rows = all[std::string(name)];
    for (auto const& cell : column) encode(cell, rows.emplace_back());
  };
  (add(Table::schema[Index].name, sn::get<sn::detail::column_name<Table, Index>>(table)), ...);
}

inline results results_for(results const& inputs) {
  std::vector<record> const train = records_of(inputs.at("train"));
  results all;
  add_numeric_statistics(all, train);
  add_vocabularies(all, train);
  auto const table = sn::fit(mappers{}, train).transform(records_of(inputs.at("test")));
  constexpr int outputs = sn::detail::schema_size<std::remove_const_t<decltype(table)>>;
  add_outputs(all, table, std::make_integer_sequence<int, outputs>{});
  return all;
}

}  // namespace upstream
