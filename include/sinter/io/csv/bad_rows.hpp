#pragma once

#include <sinter/expr/columns_of.hpp>
#include <sinter/io/files/source_file.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace sinter {

/// Allows a source to skip bad rows, and counts them. Copies share the count, and any thread may
/// read it.
///
/// Each pass reads other columns, yet all must skip the same rows. So rows are judged by the
/// columns given here, whichever a pass reads.
class bad_rows {
 public:
  /// Judges by the columns of some pipelines or expressions.
  template <has_graph... X>
  explicit bad_rows(X const&... /*definitions*/) {
    (add_columns(graph_of<X>::table), ...);
  }

  /// The names must outlive this object.
  explicit bad_rows(std::span<column_spec const> columns) {
    shared_->columns.assign(columns.begin(), columns.end());
  }

  [[nodiscard]] std::span<column_spec const> columns() const { return shared_->columns; }

  /// A row counts once, however many passes skip it.
  [[nodiscard]] std::uint64_t count() const {
    std::scoped_lock const lock(shared_->mutex);
    return shared_->count;
  }

  /// The error that the first of them would have been. Empty if there has been none.
  [[nodiscard]] std::string first_message() const {
    std::scoped_lock const lock(shared_->mutex);
    return shared_->first_message;
  }

  /// For a source: one pass has skipped `so_far` rows of a file, the first of them for `message`.
  void record(detail::source_file const& file, std::uint64_t so_far,
              std::string const& message) const {
    std::scoped_lock const lock(shared_->mutex);
    if (shared_->count == 0) shared_->first_message = message;
    std::uint64_t& counted = shared_->by_file[file];
    shared_->count += so_far > counted ? so_far - counted : 0;
    counted = std::max(counted, so_far);
  }

 private:
  void add_columns(graph_view const& graph) {
    for (int const node : graph.find_all(op_kind::source))
      shared_->columns.push_back(detail::spec_of(graph, node));
  }

  struct state {
    std::vector<column_spec> columns;
    std::mutex mutex;
    std::map<detail::source_file, std::uint64_t> by_file;
    std::uint64_t count = 0;
    std::string first_message;
  };

  std::shared_ptr<state> shared_ = std::make_shared<state>();
};

}  // namespace sinter
