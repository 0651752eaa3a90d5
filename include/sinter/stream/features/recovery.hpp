#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/expr/row.hpp>
#include <sinter/stream/core/call.hpp>
#include <sinter/stream/core/failures.hpp>
#include <sinter/stream/features/row_place.hpp>

#include <charconv>
#include <exception>
#include <functional>
#include <numeric>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

// What the library's own maps do when a row fails: they say where it came from, and under
// `ignore_errors` they keep the other rows of its batch. All of it runs in the failure's handler.

namespace sinter::stream::detail {

/// Positions in a batch, ascending.
using row_list = std::span<std::size_t const>;

/// Finds the rows of a batch for which `attempt` does not throw, by halving, and logs the others.
class row_sieve {
 public:
  row_sieve(std::function<void(row_list)> attempt, failure_log& log)
      : attempt_(std::move(attempt)), log_(log) {}

  /// If none is good, the last failure is thrown and not logged.
  [[gnu::cold]] std::vector<std::size_t> good_rows(std::size_t count) {
    std::vector<std::size_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    count_ = count;
    sift(all);
    return std::move(good_);
  }

 private:
  [[gnu::cold]] void sift(row_list rows) {
    try {
      attempt_(rows);
      good_.insert(good_.end(), rows.begin(), rows.end());
      return;
    } catch (...) {
      std::exception const& failure = skippable_failure();
      if (rows.size() <= 1) {
        if (++bad_ >= count_) throw;
        return log_.record(failure);
      }
    }
    sift(rows.first(rows.size() / 2));
    sift(rows.subspan(rows.size() / 2));
  }

  std::function<void(row_list)> attempt_;
  failure_log& log_;
  std::vector<std::size_t> good_;
  std::size_t count_ = 0;
  std::size_t bad_ = 0;
};

/// Throws the exception that is being handled again, with a row's place before its message.
/// `place_at(n)` is for the engine's "row n", or for no row if a single one was served.
[[noreturn, gnu::cold]] inline void rethrow_in_place(
    failure_policy const& policy, bool is_batch,
    std::function<std::string(std::size_t)> const& place_at) {
  if (policy.log != nullptr && !policy.log->wants_message()) throw;
  try {
    throw;
  } catch (error const& failure) {
    if (typeid(failure) != typeid(error)) throw;  // a subclass must keep its type
    std::string_view rest = failure.what();
    std::size_t row = 0;
    if (is_batch) {
      constexpr std::string_view lead = "row ";
      if (!rest.starts_with(lead)) throw;
      auto const [end, problem] = std::from_chars(rest.begin() + lead.size(), rest.end(), row);
      if (problem != std::errc()) throw;
      rest = {end, rest.end()};
    }
    std::string const place = place_at(row);
    if (place.empty()) throw;
    fail({place, is_batch ? "" : ": ", rest});
  }
}

template <class Batch>
concept row_vector = std::same_as<Batch, std::vector<typename Batch::value_type>>;

template <class Batch>
concept column_table = requires(Batch& table) { table.data().column(0); };

template <row_vector Batch>
  requires can_copy<Batch>
Batch chosen_rows(Batch const& batch, row_list rows) {
  Batch chosen;
  chosen.reserve(rows.size());
  for (std::size_t const row : rows) chosen.push_back(batch[row]);
  return chosen;
}

template <class TableData>
[[gnu::cold]] void copy_rows(TableData const& from, row_list rows, TableData& to) {
  to.clear();
  workspace memory;
  for (int index = 0; index < static_cast<int>(from.schema().size()); ++index) {
    to.column(index).reserve(rows.size(), 0);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::string_view cell;  // as large as any
      bool present = true;
      memory.clear();
      to.column(index).write(i, from.find(index)->read(rows[i], 1, {&cell, &present, &memory}), 1);
    }
  }
  to.set_rows(rows.size());
}

template <column_table Batch>
Batch chosen_rows(Batch const& batch, row_list rows) {
  Batch chosen;
  detail::copy_rows(batch.data(), rows, chosen.data());
  return chosen;
}

template <class Batch>
std::string place_in([[maybe_unused]] Batch const& batch, [[maybe_unused]] std::size_t row) {
  if constexpr (row_vector<Batch>) {
    if (row < batch.size()) return detail::place_of(batch[row]).describe();
  }
  return {};
}

/// For a fitted pipeline, which `apply` calls on a row or on a batch.
template <class Apply, class Element>
[[gnu::cold]] auto recover_from_transform([[maybe_unused]] Apply const& apply,
                                          Element const& element, failure_policy const& policy)
    -> decltype(apply(element)) {
  if constexpr (row_like<Element>) {
    rethrow_in_place(policy, false,
                     [&](std::size_t) { return detail::place_of(element).describe(); });
  } else {
    if constexpr (requires { detail::chosen_rows(element, {}); }) {
      if (policy.may_drop_rows) {
        auto const attempt = [&](row_list rows) {
          try {
            return apply(detail::chosen_rows(element, rows));
          } catch (...) {
            if (rows.size() != 1) throw;
            rethrow_in_place(policy, true, [&](std::size_t) {
              std::string const place = detail::place_in(element, rows[0]);
              return place.empty() ? join({"row ", std::to_string(rows[0])}) : place;
            });
          }
        };
        return attempt(row_sieve(attempt, *policy.log).good_rows(element.size()));
      }
    }
    rethrow_in_place(policy, true, [&](std::size_t row) { return detail::place_in(element, row); });
  }
}

}  // namespace sinter::stream::detail
