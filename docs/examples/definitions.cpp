// Params, a user's function and combiner, checks, groups, and rows from structs.

#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

#include <cmath>

namespace sn = sinter;
using namespace sinter::literals;

inline constexpr auto price = sn::column<"price", double>;
inline constexpr auto email = sn::column<"email", std::string_view>;

struct order {
  BOOST_HANA_DEFINE_STRUCT(order, (double, price), (std::string, email));
};

inline constexpr auto tax = sn::param<"tax", double>;
inline constexpr auto gross = price * (1_k + tax);

inline constexpr auto domain = sn::apply<"domain">(
    [](std::string_view address) { return address.substr(address.find('@') + 1); }, email);

struct geometric_mean {
  static constexpr std::string_view name = "geometric_mean";
  static constexpr int version = 1;

  struct State {
    BOOST_HANA_DEFINE_STRUCT(State, (double, logs), (double, count));
  };

  static void add(State& state, std::span<double const> batch) {
    for (double const value : batch) merge(state, {std::log(value), 1});
  }
  static void merge(State& into, State const& from) {
    into.logs += from.logs;
    into.count += from.count;
  }
  static double extract(State const& state) {
    if (state.count == 0) throw sn::undefined_statistic("there are no values");
    return std::exp(state.logs / state.count);
  }
};

inline constexpr auto positive = sn::after(price, sn::check<"price is positive">(price > 0_k));
inline constexpr auto typical = sn::combine<geometric_mean>(positive);

inline constexpr auto sensors = sn::numbered_group<float, "s{}", 20>();
inline constexpr auto wide = sn::pipeline(
    sn::each<"{}_z">(sn::drop<"s13">(sensors), [](auto x) { return sn::scale_to_z_score(x); }));
static_assert(sn::inputs_of(wide).size() == 19);

// A short name for a long type.
struct plant : decltype(wide) {};

int main() {
  constexpr auto features =
      sn::pipeline(sn::output<"relative">(gross / typical), sn::output<"domain">(domain));
  std::vector<order> const orders{{2, "a@x.org"}, {8, "b@y.org"}};
  auto const fitted = sn::fit(features, orders, sn::params(tax = 0.5));
  auto const out = fitted(orders[1]);

  bool const right =
      std::abs(sn::get<"relative">(out) - 3) < 1e-12 && sn::get<"domain">(out) == "y.org";
  return right && sn::phase_count(plant{}) == 1 ? 0 : 1;
}
