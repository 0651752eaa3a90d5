#pragma once

#include <sinter/runtime/parts/cache_folder.hpp>
#include <sinter/runtime/parts/cached_counts.hpp>
#include <sinter/runtime/parts/partial_fit.hpp>

#include <algorithm>
#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sinter {

/// What a cached fit found. An entry is one accumulator of one part.
struct cache_report {
  std::size_t hits = 0;
  std::size_t misses = 0;
  /// The misses whose entry was there, but could not be used.
  std::size_t damaged = 0;
  /// The positions of the parts that had to be read, in order.
  std::vector<std::size_t> parts_read;
};

namespace detail {

struct identified_part {
  any_source source;
  std::function<std::string()> identity;
};

/// Adds the values that each accumulator of a phase depends on to its key.
class cache_keys {
 public:
  explicit cache_keys(partial_fit const& known)
      : graph_(known.graph()),
        settings_(known.values().settings()),
        digests_(graph_.size(), 0),
        visited_by_(graph_.size(), -1) {
    auto next = known.basis().begin();
    for (int const node : given_nodes(graph_, known.phase()))
      digests_[node] = mix(graph_.nodes[node].hash, xxh3(*next++));
  }

  /// Digests are summed, so the key does not depend on how the row work was fused.
  cache_key of(accumulator const& which) {
    cache_key key{.name = mix(key_of(graph_, which, settings_), settings_.unicode ? 1 : 0)};
    growable<int> waiting;
    for (int i = 0; i < which.inputs.count; ++i)
      waiting.push_back(graph_.regular_fanin({which.output.node, which.inputs.first + i}).node);
    for (++visit_; !waiting.empty();) {
      int const node = waiting.pop_back();
      if (std::exchange(visited_by_[node], visit_) == visit_) continue;
      if (graph_.kind(node) == op_kind::parameter) {
        key.name += digests_[node];
      } else if (graph_.kind(node) == op_kind::extract) {
        key.statistics += digests_[node];
      } else {
        for (port const input : graph_.inputs(node, controls::included))
          waiting.push_back(input.node);
      }
    }
    return key;
  }

 private:
  graph_view graph_;
  fit_settings settings_;
  growable<fingerprint> digests_;
  growable<int> visited_by_;
  int visit_ = 0;
};

/// Fits part by part. States are merged in the order of the parts wherever they came from, so a hit
/// and a miss give the same bits.
class cached_fitter {
 public:
  cached_fitter(partial_fit known, std::span<identified_part const> parts, std::string folder,
                run_options const& options)
      : known_(std::move(known)), parts_(parts), folder_(std::move(folder)), options_(options) {
    if (folder_.empty()) fail({"the name of the cache folder is empty"});
    on_one_thread_.stop = options.stop;
    for (identified_part const& part : parts) identities_.push_back(part.identity());
  }

  statistics fit(earlier_fit const& earlier) {
    while (!known_.is_complete()) known_.finish_phase(gather_phase(), options_, earlier);
    if (!parts_.empty()) known_.observe_outputs(parts_[0].source, options_);
    return std::move(known_).take_statistics();
  }

  [[nodiscard]] cache_report report() const {
    cache_report sorted = report_;
    std::vector<std::size_t>& read = sorted.parts_read;
    std::sort(read.begin(), read.end());
    read.erase(std::unique(read.begin(), read.end()), read.end());
    return sorted;
  }

 private:
  /// The states of one part, as they are gathered.
  struct gathered {
    std::vector<box> states;
    std::optional<std::uint64_t> rows;
    std::size_t bytes = 0;
    file_sections sections;
  };

  phase_state gather_phase() {
    accumulators_ = accumulators_in(known_.graph(), known_.phase());
    keys_.clear();
    cache_keys maker(known_);
    for (accumulator const& each : accumulators_) {
      keys_.push_back(maker.of(each));
      // An entry without witnesses is of no use to a fit that wants them.
      if (!options_.witnesses && !users_ops_behind(each).empty()) ++keys_.back().name;
    }

    std::vector<cache_shelf> shelves;
    shelves.reserve(parts_.size());
    for (std::string const& identity : identities_)
      shelves.emplace_back(folder_, identity, known_.values());
    counts_.clear();
    for (accumulator const& each : accumulators_) {
      cache_key const key = keys_[counts_.size()];
      std::optional<cached_counts>& counts = counts_.emplace_back();
      if (cached_counts::suit(known_.plan(), each))
        counts.emplace(known_.plan(), each, key, shelves, options_);
    }

    phase_state whole(known_.plan(), known_.phase());
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      gathered part = look_up(index, shelves[index]);
      fill_gaps(index, shelves[index], part);
      whole.merge({known_.plan(), known_.phase(), known_.basis(), std::move(part.sections),
                   part.rows.value_or(0), std::move(part.states)},
                  options_for(part.bytes));
    }
    return whole;
  }

  /// Most states take less time to handle than a thread takes to start.
  [[nodiscard]] run_options const& options_for(std::size_t bytes) const {
    return bytes > std::size_t{1} << 17U ? options_ : on_one_thread_;
  }

  [[nodiscard]] state_codec const& codec(std::size_t index) const {
    return known_.plan().codecs[accumulators_[static_cast<int>(index)].op];
  }

  gathered look_up(std::size_t index, cache_shelf const& shelf) {
    gathered part{std::vector<box>(keys_.size()), {}, 0, {known_.values().settings()}};
    std::vector<cache_shelf::entry> entries(keys_.size());
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      std::optional<cached_counts> const& counts = counts_[i];
      counts ? counts->find(index, entries[i]) : shelf.find(keys_[i], entries[i]);
      part.bytes += entries[i].state.size();
    }
    run_options const& options = options_for(part.bytes);
    for_each_index(options, threads_for(options, keys_.size()), keys_.size(), [&](std::size_t i) {
      if (entries[i].status != cache_shelf::lookup::found) return;
      std::optional<cached_counts>& counts = counts_[i];
      part.states[i] = counts ? counts->take_state() : codec(i).from_bytes(entries[i].state);
    });
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (!part.states[i].empty()) {
        ++report_.hits;
        agree_on_rows(part, entries[i].rows);
        merge_sections(part.sections, entries[i].sections);
      } else {
        ++report_.misses;
        report_.damaged += entries[i].status == cache_shelf::lookup::absent ? 0U : 1U;
      }
    }
    return part;
  }

  /// One scan for all the misses of a part.
  void fill_gaps(std::size_t index, cache_shelf const& shelf, gathered& part) {
    std::vector<std::size_t> gaps;
    growable<accumulator> wanted;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (!part.states[i].empty()) continue;
      gaps.push_back(i);
      wanted.push_back(accumulators_[static_cast<int>(i)]);
    }
    if (gaps.empty()) return;

    shelf.make_room();
    report_.parts_read.push_back(index);
    auto scanned = known_.accumulate(wanted, parts_[index].source, options_, false);
    if (parts_[index].identity() != identities_[index])
      fail({"part ", std::to_string(index), " of the source changed while it was being fitted"});
    agree_on_rows(part, scanned.rows);

    std::vector<file_sections> own;
    for (accumulator const& each : wanted)
      merge_sections(part.sections, own.emplace_back(sections_for(each, scanned.sections)));

    std::atomic<std::size_t> bytes = part.bytes;
    for_each_index(options_, threads_to_merge(options_, scanned.rows, gaps.size()), gaps.size(),
                   [&](std::size_t i) {
                     std::string const state = codec(gaps[i]).to_bytes(scanned.states[i]);
                     shelf.store(keys_[gaps[i]], scanned.rows, state, own[i]);
                     part.states[gaps[i]] = std::move(scanned.states[i]);
                     bytes += state.size();
                   });
    part.bytes = bytes;
  }

  /// The definitions of the user's code that a state depends on.
  [[nodiscard]] growable<fingerprint> users_ops_behind(accumulator const& which) const {
    graph_view const& graph = known_.graph();
    growable<fingerprint> definitions;
    if (graph.ops[which.op].is_users) definitions.push_back(graph.ops[which.op].definition);
    growable<int> inputs;
    for (int i = 0; i < which.inputs.count; ++i)
      inputs.push_back(graph.regular_fanin({which.output.node, which.inputs.first + i}).node);
    for_each_users_op(graph, inputs,
                      [&](int op) { definitions.push_back(graph.ops[op].definition); });
    return definitions;
  }

  /// An entry has only its own witnesses, so that an edit elsewhere leaves it a hit.
  [[nodiscard]] file_sections sections_for(accumulator const& which,
                                           file_sections const& all) const {
    if (all.witnesses.empty()) return all;
    growable<fingerprint> const own = users_ops_behind(which);
    std::vector<witness> witnesses = witnesses_in(all.witnesses);
    std::erase_if(witnesses, [&](witness const& each) { return !own.contains(each.op); });
    return {all.settings, as_section(witnesses)};
  }

  void agree_on_rows(gathered& part, std::uint64_t rows) const {
    if (part.rows.value_or(rows) != rows) {
      fail({folder_, ": a part had ", std::to_string(*part.rows), " rows for one statistic and ",
            std::to_string(rows), " for another, so its identity does not cover what it reads"});
    }
    part.rows = rows;
  }

  partial_fit known_;
  std::span<identified_part const> parts_;
  std::vector<std::string> identities_;
  std::string folder_;
  run_options const& options_;
  run_options on_one_thread_{.threads = 1};
  /// Of the current phase.
  growable<accumulator> accumulators_;
  std::vector<cache_key> keys_;
  std::vector<std::optional<cached_counts>> counts_;
  cache_report report_;
};

}  // namespace detail
}  // namespace sinter
