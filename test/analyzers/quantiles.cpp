#include <support/tables.hpp>

#include <algorithm>
#include <random>

namespace {

namespace sn = sinter;

constexpr auto x = sn::column<"x", double>;

template <int Buckets>
std::vector<double> boundaries_of(std::vector<double> const& values) {
  return std::get<0>(sn::analyze(sn::columns(x = values),
                                 sn::quantiles<{.buckets = Buckets, .epsilon = 0.001}>(x)));
}

TEST_CASE("small inputs follow tf.Transform's rule exactly") {
  double const infinity = std::numeric_limits<double>::infinity();
  CHECK(boundaries_of<4>({8, 2, 6, 4}) == std::vector<double>{4, 6, 8});
  CHECK(boundaries_of<4>({3}) == std::vector<double>{3, 3, 3});
  CHECK(boundaries_of<4>({-infinity, std::nan(""), -1, -infinity, infinity}) ==
        std::vector<double>{-infinity, -1, infinity});
  CHECK(support::error_of([] { boundaries_of<4>({std::nan("")}); }) ==
        "quantiles(x): there are no values to fit");

  std::mt19937_64 random(1);
  std::vector<double> values(32'768);
  for (double& value : values) value = std::normal_distribution<double>{}(random);
  std::vector<double> const found = boundaries_of<100>(values);
  std::sort(values.begin(), values.end());
  for (std::size_t r = 1; r < 100; ++r) REQUIRE(found[r - 1] == values[r * values.size() / 100]);
}

TEST_CASE("integer boundaries keep every digit") {
  constexpr auto stamp = sn::column<"stamp", std::int64_t>;
  constexpr std::int64_t base = 1'700'000'000'000'000'000;
  std::vector<std::int64_t> const values{base + 3, -base, base + 1, base + 2};
  CHECK(std::get<0>(sn::analyze(sn::columns(stamp = values),
                                sn::quantiles<{.buckets = 2}>(stamp))) == std::vector{base + 2});
}

TEST_CASE_TEMPLATE("a sorted run agrees with std::sort at every size", T, float, std::int16_t,
                   std::int64_t) {
  std::mt19937_64 random(5);
  for (std::size_t const size :
       {0U, 31U, 127U, 128U, 257U, 1000U, 2048U, 4097U, 16'384U, 40'000U}) {
    std::vector<T> values(size, std::numeric_limits<T>::max());
    for (std::size_t i = 1; i < size; ++i)
      values[i] = static_cast<T>(static_cast<std::int64_t>(random()) >> i % 64);
    // More values may come after a sort.
    sn::detail::sortable_run<T> run({values.data(), size / 3});
    run.sort();
    run.append(std::span(values).subspan(size / 3));
    run.sort();
    std::sort(values.begin(), values.end());
    std::size_t same = 0;
    while (same < size && run[same] == values[same]) ++same;
    CHECK(same == size);
    CHECK(run.values_from(0) == values);
  }
}

TEST_CASE("a run that ascends but for one step is sorted, wherever that step is") {
  for (std::size_t const step : {1U, 255U, 256U, 512U, 2048U, 4096U, 8999U}) {
    std::vector<float> ascending(9000);
    for (std::size_t i = 0; i < ascending.size(); ++i) ascending[i] = static_cast<float>(i);
    std::vector<float> values = ascending;
    std::swap(values[step - 1], values[step]);
    sn::detail::sortable_run<float> run(values);
    run.sort();
    CHECK(run.values_from(0) == ascending);
  }
}

TEST_CASE("NaN anywhere in a long column is left out") {
  std::vector<double> values;
  for (int i = 0; i < 9000; ++i) {
    if (i % 700 == 69) values.push_back(i % 1400 == 69 ? std::nan("") : -std::nan(""));
    values.push_back(i);
  }
  CHECK(boundaries_of<4>(values) == std::vector<double>{2250, 4500, 6750});
}

double worst_rank_error(std::vector<double> const& found, std::vector<double> values) {
  std::sort(values.begin(), values.end());
  auto const size = static_cast<double>(values.size());
  double worst = 0;
  for (std::size_t r = 1; r <= found.size(); ++r) {
    auto const [low, high] = std::equal_range(values.begin(), values.end(), found[r - 1]);
    REQUIRE((low != high));  // an observed value
    double const wanted = static_cast<double>(r) / static_cast<double>(found.size() + 1);
    worst = std::max({worst, static_cast<double>(low - values.begin()) / size - wanted,
                      wanted - static_cast<double>(high - values.begin()) / size});
  }
  return worst;
}

TEST_CASE("the rank error is within epsilon in any order") {
  std::mt19937_64 random(2);
  std::vector<std::function<double(double)>> const orders{
      [](double i) { return i; }, [](double i) { return -i; },
      [](double i) { return std::fmod(i, 16'384); },
      [](double i) { return std::fmod(i, 2) == 0 ? i : -i; },
      [&](double /*i*/) {
        return random() % 10 != 0 ? 0 : std::lognormal_distribution<double>{}(random);
      }};
  for (auto const& order : orders) {
    std::vector<double> values(150'001);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = order(static_cast<double>(i));
    CHECK(worst_rank_error(boundaries_of<100>(values), values) <= 0.001);
  }
}

TEST_CASE("with weights, the rank error is within epsilon of their total") {
  constexpr auto w = sn::column<"w", std::int32_t>;
  std::mt19937_64 random(4);
  for (bool const sorted : {false, true}) {
    std::vector<double> values(300'000);
    std::vector<std::int32_t> weights(values.size());
    std::vector<double> repeated;
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<double>(sorted ? i : random() % 1'000'000);
      weights[i] = i % 100'000 == 7
                       ? 50'000
                       : static_cast<std::int32_t>(values[i] < 100'000 ? random() % 5 : 1);
      repeated.insert(repeated.end(), static_cast<std::size_t>(weights[i]), values[i]);
    }
    auto const [found] =
        sn::analyze(sn::columns(x = values, w = weights),
                    sn::quantiles<{.buckets = 100, .epsilon = 0.001}>(x, sn::weights(w)));
    CHECK(worst_rank_error(found, repeated) <= 0.001);
  }
}

TEST_CASE("the scale of the weights does not move a quantile") {
  constexpr auto w = sn::column<"w", double>;
  std::vector<double> values(30'000);
  for (double next = 0; double& value : values) value = next++;
  for (double const each : {1.0, 0.1, 1.0 / 30'000, 7e-200}) {
    std::vector const weights(values.size(), each);
    auto const [thirds, middle] = sn::analyze(sn::columns(x = values, w = weights),
                                              sn::quantiles<{.buckets = 3}>(x, sn::weights(w)),
                                              sn::median(x, sn::weights(w)));
    CHECK(thirds == std::vector<double>{10'000, 20'000});
    CHECK(middle == 14'999.5);
  }
}

TEST_CASE("a sketch stays within epsilon, and small, through many merges of small parts") {
  constexpr double epsilon = 0.05;
  std::mt19937_64 random(3);
  std::vector<double> values(400'000);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<double>(i + random() % 1000);

  sn::detail::quantile_sketch<double> total;
  for (std::size_t first = 0; first < values.size(); first += 50) {
    sn::detail::quantile_sketch<double> part;
    part.add(std::span(values).subspan(first, 50), epsilon);
    total.merge(std::move(part), epsilon);
  }
  CHECK(worst_rank_error(sn::detail::boundaries_of(total.ranked(epsilon), 50), values) <= epsilon);
  sn::byte_writer bytes;
  bytes(total);
  CHECK(bytes.bytes().size() < 100'000);
}

}  // namespace
