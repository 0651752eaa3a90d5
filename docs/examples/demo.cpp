// Fits the census pipeline on a file, or on synthetic rows; then saves, loads and serves it.
// It writes census.sinter and plan.dot to the current folder.

#include "census.hpp"
#include "synthetic_census.hpp"

#include <sinter/sinter.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <string>

namespace {

namespace sn = sinter;
using fitted_census = sn::fitted<census::features>;

template <class... Columns>
void print_numbers(fitted_census const& fitted, sn::column_group<Columns...> /*group*/) {
  std::printf("\n%-16s %10s %10s\n", "number", "mean", "deviation");
  (std::printf("%-16s %10.2f %10.2f\n", Columns::name.chars, fitted.value(sn::mean(Columns{})),
               std::sqrt(fitted.value(sn::var(Columns{})))),
   ...);
}

void print_category(char const* name, sn::token_list<std::string_view> const& tokens) {
  std::printf("%-16s %10zu  %s (%lld rows)\n", name, tokens.size(), std::string(tokens[0]).c_str(),
              static_cast<long long>(tokens.counts()[0]));
}

template <class... Columns>
void print_categories(fitted_census const& fitted, sn::column_group<Columns...> /*group*/) {
  std::printf("\n%-16s %10s  %s\n", "category", "tokens", "commonest");
  (print_category(Columns::name.chars, fitted.value(sn::vocabulary(Columns{}))), ...);
}

template <class... Columns>
auto commonest_tokens(fitted_census const& fitted, sn::column_group<Columns...> /*group*/) {
  return std::array{fitted.value(sn::vocabulary(Columns{}))[0]...};
}

void run(std::string const& path) {
  constexpr census::features features;
  auto const [fitted, table] = sn::fit_transform(features, census::read(path));
  std::printf("Fitted and transformed %zu rows of %s\n", table.size(), path.c_str());
  print_numbers(fitted, census::numbers);
  print_categories(fitted, census::categories);

  constexpr auto plan = sn::plan(features);
  constexpr int before = sn::op_count(features);
  constexpr int after = sn::op_count(plan);
  std::printf("\nThe plan has %d operations before the passes and %d after, in %d phase.\n", before,
              after, sn::phase_count(plan));
  std::ofstream("plan.dot") << sn::to_dot(plan);

  fitted.save("census.sinter");
  auto const served = sn::load(features, "census.sinter");
  auto tokens = commonest_tokens(served, census::categories);
  tokens[0] = "never seen";
  auto const out = served(sn::row(census::numbers = std::array{39.0F, 13.0F, 2174.0F, 0.0F, 40.0F},
                                  census::categories = tokens));
  std::printf("Saved census.sinter, loaded it, and served one row:\n");
  std::printf("  age 39 -> %.4f, education '%s' -> %d, workclass 'never seen' -> %d\n",
              sn::get<"age">(out), std::string(tokens[1]).c_str(), sn::get<"education">(out),
              sn::get<"workclass">(out));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    std::string const path = argc > 1 ? argv[1] : "synthetic-census.csv";
    if (argc <= 1) census::write_synthetic(path, 32'561);
    run(path);
  } catch (sn::error const& failure) {
    static_cast<void>(std::fprintf(stderr, "%s\n", failure.what()));
    return 1;
  }
}
