#pragma once

#include <sinter/graph/rewrite.hpp>
#include <sinter/passes/assign_phases.hpp>
#include <sinter/passes/fuse_rows.hpp>
#include <sinter/passes/merge_duplicates.hpp>
#include <sinter/passes/pack_accumulates.hpp>
#include <sinter/passes/pack_merges.hpp>
#include <sinter/passes/prune.hpp>
#include <sinter/passes/share_combiners.hpp>

#include <boost/mp11/algorithm.hpp>

namespace sinter::passes {

/// The default. Cleaning comes first, so that later passes see only what will run. Sharing comes
/// before packing, which hides the single accumulates.
inline constexpr pass_list<merge_duplicates, prune, assign_phases, share_combiners,
                           pack_accumulates, pack_merges, fuse_rows>
    all{};

/// What tf.Transform does: its narrower packing, and no merging, pruning or sharing.
inline constexpr pass_list<assign_phases, tft_pack_accumulates, tft_pack_merges> tft{};

/// The definition as written, with one scan for each statistic.
inline constexpr pass_list<> none{};

/// Passes and lists of passes, as one list: `passes::of(my_pass{}, passes::all)`.
template <class... Parts>
constexpr auto of(Parts... /*parts*/) {
  return boost::mp11::mp_append<pass_list<>, typename detail::as_pass_list<Parts>::type...>{};
}

/// `passes::without<passes::fuse_rows>(passes::all)`.
template <class Pass, class... Passes>
constexpr auto without(pass_list<Passes...> /*list*/) {
  return boost::mp11::mp_remove<pass_list<Passes...>, Pass>{};
}

}  // namespace sinter::passes
