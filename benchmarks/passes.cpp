// What each pass gains: the same pipeline with that pass left out. Benchmarks are named
// "workload|plan", and the first plan of a workload is the one that the others are compared with.
// No columns are kept between scans, since that would hide what packing saves.

#include "census.hpp"
#include "square_pass.hpp"
#include "support/click_log.hpp"
#include "support/table_checksum.hpp"

namespace {

using namespace bench::clicks;
namespace passes = sn::passes;

constexpr auto large_tokens = sn::numbered_group<std::string_view, "c{}", 8, 18>();
constexpr auto look_up = [](auto x) { return sn::compute_and_apply_vocabulary(x); };
struct count_features : decltype(sn::pipeline(sn::each(counts, scale_count))){};
struct token_features : decltype(sn::pipeline(sn::each(large_tokens, look_up))){};

/// `outputs` is a group that names the outputs to check.
template <class Features, class Source, class Group>
struct workload {
  std::string name;
  Features features;
  Source source;
  Group outputs;

  template <class Passes>
  void time(std::string const& plan, Passes list) const {
    bench::time_once(
        name + '|' + plan,
        [this, list] {
          return sn::fit_transform(sn::plan(features, list), source, {.kept_bytes = 0});
        },
        [this](auto const& both) { return bench::checksum_of_outputs(both.second, outputs); });
  }

  template <class Pass>
  void time_without(std::string const& pass) const {
    time("without " + pass, passes::without<Pass>(passes::all));
  }
};

template <class... Parts>
workload(char const*, Parts...) -> workload<Parts...>;

}  // namespace

int main(int argc, char** argv) {
  auto const folder = bench::start(argc, argv);

  workload const file{"census file", census::features{}, census::read(folder / "census.csv"),
                      census::numbers};
  file.time("all passes", passes::all);
  file.time_without<passes::pack_accumulates>("pack_accumulates");

  auto const count_data = read_counts(folder);
  workload const scaling{"13 counts", count_features{}, sn::columns(counts = count_data), counts};
  scaling.time("all passes", passes::all);
  scaling.time_without<passes::share_combiners>("share_combiners");
  scaling.time_without<passes::pack_accumulates>("pack_accumulates");
  scaling.time_without<passes::fuse_rows>("fuse_rows");
  scaling.time("no passes", passes::none);

  auto const token_data = bench::read_columns<token>(folder, "token", tokens.size());
  auto const token_views = as_text(token_data);
  workload const ids{"8 large vocabularies", token_features{}, sn::columns(tokens = token_views),
                     large_tokens};
  ids.time("all passes", passes::all);
  ids.time_without<passes::pack_accumulates>("pack_accumulates");
  ids.time_without<passes::pack_merges>("pack_merges");

  auto const floats = bench::read_columns<float>(folder, "float", 2);
  workload const distances{"the manual's distance", example::features,
                           sn::columns(example::east = floats[0], example::north = floats[1]),
                           sn::group<float, "distance">()};
  distances.time("with square_by_multiplying",
                 passes::of(example::square_by_multiplying{}, passes::all));
  distances.time("without it", passes::all);
  bench::run_all();
}
