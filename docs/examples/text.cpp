// Vocabularies and text: the code of vocabularies-and-text.md and porting.md.

#include <sinter/mappers/farmhash.hpp>
#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

namespace sn = sinter;
using namespace sinter::literals;

namespace {

struct ticket {
  BOOST_HANA_DEFINE_STRUCT(ticket, (std::string, message), (std::string, topic), (float, amount));
};

inline constexpr auto message = sn::column<"message", std::string_view>;
inline constexpr auto topic = sn::column<"topic", std::string_view>;
inline constexpr auto amount = sn::column<"amount", float>;

inline constexpr auto words = sn::split(sn::lower(message));
inline constexpr auto ids = sn::compute_and_apply_vocabulary<{
    .top_k = 20'000, .num_oov_buckets = 10, .hash = sn::hash::farmhash}>(words);
inline constexpr auto features = sn::pipeline(
    sn::output<"amount">(sn::scale_to_z_score(amount)), sn::output<"terms">(sn::tfidf(ids).ids),
    sn::output<"weights">(sn::tfidf(ids).weights),
    sn::output<"topic">(sn::compute_and_apply_vocabulary(topic)));

bool fit_and_serve(std::vector<ticket> const& january, std::vector<ticket> const& february) {
  auto const fitted = sn::fit(features, january);
  std::int64_t const embedding_rows = sn::cardinality<"terms">(fitted);
  std::optional<std::string_view> const predicted = sn::token_of<"topic">(fitted, 1);

  sn::workspace memory;  // holds the lists until the next call
  auto const served = fitted(sn::row(message = "My card", topic = "card", amount = 5.0F), memory);
  sn::list<std::int32_t> const terms = sn::get<"terms">(served);

  auto const later = sn::refit(fitted, february);
  sn::write_vocabulary(fitted.value(sn::vocabulary(topic)), "topics.txt");
  return embedding_rows == 5 + 10 && predicted == "fee" && terms.size() == 2 &&
         sn::token_of<"topic">(later, 1) == "fee" && sn::token_of<"topic">(later, 2) == "loan";
}

inline constexpr auto phrases = sn::bag_of_words<{.ngram_range = {1, 2}}>(words);
inline constexpr auto telling = sn::vocabulary<{.top_k = 500, .reserved_tokens = {"<pad>"}}>(
    phrases, sn::labels(topic), sn::weights(amount));
inline constexpr auto padded =
    sn::to_dense<{.width = 32, .truncate = true}>(sn::apply_vocabulary(phrases, telling), 0_k);

bool supply_and_select(std::vector<ticket> const& rows) {
  constexpr auto topics = sn::param<"topics", sn::token_list<std::string_view>>;
  constexpr auto supplied = sn::pipeline(
      sn::output<"from_file">(sn::apply_vocabulary(topic, topics)),
      sn::output<"written">(sn::apply_vocabulary(topic, sn::vocabulary_of<"fee", "card">)));
  auto const given = sn::params(topics = sn::read_vocabulary("topics.txt"));

  auto const [fitted, table] =
      sn::fit_transform(sn::pipeline(supplied, sn::output<"padded">(padded)), rows, given);
  return sn::get<"from_file">(table)[0] == 0 && sn::get<"written">(table)[0] == 1 &&
         sn::get<"padded">(table)[0].size() == 32 && fitted.value(telling)[0] == "<pad>";
}

}  // namespace

int main() {
  std::vector<ticket> const january{
      {"My card broke", "card", 1}, {"Lost my card", "card", 2}, {"Why", "fee", 3}};
  std::vector<ticket> const february{{"A loan", "loan", 9}, {"My loan", "loan", 7}};
  return fit_and_serve(january, february) && supply_and_select(january) ? 0 : 1;
}
