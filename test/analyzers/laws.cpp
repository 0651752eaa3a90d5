// Every combiner: any split, saved and read back, merges in any order to the whole.

#include <support/tables.hpp>

#include <algorithm>
#include <random>

namespace {

namespace sn = sinter;

template <class T>
bool agree(T const& a, T const& b) {
  if constexpr (sn::real<T>) {
    return a == doctest::Approx(b).epsilon(1e-12);
  } else if constexpr (requires { a.counts(); }) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end()) &&
           support::to_vector(a.counts()) == support::to_vector(b.counts());
  } else {
    return a == b;
  }
}

template <class T>
T round_trip(T const& value) {
  sn::byte_writer out;
  out(value);
  sn::byte_reader in(out.bytes());
  T read{};
  in(read);
  CHECK((in.ok() && in.at_end()));
  return read;
}

template <class Combiner, class Input, class T>
void check_laws(sn::statistic_t<Combiner, Input> /*statistic*/, std::vector<T> const& values) {
  using state = typename Combiner::State;
  static_assert(sn::combiner<Combiner, T> && sn::serializable<state>);
  CAPTURE(std::string(Combiner::name));
  state whole{};
  Combiner::add(whole, values);

  std::mt19937_64 random(values.size());
  for (int trial = 0; trial < 10; ++trial) {
    std::vector<state> parts(1);  // an empty part too
    for (std::span<T const> rest(values); !rest.empty();) {
      std::size_t const size = 1 + random() % rest.size();
      state part{};
      Combiner::add(part, rest.first(size));
      parts.push_back(round_trip(part));
      rest = rest.subspan(size);
    }
    while (parts.size() > 1) {
      std::swap(parts[random() % parts.size()], parts.back());
      Combiner::merge(parts[random() % (parts.size() - 1)], std::move(parts.back()));
      parts.pop_back();
    }
    CHECK(agree(round_trip(Combiner::extract(parts[0])), Combiner::extract(whole)));
  }
}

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
