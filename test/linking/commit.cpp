// One commit of a team's features, as a shared library. COMMIT is 1 or 2. Every type has the same
// name in both, and differs in what it holds or does.

#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

#include <numeric>
#include <string>
#include <vector>

namespace team {

namespace sn = sinter;

inline constexpr auto price = sn::column<"price", float>;
inline constexpr auto town = sn::column<"town", std::string_view>;

struct sale {
#if COMMIT == 1
  BOOST_HANA_DEFINE_STRUCT(sale, (float, price), (std::string, town));
#else
  BOOST_HANA_DEFINE_STRUCT(sale, (std::string, town), (double, unused), (float, price));
#endif
};

struct shift : sn::row_function<sn::checked<float>(float), sn::evaluation::guarded> {
  static constexpr std::string_view name = COMMIT == 1 ? "shift" : "move";
  static constexpr std::string_view failure = COMMIT == 1 ? "too low" : "negative";
  static constexpr sn::attribute attributes[] = {{"by", COMMIT}};
  static sn::checked<float> eval(float x) { return {x + COMMIT, x >= 0}; }
};

struct total {
  static constexpr std::string_view name = "total";
  static constexpr int version = 1;
  static constexpr sn::attribute attributes[] = {{"times", COMMIT}};
  using State = double;

  static void add(State& sum, std::span<float const> batch) {
    sum += COMMIT * std::reduce(batch.begin(), batch.end());
  }
  static void merge(State& into, State from) { into += from; }
  static double extract(State sum) { return sum; }
};

inline constexpr auto times = sn::apply<"times">([](float x) { return x * 10 * COMMIT; }, price);

inline constexpr auto definition = sn::pipeline(
#if COMMIT == 1
    sn::output<"scaled">(sn::scale_to_0_1(price)),
#else
    sn::output<"scaled">(price - sn::mean(price)),
#endif
    sn::output<"times">(times),
    sn::output<"shifted">(sn::call<shift, std::remove_const_t<decltype(price)>>{}),
    sn::output<"total">(sn::combine<total>(price)),
    sn::output<"town">(sn::compute_and_apply_vocabulary<{.default_value = 9}>(town)));

struct features : decltype(definition) {};

inline std::vector<sale> sales() {
  std::vector<sale> rows(2);
  rows[0].price = 2, rows[0].town = "Ely";
  rows[1].price = 6, rows[1].town = "Ely";
  return rows;
}

}  // namespace team

extern "C" void fit_features(std::string& saved) {
  saved = sinter::fit(team::features{}, team::sales()).to_bytes();
}

/// The outputs of the second sale as a row, through `stack` and through `transform`; and then the
/// summary and a failure. After a refusal, no values.
extern "C" void serve_features(std::string const& saved, std::vector<float>& values,
                               std::string& report) {
  using namespace team;
  auto const loaded = sn::try_load_bytes(features{}, saved);
  if (!loaded) return;
  std::vector<sale> rows = sales();
  auto const out = (*loaded)(rows[1]);
  values = {sn::get<"scaled">(out), sn::get<"times">(out), sn::get<"shifted">(out),
            static_cast<float>(sn::get<"total">(out)), static_cast<float>(sn::get<"town">(out))};

  float matrix[10];
  sn::stack<float>(*loaded, rows, matrix);
  values.insert(values.end(), matrix + 5, matrix + 10);
  sn::stack<float>(*loaded, loaded->transform(rows), matrix);
  values.insert(values.end(), matrix + 5, matrix + 10);

  rows[1].price = -1;
  sn::row_error const why = loaded->broadcast(rows[1]).try_serve(sn::row()).error();
  report = sn::join({sn::summary(*loaded).to_string(), why.culprit(), ": ", why.cause()});
}
