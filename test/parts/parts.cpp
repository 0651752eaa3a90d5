#include <support/mixed.hpp>

#include <sinter/parts.hpp>

#include <map>
#include <numeric>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using support::error_of;
using support::mixed::city;
using support::mixed::price;
using support::mixed::record;
using support::mixed::rows;
using support::mixed::visits;

constexpr auto rate = sn::param<"rate", float>;
constexpr auto cost = price * rate;
constexpr auto towns = sn::vocabulary<{.top_k = 300}>(city);
constexpr auto deciles = sn::quantiles<{.buckets = 10, .epsilon = 0.01}>(price);
constexpr auto one_phase = sn::pipeline(sn::output<"cost">(sn::scale_to_z_score(cost)),
                                        sn::output<"city">(sn::apply_vocabulary(city, towns)),
                                        sn::keep(deciles), sn::keep(sn::sum(visits)));
using first_state = sn::state<decltype(one_phase)>;

constexpr auto filled = sn::fill_missing(visits, sn::max(visits));
constexpr auto distance = sn::abs(filled - sn::mean(filled));
constexpr auto three_phases = sn::pipeline(sn::keep(sn::mean(distance)));

using part = std::span<record const>;

/// Some of the parts are empty, and they come in no order.
std::vector<part> split(std::vector<record> const& data, std::mt19937& random) {
  std::vector<std::size_t> cuts{0, 0, data.size(), data.size()};
  for (auto left = random() % 9; left != 0; --left) cuts.push_back(random() % data.size());
  std::sort(cuts.begin(), cuts.end());
  std::vector<part> parts;
  for (std::size_t i = 1; i < cuts.size(); ++i)
    parts.push_back(part(data).subspan(cuts[i - 1], cuts[i] - cuts[i - 1]));
  std::shuffle(parts.begin(), parts.end(), random);
  return parts;
}

/// Merges in a tree of a random shape, and sends some of the states through their bytes.
template <class Start, class State>
State merge_somehow(Start const& start, std::vector<State> states, std::mt19937& random) {
  states.emplace_back();
  while (states.size() > 1) {
    State last = std::move(states.back());
    states.pop_back();
    if (random() % 2 == 0) last = sn::load_state_bytes(start, last.to_bytes());
    State& other = states[random() % states.size()];
    other = random() % 2 == 0 ? sn::merge(std::move(other), std::move(last))
                              : sn::merge(std::move(last), std::move(other));
  }
  return std::move(states[0]);
}

template <class Start>
auto state_of_all(Start const& start, std::vector<part> const& parts, std::mt19937& random) {
  std::vector<decltype(sn::accumulate(start, part()))> states;
  states.reserve(parts.size());
  for (part const each : parts) states.push_back(sn::accumulate(start, each));
  return merge_somehow(start, std::move(states), random);
}

first_state state_of(std::vector<record> const& data, float at_rate = 2) {
  return sn::accumulate(one_phase, part(data), sn::params(rate = at_rate));
}

double mean_of(std::vector<double> const& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The 300 commonest towns with their counts, worked out plainly.
std::vector<std::pair<std::int64_t, std::string>> commonest(std::vector<record> const& data) {
  std::map<std::string, std::int64_t> counts;
  for (record const& row : data) {
    if (row.city) ++counts[*row.city];
  }
  std::vector<std::pair<std::int64_t, std::string>> ranked;
  ranked.reserve(counts.size());
  for (auto const& [town, count] : counts) ranked.emplace_back(count, town);
  std::sort(ranked.rbegin(), ranked.rend());
  ranked.resize(std::min<std::size_t>(ranked.size(), 300));
  return ranked;
}

void check_statistics(sn::fitted<decltype(one_phase)> const& fitted,
                      std::vector<record> const& data) {
  std::vector<double> prices;
  std::int64_t total_visits = 0;
  for (record const& row : data) {
    prices.push_back(row.price);
    total_visits += row.visits.value_or(0);
  }
  double const mean = mean_of(prices);
  double squares = 0;
  for (double const each : prices) squares += (each - mean) * (each - mean);
  auto const count = static_cast<double>(data.size());
  CHECK(fitted.value(rate) == 2);
  CHECK(fitted.value(sn::mean(cost)) == doctest::Approx(2 * mean).epsilon(1e-12));
  CHECK(fitted.value(sn::var(cost)) == doctest::Approx(4 * squares / count).epsilon(1e-11));
  CHECK(fitted.value(sn::sum(visits)) == total_visits);

  std::vector<std::pair<std::int64_t, std::string>> ranked;
  for (std::string_view const town : fitted.value(towns))
    ranked.emplace_back(fitted.value(towns).counts()[ranked.size()], town);
  CHECK((ranked == commonest(data)));

  std::sort(prices.begin(), prices.end());
  REQUIRE(fitted.value(deciles).size() == 9);
  double rank = 0;
  for (float const boundary : fitted.value(deciles)) {
    rank += count / 10;
    auto const [first, end] = std::equal_range(prices.begin(), prices.end(), boundary);
    CHECK(static_cast<double>(first - prices.begin()) <= rank + 0.01 * count);
    CHECK(static_cast<double>(end - prices.begin()) >= rank - 0.01 * count);
  }
}

TEST_CASE("any split, merged in any order, gives the statistics of the whole") {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::vector<record> const data = rows(seed <= 6 ? 300 * seed : 60'000, seed);
    std::vector<first_state> states;
    for (part const each : split(data, random))
      states.push_back(sn::accumulate(one_phase, each, sn::params(rate = 2.0F)));
    first_state const whole = merge_somehow(one_phase, std::move(states), random);
    CHECK(whole.rows() == data.size());
    check_statistics(sn::fit(one_phase, whole), data);
  }
}

TEST_CASE("one part gives the bits of a plain fit") {
  std::vector<record> const data = rows(40'000);
  CHECK(sn::fit(one_phase, state_of(data)).digest() ==
        sn::fit(one_phase, part(data), sn::params(rate = 2.0F)).digest());
}

TEST_CASE("merging and fitting leave the states that they are lent as they were") {
  first_state const monday = state_of(rows(100, 1));
  first_state const tuesday = state_of(rows(50, 2));
  std::string const before = monday.to_bytes() + tuesday.to_bytes();
  CHECK(sn::merge(monday, tuesday).rows() == 150);
  CHECK(sn::fit(one_phase, monday).digest() == sn::fit(one_phase, monday).digest());
  CHECK((monday.to_bytes() + tuesday.to_bytes() == before));
}

TEST_CASE("a plan of several phases goes phase by phase") {
  static_assert(sn::phase_count(three_phases) == 3);
  support::scratch_folder const folder;
  std::mt19937 random(7);
  std::vector<record> const data = rows(5000);

  auto const second =
      sn::finish_phase(three_phases, state_of_all(three_phases, split(data, random), random));
  sn::finish_phase(second, state_of_all(second, split(data, random), random))
      .save(folder.path("third"));
  auto const third = sn::load_partly_fitted<2>(three_phases, folder.path("third"));
  auto const fitted = sn::fit(third, state_of_all(third, split(data, random), random));

  int most = 0;
  for (record const& row : data) most = std::max(most, row.visits.value_or(0));
  std::vector<double> values;
  values.reserve(data.size());
  for (record const& row : data) values.push_back(row.visits.value_or(most));
  double const mean = mean_of(values);
  for (double& each : values) each = std::abs(each - mean);
  CHECK(fitted.value(sn::max(visits)) == most);
  CHECK(fitted.value(sn::mean(distance)) == doctest::Approx(mean_of(values)).epsilon(1e-6));

  CHECK(folder.error_of([&] {
    static_cast<void>(sn::load_partly_fitted<1>(three_phases, folder.path("third")));
  }) == "third: it is for phase 2, which is not the one asked for");
}

TEST_CASE("a later phase refuses other rows, and other statistics, than those before it") {
  std::vector<record> const data = rows(100);
  auto const after = [](part seen) {
    return sn::finish_phase(three_phases, sn::accumulate(three_phases, seen));
  };
  auto const second = after(data);
  auto const stale = after(part(data).first(2));

  CHECK(error_of([&] {
          static_cast<void>(sn::finish_phase(second, sn::accumulate(second, part(data).first(60))));
        }) ==
        "phase 1 saw 60 rows, but the one before it saw 100; every phase must merge the same "
        "parts, each once");
  CHECK(error_of([&] {
          static_cast<void>(sn::finish_phase(second, sn::accumulate(stale, part(data))));
        }) == "the state was accumulated with another value of max(visits)");
}

TEST_CASE("states with different params do not merge") {
  CHECK(error_of([] {
          static_cast<void>(sn::merge(state_of(rows(5), 2), state_of(rows(5), 3)));
        }) == "the two states were accumulated with different values of param 'rate'");
}

TEST_CASE("no rows leave statistics undefined, as they do in a plain fit") {
  CHECK(error_of([] { static_cast<void>(sn::fit(one_phase, state_of({}))); }) ==
        error_of([] { static_cast<void>(sn::fit(one_phase, part(), sn::params(rate = 2.0F))); }));
  CHECK(error_of([] {
          static_cast<void>(sn::finish_phase(three_phases, sn::state<decltype(three_phases)>()));
        }) == "max(visits): there are no values to fit");
  CHECK(error_of([] { static_cast<void>(sn::fit(one_phase, first_state())); }) ==
        "the state holds no part, so it has no value for param 'rate'");
}

TEST_CASE("a state moves between plans of one pipeline") {
  constexpr auto as_written = sn::plan(one_phase, sn::passes::none);
  std::vector<record> const data = rows(900);
  auto const plain = sn::accumulate(as_written, part(data).first(400), sn::params(rate = 2.0F));
  auto const packed = sn::accumulate(one_phase, part(data).subspan(400), sn::params(rate = 2.0F));
  check_statistics(
      sn::fit(one_phase, sn::merge(sn::load_state_bytes(one_phase, plain.to_bytes()), packed)),
      data);
  CHECK(sn::fit(as_written, sn::load_state_bytes(as_written, packed.to_bytes())).digest() ==
        sn::fit(one_phase, packed).digest());
}

TEST_CASE("a state from another definition is refused by name") {
  auto const refusal = [](auto const& features, std::string const& bytes) {
    return error_of([&] { static_cast<void>(sn::load_state_bytes(features, bytes)); });
  };
  constexpr auto same_name = sn::pipeline(sn::output<"cost">(price));
  CHECK(refusal(same_name, state_of(rows(5)).to_bytes()) ==
        "the state: output 'cost' was fitted with a different definition");

  constexpr auto of_price = sn::pipeline(sn::keep(sn::max(price)));
  std::vector<record> const data = rows(5);
  CHECK(refusal(of_price, sn::accumulate(three_phases, part(data)).to_bytes()) ==
        "the state: it is from another definition, which lacks this max(price)");
}

TEST_CASE("every truncation and every changed byte of a saved state is refused") {
  support::scratch_folder const folder;
  state_of(rows(3)).save(folder.path("good"));
  std::string const good = support::read_file(folder.path("good"));
  CHECK(sn::load_state(one_phase, folder.path("good")).rows() == 3);
  auto const failure = [](std::string const& bytes) {
    return error_of([&] { static_cast<void>(sn::load_state_bytes(one_phase, bytes)); });
  };
  for (std::size_t at = 0; at < good.size(); ++at) {
    REQUIRE(failure(good.substr(0, at)) == "the state: the file is truncated");
    std::string changed = good;
    changed[at] = static_cast<char>(changed[at] ^ (1 << at % 8));
    REQUIRE(failure(changed).starts_with("the state: "));
  }
  CHECK(failure(sn::fit(one_phase, state_of(rows(3))).to_bytes()) ==
        "the state: not a saved state");
}

TEST_CASE("the files of format version 1 load") {
  std::vector<record> const data = rows(40);
  check_statistics(
      sn::fit(one_phase, sn::load_state(one_phase, SINTER_TEST_DIR "/parts/version-1.state")),
      data);

  auto const second =
      sn::load_partly_fitted<1>(three_phases, SINTER_TEST_DIR "/parts/version-1.phase");
  auto const third = sn::finish_phase(second, sn::accumulate(second, part(data)));
  CHECK(sn::fit(third, sn::accumulate(third, part(data))).digest() ==
        sn::fit(three_phases, part(data)).digest());
}

}  // namespace
