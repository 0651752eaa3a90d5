#pragma once

#include <sinter/runtime/tile_runner.hpp>

// Long columns in memory are best taken one after another: then one hash table is in the cache at a
// time, a thread mostly has it to itself, and fresh output is written while it is still in the
// cache from being cleared. So one pass is cut into jobs that share no column and no row work.

namespace sinter::detail {

/// Finds the sinks that are connected through the row work behind them.
class sink_partition {
 public:
  sink_partition(graph_view const& graph, growable<tile_sink> const& sinks)
      : graph_(graph), first_sink_(graph.size(), none) {
    for (int sink = 0; sink < sinks.size(); ++sink) {
      leader_.push_back(sink);
      visit_inputs(sinks[sink].node, sinks[sink].inputs, sink);
    }
  }

  /// The positions of the sinks in each group, in at most `most` groups.
  [[nodiscard]] fixed_array<growable<int>> groups(std::size_t most) {
    growable<std::size_t> group_of(leader_.size(), most);
    std::size_t leaders = 0;
    for (int sink = 0; sink < leader_.size(); ++sink) {
      if (std::size_t& group = group_of[leader_of(sink)]; group == most) group = leaders++ % most;
    }
    fixed_array<growable<int>> found(std::min(leaders, most));
    for (int sink = 0; sink < leader_.size(); ++sink)
      found[group_of[leader_of(sink)]].push_back(sink);
    return found;
  }

 private:
  static constexpr int none = -1;

  int leader_of(int sink) {
    while (leader_[sink] != sink) sink = leader_[sink] = leader_[leader_[sink]];
    return sink;
  }

  void visit_inputs(int node, port_range range, int sink) {
    node_entry const& entry = graph_.nodes[node];
    edge_entry const* const inputs = graph_.edges + entry.first_input;
    for (int i = 0; i < entry.controls; ++i) visit(inputs[entry.regular + i].node, sink);
    for (int i = 0; i < range.count; ++i) visit(inputs[range.first + i].node, sink);
  }

  void visit(int node, int sink) {
    op_kind const kind = graph_.kind(node);
    if (kind != op_kind::source && kind != op_kind::row && kind != op_kind::check) return;
    if (first_sink_[node] != none) {
      leader_[leader_of(sink)] = leader_of(first_sink_[node]);
    } else {
      first_sink_[node] = sink;
      visit_inputs(node, {0, graph_.nodes[node].regular}, sink);
    }
  }

  graph_view graph_;
  growable<int> first_sink_;
  growable<int> leader_;
};

/// The sinks of each job of a pass. That does not depend on the number of threads.
[[gnu::noinline]] inline fixed_array<growable<int>> sink_groups(graph_view const& graph,
                                                                growable<tile_sink> const& sinks,
                                                                any_source source,
                                                                run_options const& options) {
  // Progress is told in rows, which one job alone can count.
  if (sinks.size() > 1 && source.is_columnar && !options.on_progress &&
      source.rows_in_memory() >= 16 * chunk_rows) {
    return sink_partition(graph, sinks).groups(64);
  }
  fixed_array<growable<int>> one(1);
  for (int sink = 0; sink < sinks.size(); ++sink) one[0].push_back(sink);
  return one;
}

using job_list = fixed_array<std::unique_ptr<schedule_job>>;

/// Each thread takes whole jobs while there are any, and then helps with those that are not done.
/// Returns the number of rows.
inline std::uint64_t run_together(job_list const& jobs, run_options const& options) {
  std::atomic<std::size_t> next = 0;
  run_tasks(options, jobs[0]->runner().workers(), [&](std::size_t worker) {
    for (std::size_t job = next++; job < jobs.size(); job = next++)
      jobs[job]->runner().work(*jobs[job], worker);
    for (auto const& job : jobs) job->runner().work(*job, worker);
  });
  std::uint64_t rows = 0;
  for (auto const& job : jobs) rows = job->runner().finish();
  return rows;
}

}  // namespace sinter::detail
