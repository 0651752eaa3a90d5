// Params, a user's function, analyzer and mappers, checks, groups, and rows from structs.

#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

#include <algorithm>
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

template <class X>
constexpr auto relative_to_typical(X x) {
  return x / sn::combine<geometric_mean>(x);
}

struct keep_digits : sn::row_function<std::string_view(std::string_view), sn::evaluation::guarded> {
  static constexpr std::string_view name = "digits";
  static constexpr bool uses_workspace = true;

  static std::string_view eval(sn::workspace& memory, std::string_view text) {
    char* const digits = memory.allocate<char>(text.size());
    auto const is_digit = [](char each) { return each >= '0' && each <= '9'; };
    return {digits, std::copy_if(text.begin(), text.end(), digits, is_digit)};
  }
};

template <sn::string_expression X>
constexpr auto digits_of(X /*text*/) {
  return sn::call<keep_digits, X>{};
}

inline constexpr auto positive = sn::after(price, sn::check<"price is positive">(price > 0_k));

inline constexpr auto sensors = sn::numbered_group<float, "s{}", 20>();
inline constexpr auto wide = sn::pipeline(
    sn::each<"{}_z">(sn::drop<"s13">(sensors), [](auto x) { return sn::scale_to_z_score(x); }));
static_assert(sn::inputs_of(wide).size() == 19);

// A short name for a long type.
struct plant : decltype(wide) {};

int main() {
  constexpr auto features = sn::pipeline(
      sn::output<"gross">(gross), sn::output<"relative">(relative_to_typical(positive)),
      sn::output<"domain">(domain), sn::output<"digits">(digits_of(email)));
  std::vector<order> const orders{{2, "a@x.org"}, {8, "b1.2@y.org"}};
  auto const fitted = sn::fit(features, orders, sn::params(tax = 0.5));
  sn::workspace memory;
  auto const out = fitted(orders[1], memory);

  bool const right = sn::get<"gross">(out) == 12 &&
                     std::abs(sn::get<"relative">(out) - 2) < 1e-12 &&
                     sn::get<"domain">(out) == "y.org" && sn::get<"digits">(out) == "12";
  return right && sn::phase_count(plant{}) == 1 ? 0 : 1;
}
