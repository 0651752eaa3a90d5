// Mappers of text, lists, ids and times, each fitted and applied in memory. See tft.py.

#include "support/harness.hpp"

#include <sinter/sinter.hpp>

namespace {

namespace sn = sinter;
using namespace sinter::literals;

constexpr auto text = sn::column<"text", std::string_view>;
constexpr auto word = sn::column<"word", std::string_view>;
constexpr auto words = sn::column<"words", sn::list<std::string_view>>;
constexpr auto ids = sn::column<"ids", sn::list<std::int32_t>>;
constexpr auto label = sn::column<"label", std::int32_t>;
constexpr auto weight = sn::column<"weight", double>;
constexpr auto moment = sn::column<"moment", std::chrono::sys_time<std::chrono::milliseconds>>;

/// The columns that tft.py wrote.
struct inputs {
  explicit inputs(std::filesystem::path const& folder)
      : bytes(bench::read_raw<char>(folder / "text")),
        all_ids(bench::read_raw<std::int32_t>(folder / "ids")),
        labels(bench::read_raw<std::int32_t>(folder / "label")),
        weights(bench::read_raw<double>(folder / "weight")),
        moments(bench::read_raw<sn::value_t<std::remove_const_t<decltype(moment)>>>(folder /
                                                                                    "moment")) {
    all_words.reserve(all_ids.size());
    for (std::string_view rest(bytes.data(), bytes.size()); !rest.empty();) {
      texts.push_back(rest.substr(0, rest.find('\n')));
      rest.remove_prefix(texts.back().size() + 1);
      std::size_t const first = all_words.size();
      for (std::string_view line = texts.back(); !line.empty();) {
        all_words.push_back(line.substr(0, line.find(' ')));
        line.remove_prefix(std::min(line.size(), all_words.back().size() + 1));
      }
      word_lists.emplace_back(&all_words[first], all_words.size() - first);
      id_lists.emplace_back(&all_ids[first], all_words.size() - first);
      first_words.emplace_back(all_words[first]);
    }
  }

  [[nodiscard]] auto source() const {
    return sn::columns(text = texts, word = first_words, words = word_lists, ids = id_lists,
                       label = labels, weight = weights, moment = moments);
  }

  std::vector<char> bytes;
  std::vector<std::int32_t> all_ids;
  std::vector<std::int32_t> labels;
  std::vector<double> weights;
  std::vector<std::chrono::sys_time<std::chrono::milliseconds>> moments;
  std::vector<std::string_view> texts;
  std::vector<std::string_view> all_words;
  std::vector<std::string> first_words;
  std::vector<sn::list<std::string_view>> word_lists;
  std::vector<sn::list<std::int32_t>> id_lists;
};

/// peers/text.py has the same sum.
template <class Cell>
double size_of_cell(Cell const& cell) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    return static_cast<double>(std::ssize(cell) + std::ranges::count(cell, 'a'));
  } else if constexpr (std::ranges::range<Cell>) {
    double total = 0;
    for (auto const item : cell) total += size_of_cell(item);
    return total;
  } else {
    return std::abs(static_cast<double>(cell));
  }
}

template <class X, class... Others>
void time_mapper(std::string const& name, inputs const& data, X x, Others... others) {
  auto const features = sn::pipeline(sn::output<"x">(x), others...);
  bench::time_once(
      name, [features, &data] { return sn::fit_transform(features, data.source()).second; },
      [](auto const& table) {
        double total = 0;
        for (std::size_t row = 0; row < table.size(); ++row)
          total += size_of_cell(sn::get<"x">(table)[row]) * static_cast<double>(row % 7 + 1);
        return total;
      });
}

template <class X>
void time_vocabulary(std::string const& name, inputs const& data, X x) {
  bench::time_once(
      name, [x, &data] { return std::get<0>(sn::analyze(data.source(), x)); },
      [](auto const& tokens) { return size_of_cell(tokens.scores()); });
}

}  // namespace

int main(int argc, char** argv) {
  inputs const data(bench::start(argc, argv));
  time_mapper("strip and lower", data, sn::lower(sn::strip(text)));
  time_mapper("split", data, sn::split(text));
  time_mapper("ids of words", data, sn::compute_and_apply_vocabulary(words));
  time_mapper("ngrams", data, sn::ngrams<{.ngram_range = {1, 2}}>(words));
  time_mapper("deduplicate_per_row", data, sn::deduplicate_per_row(words));
  time_mapper("tfidf", data, sn::tfidf(ids).weights, sn::output<"ids">(sn::tfidf(ids).ids));
  time_mapper("to_dense", data, sn::to_dense<{.width = 16, .truncate = true}>(ids, 0_k));
  time_mapper("hash_strings", data,
              sn::hash_strings<{.buckets = 1000, .hash = sn::hash::xxh3}>(text));
  time_mapper("cross", data, sn::cross(word, label));
  time_mapper("one_hot", data, sn::one_hot(label, 20_k));
  time_mapper("mode", data, word == sn::mode(word));
  time_mapper("calendar", data, sn::day(moment), sn::output<"year">(sn::year(moment)),
              sn::output<"weekday">(sn::weekday(moment)), sn::output<"hour">(sn::hour(moment)));
  time_vocabulary("vocabulary with weights", data, sn::vocabulary(word, sn::weights(weight)));
  time_vocabulary("vocabulary with labels", data,
                  sn::vocabulary<{.min_diff_from_avg = 0}>(word, sn::labels(label)));
  bench::run_all();
}
