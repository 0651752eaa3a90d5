#pragma once

#include <sinter/core/replacing_file.hpp>
#include <sinter/expr/columns_of.hpp>
#include <sinter/io/files/source_file.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

namespace sinter {

namespace detail::csv {

struct job;
struct text_chunk;

/// Gives the chunks of some files in order, to one thread at a time.
class chunk_source {
 public:
  /// Returns the chunk's rows, or 0 at the end.
  virtual std::size_t cut(text_chunk& chunk) = 0;

 protected:
  ~chunk_source() = default;
};

/// The chunks of another source without their bad rows.
class screen : public chunk_source {
 public:
  virtual ~screen() = default;
  /// Judges chunks until `ahead` of them are waiting. Any thread may call it at any time.
  virtual void work_ahead(std::size_t ahead) = 0;
};

/// A `bad_rows` carries this function, so that only a program which has one compiles it.
template <type_set Types>
std::unique_ptr<screen> make_screen(chunk_source& chunks, job const& given);

template <type_set Types>
class row_screen;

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

  /// Also writes each skipped row to a CSV file, with its place and the reason. Call it before any
  /// row is read. The file is replaced when the first pass starts.
  void write_to(std::string path) const {
    std::scoped_lock const lock(shared_->mutex);
    if (shared_->has_begun) fail({path, ": call write_to before any row is read"});
    shared_->path = std::move(path);
  }

  /// For a source that is read in parts, so that `write_to` cannot replace a later one.
  void note_input(detail::source_file const& file) const {
    std::scoped_lock const lock(shared_->mutex);
    shared_->by_file.try_emplace(file);
  }

  /// For a source whose options hold this object.
  [[nodiscard]] std::unique_ptr<detail::csv::screen> screen_for(detail::csv::chunk_source& chunks,
                                                                detail::csv::job const& job) const {
    return make_screen_(chunks, job);
  }

 private:
  template <detail::type_set>
  friend class detail::csv::row_screen;

  void add_columns(graph_view const& graph) {
    growable<column_spec> const specs = detail::source_specs(graph);
    shared_->columns.append(specs.data(), specs.size());
  }

  struct state {
    growable<column_spec> columns;
    std::mutex mutex;
    /// The most rows that any pass has skipped in each file.
    std::map<detail::source_file, std::uint64_t> by_file;
    std::uint64_t count = 0;
    std::string first_message;
    bool has_begun = false;
    std::string path;
    std::shared_ptr<detail::replacing_file> output;
  };

  std::shared_ptr<state> shared_;
  decltype(&detail::csv::make_screen<0>) make_screen_;
};

}  // namespace sinter
