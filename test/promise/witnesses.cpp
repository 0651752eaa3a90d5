#include <support/tables.hpp>

#include <sinter/cache.hpp>
#include <sinter/io/csv.hpp>

#include <cmath>
#include <numeric>
#include <string>
#include <vector>

namespace {

namespace sn = sinter;
using namespace sn::literals;

/// Which of the functions below has been edited. Changing it stands for building the program again.
enum class edit : std::uint8_t {
  none,
  factor,
  last_bit,
  limit,
  text,
  list,
  statistic,
  combiner,
  throws
};
edit edited = edit::none;

struct editing {
  explicit editing(edit made) { edited = made; }
  editing(editing const&) = delete;
  editing& operator=(editing const&) = delete;
  ~editing() { edited = edit::none; }
};

constexpr auto scale = [](double value) {
  if (edited == edit::throws) throw std::runtime_error("edited");
  if (edited == edit::last_bit) return std::nextafter(value, 1e9);
  return edited == edit::factor ? value * 100 : value;
};
constexpr auto cap = [](std::int64_t value) {
  return std::min<std::int64_t>(value, edited == edit::limit ? 2998 : 2999);
};
constexpr auto domain = [](std::string_view address) {
  return address.substr(address.find('@') + (edited == edit::text ? 0 : 1));
};
constexpr auto total = [](sn::list<std::string_view> words, double shift) {
  return static_cast<double>(words.size()) + (edited == edit::list ? -shift : shift);
};
constexpr auto halve = [](double value) { return value / (edited == edit::statistic ? 3 : 2); };

struct sum_of_squares {
  static constexpr std::string_view name = "squares";
  static constexpr int version = 1;
  using State = double;

  static void add(State& state, std::span<double const> batch) {
    for (double const value : batch) state += edited == edit::combiner ? value : value * value;
  }
  static void merge(State& into, State const& from) { into += from; }
  static double extract(State const& state) { return state; }
};

constexpr auto x = sn::column<"x", double>;
constexpr auto n = sn::column<"n", std::int64_t>;
constexpr auto email = sn::column<"email", std::string_view>;
constexpr auto scaled_mean = sn::mean(sn::apply<"scale">(scale, x));
constexpr auto features =
    sn::pipeline(sn::output<"x">(x - scaled_mean), sn::output<"n">(sn::apply<"cap">(cap, n) + 1_k),
                 sn::output<"domain">(sn::apply<"domain">(domain, email)),
                 sn::output<"total">(sn::apply<"total">(total, sn::split(email), sn::max(x))),
                 sn::output<"half">(sn::apply<"halve">(halve, sn::max(x))),
                 sn::keep(sn::combine<sum_of_squares>(x)));

/// Most of x is 0, which no factor changes.
std::string people() {
  std::string text = "x,n,email\n";
  for (int row = 0; row < 3000; ++row)
    text += std::string(row % 1000 == 999 ? "2000," : "0,") + std::to_string(row) +
            ",Secret4821@hidden.org\n";
  return text;
}

std::string refusal(edit made, std::string const& bytes) {
  editing const during(made);
  auto const loaded = sn::try_load_bytes(features, bytes);
  return loaded ? "loads" : loaded.error().substr(0, loaded.error().find(" has changed"));
}

TEST_CASE("a file is refused once a function or combiner of the user's gives other results") {
  support::scratch_folder const folder;
  auto const source = sn::csv(folder.write("people.csv", people()));
  auto const fitted = sn::fit(features, source);
  std::string const bytes = fitted.to_bytes();
  CHECK(refusal(edit::none, bytes) == "loads");
  CHECK(refusal(edit::last_bit, bytes) == "loads");
  CHECK(refusal(edit::factor, bytes) == "function 'scale'");
  CHECK(refusal(edit::throws, bytes) == "function 'scale'");
  CHECK(refusal(edit::limit, bytes) == "function 'cap'");
  CHECK(refusal(edit::text, bytes) == "function 'domain'");
  CHECK(refusal(edit::list, bytes) == "function 'total'");
  CHECK(refusal(edit::statistic, bytes) == "function 'halve'");
  CHECK(refusal(edit::combiner, bytes) == "combiner 'squares'");

  CHECK(sn::try_load_bytes(features, bytes)->to_bytes() == bytes);
  CHECK(sn::fit(features, source, {.threads = 1}).to_bytes() == bytes);
  for (std::string_view const secret : {"ecret", "4821", "hidden", "org"})
    CHECK(bytes.find(secret) == std::string::npos);

  auto const without = sn::fit(features, source, {.witnesses = false});
  CHECK(without.digest() == fitted.digest());
  CHECK(refusal(edit::factor, without.to_bytes()) == "loads");

  editing const during(edit::text);
  CHECK(sn::try_load_bytes(sn::select<"n">(features), bytes).has_value());
}

TEST_CASE("a source without the columns of some outputs still gives the others witnesses") {
  std::vector<double> const xs{1, 2};
  std::vector<std::int64_t> const ns{5, 3000};
  std::string const bytes = sn::fit(features, sn::columns(x = xs, n = ns)).to_bytes();
  CHECK(refusal(edit::limit, bytes) == "function 'cap'");
  CHECK(refusal(edit::text, bytes) == "loads");
}

TEST_CASE("an edited function is a miss in the cache, and its saved state is refused") {
  support::scratch_folder const folder;
  auto const source = sn::csv(folder.write("people.csv", people()));
  auto const fit = [&](sn::run_options const& options = {}) {
    return sn::fit_cached(features, source, folder.path("cache"), options);
  };
  static_cast<void>(fit({.witnesses = false}));
  auto const first = fit();
  CHECK(first.fitted.value(scaled_mean) == doctest::Approx(2));
  auto const again = fit();
  CHECK(again.report.misses == 0);
  CHECK(again.fitted.to_bytes() == first.fitted.to_bytes());
  CHECK(refusal(edit::list, again.fitted.to_bytes()) == "function 'total'");

  std::string const state = sn::accumulate(features, source).to_bytes();
  std::string const from_state =
      sn::fit(features, sn::load_state_bytes(features, state)).to_bytes();
  CHECK(refusal(edit::factor, from_state) == "function 'scale'");
  CHECK(refusal(edit::text, from_state) == "function 'domain'");
  CHECK(refusal(edit::statistic, from_state) == "function 'halve'");

  editing const during(edit::factor);
  auto const after = fit();
  CHECK(after.fitted.value(scaled_mean) == doctest::Approx(200));
  CHECK(after.report.misses == 1);
  CHECK(after.report.damaged == 0);
  CHECK(support::error_of([&] {
          static_cast<void>(sn::load_state_bytes(features, state));
        }).starts_with("the state: function 'scale' has changed"));
}

}  // namespace
