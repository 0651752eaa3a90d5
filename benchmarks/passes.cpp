// What each pass gains: one pipeline on the click log, with that pass left out; and the pass that
// the manual adds.

#include "square_pass.hpp"
#include "support/click_log.hpp"
#include "support/table_checksum.hpp"

namespace {

using namespace bench::clicks;
namespace passes = sn::passes;

// The eight largest vocabularies.
constexpr auto large_tokens = sn::numbered_group<std::string_view, "c{}", 8, 18>();
constexpr auto definition = sn::pipeline(
    sn::each(counts, scale_count),
    sn::each(large_tokens, [](auto x) { return sn::compute_and_apply_vocabulary(x); }));
struct features : decltype(definition) {};

template <class Passes, class Source>
void time_plan(std::string const& name, Passes list, Source const& source) {
  bench::time_once(
      name, [=, &source] { return sn::fit_transform(sn::plan(features{}, list), source); },
      [](auto const& both) {
        return bench::checksum_of_outputs(both.second, counts, large_tokens);
      });
}

}  // namespace

int main(int argc, char** argv) {
  auto const folder = bench::start(argc, argv);
  auto const count_data = read_counts(folder);
  auto const token_data = bench::read_columns<token>(folder, "token", tokens.size());
  auto const token_views = as_text(token_data);
  auto const source = sn::columns(counts = count_data, tokens = token_views);

  time_plan("all passes", passes::all, source);
  time_plan("without share_combiners", passes::without<passes::share_combiners>(passes::all),
            source);
  time_plan("without pack_accumulates", passes::without<passes::pack_accumulates>(passes::all),
            source);
  time_plan("without pack_merges", passes::without<passes::pack_merges>(passes::all), source);
  time_plan("without fuse_rows", passes::without<passes::fuse_rows>(passes::all), source);
  time_plan("no passes", passes::none, source);
  auto const floats = bench::read_columns<float>(folder, "float", 2);
  auto const points = sn::columns(example::east = floats[0], example::north = floats[1]);
  auto const checksum = [](auto const& both) {
    return bench::checksum_of(sn::get<"distance">(both.second));
  };
  bench::time_once(
      "with the manual's pass", [&] { return sn::fit_transform(example::faster, points); },
      checksum);
  bench::time_once(
      "without the manual's pass", [&] { return sn::fit_transform(example::features, points); },
      checksum);
  bench::run_all();
}
