#pragma once

#include <sinter/runtime/parts/cache_folder.hpp>

#include <atomic>
#include <span>
#include <utility>
#include <vector>

namespace sinter::detail {

/// The entries of one accumulator of exact counts, over all the parts. Counts come out the same in
/// any order, so threads add entries straight into totals of their own, as a fit does with rows,
/// and no part's state is ever built.
class cached_counts {
 public:
  static bool suit(parts_plan const& plan, accumulator const& which) {
    return plan.codecs[which.op].add_saved != nullptr;
  }

  cached_counts(parts_plan const& plan, accumulator const& which, cache_key key,
                std::span<cache_shelf const> shelves, run_options const& options)
      : plan_(plan), which_(which), key_(key), entries_(shelves.size()) {
    while (total_.empty()) add_up(shelves, options);
  }

  /// As its shelf would, but without the state's bytes.
  void find(std::size_t part, cache_shelf::entry& result) const {
    result.status = entries_[part].status;
    result.rows = entries_[part].rows;
    result.sections = entries_[part].sections;
  }

  /// The state of a part that was found. The first stands for all of them, and the rest are empty.
  box take_state() { return total_.empty() ? fresh_state() : std::exchange(total_, {}); }

 private:
  using lookup = cache_shelf::lookup;

  struct noted_entry {
    lookup status = lookup::absent;
    std::uint64_t rows = 0;
    file_sections sections;
  };

  [[nodiscard]] box fresh_state() const { return plan_.kernels.combiners[which_.op].create(); }

  /// Gives up if an entry passes its checksum and still spoils a total. The next try leaves it out.
  void add_up(std::span<cache_shelf const> shelves, run_options const& options) {
    std::size_t const threads = threads_for(options, shelves.size());
    lanes totals(threads);
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> is_spoilt = false;
    for_each_index(options, threads, threads, [&](std::size_t lane) {
      totals[lane] = fresh_state();
      for (std::size_t part = next++; part < shelves.size(); part = next++) {
        stop_if_asked(options);
        if (!add(shelves[part], entries_[part], totals[lane])) is_spoilt = true;
      }
    });
    if (!is_spoilt) total_ = merged(plan_.graph, plan_.kernels, which_, std::move(totals));
  }

  bool add(cache_shelf const& shelf, noted_entry& noted, box const& total) const {
    if (noted.status == lookup::damaged) return true;
    cache_shelf::entry entry;
    shelf.find(key_, entry);
    bool const is_sound =
        entry.status != lookup::found || plan_.codecs[which_.op].add_bytes(total, entry.state);
    noted = {is_sound ? entry.status : lookup::damaged, entry.rows, std::move(entry.sections)};
    return is_sound;
  }

  parts_plan const& plan_;
  accumulator which_;
  cache_key key_;
  std::vector<noted_entry> entries_;
  box total_;
};

}  // namespace sinter::detail
