#pragma once

#include <sinter/analyzers/token_index.hpp>

#include <memory>
#include <utility>
#include <vector>

// Brings the rows of a batch to the states of their keys.

namespace sinter::detail {

/// One `State` for each key.
template <class Key, class State>
struct keyed_states {
  token_index<Key> keys;
  std::vector<State> states;

  /// The number of each key, with a state for those that are new.
  std::vector<std::size_t> numbers_of(std::span<Key const> batch) {
    std::vector<std::size_t> numbers(batch.size());
    keys.numbers_of(batch, numbers.data());
    states.resize(keys.size());
    return numbers;
  }

  template <class MergeOne>
  void merge(keyed_states&& other, MergeOne merge_one) {
    for (std::size_t i = 0; i < other.states.size(); ++i) {
      std::size_t const number = keys.number_of(other.keys[i]);
      if (number == states.size()) {
        states.push_back(std::move(other.states[i]));
      } else {
        merge_one(states[number], std::move(other.states[i]));
      }
    }
  }

  void write(byte_writer& out) const { out(keys, states); }
  void read(byte_reader& in) {
    in(keys, states);
    if (keys.size() != states.size()) in.reject();
  }
};

/// The order that brings rows with equal numbers together, and otherwise keeps theirs.
class grouping {
 public:
  grouping(std::vector<std::size_t> numbers, std::size_t groups)
      : places_(std::move(numbers)), ends_(groups) {
    for (std::size_t const number : places_) ++ends_[number];
    std::size_t total = 0;
    for (std::size_t& start : ends_) total += std::exchange(start, total);
    for (std::size_t& place : places_) place = ends_[place]++;
  }

  template <class T>
  [[nodiscard]] std::unique_ptr<T[]> arrange(std::span<T const> values) const {
    auto arranged = std::make_unique_for_overwrite<T[]>(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) arranged[places_[row]] = values[row];
    return arranged;
  }

  /// Calls `use(number, rows...)` for each group that has rows.
  template <class Use, class... T>
  void for_each(Use use, std::unique_ptr<T[]> const&... arranged) const {
    std::size_t first = 0;
    for (std::size_t number = 0; number < ends_.size(); first = ends_[number++]) {
      std::size_t const count = ends_[number] - first;
      if (count != 0) use(number, std::span<T const>(arranged.get() + first, count)...);
    }
  }

 private:
  std::vector<std::size_t> places_;
  std::vector<std::size_t> ends_;
};

}  // namespace sinter::detail
