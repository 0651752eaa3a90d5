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
  check_laws(sn::median(whole), wholes);
  check_laws(sn::count_per_key(text), texts);
  support::check_laws_by(support::nearly_equal{1e-6}, sn::tukey_scale(real), reals);

  check_laws(sn::mean(whole, sn::weights(real)), wholes, reals);
  check_laws(sn::var(whole, sn::weights(real)), wholes, reals);
  check_laws(sn::quantiles<{.buckets = 7}>(whole, sn::weights(real)), wholes, reals);
  check_laws(sn::statistic_t<sn::combiners::count_buckets, std::remove_const_t<decltype(whole)>>{},
             wholes);

  constexpr auto pair = sn::column<"pair", sn::vec<double>>;
  std::vector<sn::vec<double>> pairs(reals.size());
  for (std::size_t i = 0; i < reals.size(); ++i) pairs[i] = {&reals[i / 2], 2};
  check_laws(sn::var<{.elementwise = true}>(pair), pairs);
  check_laws(sn::quantiles<{.buckets = 3, .elementwise = true}>(pair), pairs);

  using real_t = std::remove_const_t<decltype(real)>;
  using per_text = sn::detail::keyed_scope<false, std::remove_const_t<decltype(text)>>;
  check_laws(sn::detail::var_of::type<per_text, real_t>{}, reals, texts);
  check_laws(sn::detail::quantiles_of<3, 0.01>::type<per_text, real_t>{}, reals, texts);

  using target = sn::combiners::fit_target_means<std::string_view, 2, 1.0>;
  auto const same_means = [](auto const& a, auto const& b) {
    return support::nearly_equal{}(a.means, b.means);
  };
  support::check_laws_by(same_means, sn::statistic_t<target, real_t>{}, texts, reals,
                         std::vector<std::uint8_t>(reals.size(), 1));
}

}  // namespace
