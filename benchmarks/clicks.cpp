// Fit and transform of a synthetic click log in memory: 13 counts and 26 tokens.

#include "support/click_log.hpp"
#include "support/table_checksum.hpp"

namespace {

using namespace bench::clicks;

constexpr auto definition =
    sn::pipeline(sn::each(counts, scale_count),
                 sn::each(tokens, [](auto x) { return sn::compute_and_apply_vocabulary(x); }));
struct features : decltype(definition) {};

}  // namespace

int main(int argc, char** argv) {
  auto const folder = bench::start(argc, argv);
  auto const count_data = read_counts(folder);
  auto const token_data = bench::read_columns<token>(folder, "token", tokens.size());
  auto const token_views = as_text(token_data);
  auto const source = sn::columns(counts = count_data, tokens = token_views);

  auto const checksum = [](auto const& both) {
    return bench::checksum_of_outputs(both.second, counts, tokens);
  };
  bench::time_once("sinter", [&] { return sn::fit_transform(features{}, source); }, checksum);
  bench::time_once(
      "one thread", [&] { return sn::fit_transform(features{}, source, {.threads = 1}); },
      checksum);
  // For the peak memory, which over several runs would include what malloc has kept.
  bench::time_once("once", [&] { return sn::fit_transform(features{}, source); }, checksum, 1);
  bench::run_all();
}
