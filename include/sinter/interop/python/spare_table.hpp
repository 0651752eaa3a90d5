#pragma once

#include <sinter/runtime/any_source.hpp>
#include <sinter/runtime/table.hpp>

#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace sinter::detail::python {

/// The memory of the last result that Python let go of. The kernel clears each fresh page, which
/// takes longer than simple work does, so the next result of a like size is made in this.
class spare_table : public std::enable_shared_from_this<spare_table> {
 public:
  /// A table to fill. It comes back here when nothing refers to it, if this still exists.
  std::shared_ptr<table_data> lend(std::span<column_spec const> schema, any_source source) {
    std::size_t const rows = source.rows_in_memory();
    // A file does not tell its size, so its next result could not take this one's memory.
    if (rows == 0) return std::make_shared<table_data>(schema);
    auto const made = std::make_shared<loan>(take(schema, rows), weak_from_this());
    return {made, &made->held.table};
  }

 private:
  static constexpr std::size_t most_bytes = std::size_t{256} << 20U;

  struct sized_table {
    table_data table;
    /// The most that it has had.
    std::size_t rows = 0;
  };

  struct loan {
    loan(sized_table given, std::weak_ptr<spare_table> from)
        : held(std::move(given)), lender(std::move(from)) {}
    loan(loan const&) = delete;
    loan& operator=(loan const&) = delete;
    ~loan() {
      if (auto const alive = lender.lock()) alive->keep(std::move(held));
    }

    sized_table held;
    std::weak_ptr<spare_table> lender;
  };

  /// A small result must not pin the memory of a large one.
  sized_table take(std::span<column_spec const> schema, std::size_t rows) {
    std::optional<sized_table> found = exchange(std::nullopt);
    return found && found->rows <= 2 * rows ? std::move(*found) : sized_table{table_data(schema)};
  }

  void keep(sized_table spent) {
    if (spent.table.rows() == 0 || spent.table.held_bytes() > most_bytes) return;
    spent.rows = std::max(spent.rows, spent.table.rows());
    exchange(std::move(spent));
  }

  std::optional<sized_table> exchange(std::optional<sized_table> next) {
    std::lock_guard const lock(mutex_);
    return std::exchange(spare_, std::move(next));
  }

  std::mutex mutex_;
  std::optional<sized_table> spare_;
};

}  // namespace sinter::detail::python
