#pragma once

#include <sinter/expr/columns_of.hpp>
#include <sinter/io/files/source_file.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

namespace sinter {

struct csv_options;

namespace detail::csv {

struct text_chunk;

/// Takes the bad rows out of the chunks of one file.
class screen {
 public:
  virtual ~screen() = default;
  /// Returns the rows that are left.
  virtual std::size_t apply(text_chunk& chunk, std::size_t rows) = 0;
};

/// A `bad_rows` carries this function, so that only a program which has one compiles it.
template <type_set Types>
std::unique_ptr<screen> make_screen(source_file const& file, csv_options const& options);

}  // namespace detail::csv

/// Allows a source to skip bad rows, and counts them. Copies share the count, and any thread may
/// read it.
///
/// Each pass reads other columns, yet all must skip the same rows. So rows are judged by the
/// columns given here, whichever a pass reads.
class bad_rows {
 public:
  /// Judges by the columns of some pipelines or expressions.
  template <has_graph... X>
  explicit bad_rows(X const&... /*definitions*/)
      : shared_(std::make_shared<state>()),
        make_screen_(&detail::csv::make_screen<(0 | ... | detail::column_types_of<graph_of<X>>)>) {
    (add_columns(graph_of<X>::table), ...);
  }

  /// The names must outlive this object.
  template <detail::type_set Types = detail::all_types>
  explicit bad_rows(std::span<column_spec const> columns)
      : shared_(std::make_shared<state>()), make_screen_(&detail::csv::make_screen<Types>) {
    shared_->columns.append(columns.data(), static_cast<int>(columns.size()));
  }

  [[nodiscard]] std::span<column_spec const> columns() const {
    return {shared_->columns.begin(), shared_->columns.end()};
  }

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

  /// For a source whose options hold this object.
  [[nodiscard]] std::unique_ptr<detail::csv::screen> screen_for(detail::source_file const& file,
                                                                csv_options const& options) const {
    return make_screen_(file, options);
  }

  /// For a source: one pass has skipped `so_far` rows of a file, the first of them for `message`.
  template <std::same_as<detail::source_file> File>
  void record(File const& file, std::uint64_t so_far, std::string const& message) const {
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
    growable<column_spec> columns;
    std::mutex mutex;
    std::map<detail::source_file, std::uint64_t> by_file;
    std::uint64_t count = 0;
    std::string first_message;
  };

  std::shared_ptr<state> shared_;
  decltype(&detail::csv::make_screen<0>) make_screen_;
};

}  // namespace sinter
