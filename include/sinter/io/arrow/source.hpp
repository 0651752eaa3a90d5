#pragma once

#include <sinter/io/arrow/batch_scan.hpp>

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

namespace sinter {

/// The result of `from_arrow`. It holds every batch without copying it, and its copies share them.
class arrow_source {
 public:
  static constexpr bool is_columnar = true;
  static constexpr bool is_handle = true;

  arrow_source(detail::arrow_io::owned<ArrowSchema> schema,
               std::vector<detail::arrow_io::batch> batches, arrow_options options)
      : held_(std::make_shared<held const>(held{std::move(schema), std::move(batches)})),
        options_(options) {
    for (auto const& each : held_->batches) rows_ += static_cast<std::size_t>((*each)->length);
  }

  [[nodiscard]] std::size_t size() const { return rows_; }

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    auto next_batch = [all = held_, next = std::size_t{0}]() mutable {
      return next < all->batches.size() ? all->batches[next++] : nullptr;
    };
    return std::make_unique<detail::arrow_io::batch_scan>(
        *held_->schema, wanted, options_, next_batch, scan_extent{.rows = rows_, .exact = true});
  }

 private:
  struct held {
    detail::arrow_io::owned<ArrowSchema> schema;
    std::vector<detail::arrow_io::batch> batches;
  };

  std::shared_ptr<held const> held_;
  arrow_options options_;
  std::size_t rows_ = 0;
};

/// The result of `from_arrow_once`. It holds only the batches that threads are working on.
class arrow_stream_source {
 public:
  static constexpr bool one_shot = true;
  static constexpr bool is_handle = true;

  arrow_stream_source(ArrowArrayStream* stream, arrow_options options)
      : shared_(std::make_shared<shared>(stream)), options_(options) {}

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    auto opened = std::make_unique<detail::arrow_io::batch_scan>(
        *shared_->stream.schema(), wanted, options_,
        [from = shared_] { return from->stream.next(); }, scan_extent{});
    if (shared_->is_used.exchange(true))
      fail({"the Arrow stream has been read already; from_arrow keeps it for several passes"});
    return opened;
  }

 private:
  struct shared {
    explicit shared(ArrowArrayStream* given) : stream(given) {}

    detail::arrow_io::batch_stream stream;
    std::atomic<bool> is_used = false;
  };

  std::shared_ptr<shared> shared_;
  arrow_options options_;
};

// Each function takes over the structs that it is given, even if it fails, and marks them released.

/// Pulls all the batches of a stream now, so that they can be read in any number of passes.
inline arrow_source from_arrow(ArrowArrayStream* stream, arrow_options options = {}) {
  detail::arrow_io::batch_stream pulled(stream);
  std::vector<detail::arrow_io::batch> batches;
  while (auto next = pulled.next()) batches.push_back(std::move(next));
  return {std::move(pulled.schema()), std::move(batches), options};
}

/// One record batch or struct array.
inline arrow_source from_arrow(ArrowSchema* schema, ArrowArray* array, arrow_options options = {}) {
  detail::arrow_io::owned<ArrowSchema> fields(schema);
  detail::arrow_io::owned<ArrowArray> values(array);
  detail::arrow_io::check_schema(fields);
  auto only = detail::arrow_io::checked_batch(std::move(values), *fields);
  return {std::move(fields), {std::move(only)}, options};
}

/// Pulls batches as they are needed, for one pass in flat memory.
inline arrow_stream_source from_arrow_once(ArrowArrayStream* stream, arrow_options options = {}) {
  return {stream, options};
}

}  // namespace sinter
