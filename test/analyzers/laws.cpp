// Every combiner: any split, saved and read back, merges in any order to the whole.

#include <support/laws.hpp>

namespace {

namespace sn = sinter;
using support::check_laws;

TEST_CASE("any split merges to the whole") {
  constexpr auto real = sn::column<"real", double>;
  constexpr auto whole = sn::column<"whole", std::int32_t>;
  constexpr auto text = sn::column<"text", std::string_view>;
  constexpr std::string_view letters = "the quick brown fox jumps over the lazy dog";

  std::mt19937_64 random(5);
  std::vector<double> reals;
  std::vector<std::int32_t> wholes;
  std::vector<std::string_view> texts;
  for (int i = 0; i < 1000; ++i) {
    reals.push_back(std::lognormal_distribution<double>{}(random));
    wholes.push_back(static_cast<std::int32_t>(random() % 100) - 50);
    texts.push_back(letters.substr(random() % 4, random() % 40));
  }

  check_laws(sn::size(real), reals);
  check_laws(sn::size(text), texts);
  check_laws(sn::sum(real), reals);
  check_laws(sn::sum(whole), wholes);
  check_laws(sn::min(whole), wholes);
  check_laws(sn::max(real), reals);
  check_laws(sn::mean(real), reals);
  check_laws(sn::var(real), reals);
  check_laws(sn::quantiles<{.buckets = 7}>(real), reals);
  check_laws(sn::vocabulary<{.top_k = 30}>(whole), wholes);
  check_laws(sn::vocabulary(text), texts);
  check_laws(sn::approximate_vocabulary<{.top_k = 200}>(text), texts);
}

}  // namespace
