#pragma once

#include <sinter/analyzers/token_index.hpp>
#include <sinter/core/padding.hpp>

#include <span>
#include <tuple>
#include <vector>

namespace sinter {

/// A statistic for each key. Keys ascend: strings by their bytes, and integers by value.
template <class Key, class T>
class by_key {
 public:
  by_key() = default;

  /// `value_for(n)` gives the value of key number n.
  template <class ValueFor>
  by_key(detail::token_index<Key> const& keys, T unseen, ValueFor value_for) {
    values_.reserve(keys.size() + 1);
    values_[0].value = std::move(unseen);
    for (std::size_t const number : keys.sorted()) {
      keys_.number_of(keys[number]);
      values_.push_back({value_for(number)});
    }
  }

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] Key key(std::size_t index) const { return keys_[index]; }
  [[nodiscard]] T const& value(std::size_t index) const { return values_[index + 1].value; }
  [[nodiscard]] bool contains(Key key) const { return keys_.find(key) >= 0; }

  /// What a key that was not seen gets.
  [[nodiscard]] T const& unseen() const { return values_[0].value; }

  [[nodiscard, gnu::always_inline]] T const& operator[](Key key) const {
    return values_[static_cast<std::size_t>(keys_.find(key) + 1)].value;
  }

  /// The index of a key as row work finds it, which may be without its padding; or -1.
  [[nodiscard, gnu::always_inline]] std::int64_t find(Key key, fit_settings settings) const {
    return detail::or_without_padding(keys_.find(key), key, settings,
                                      [this](Key bare) { return keys_.find(bare); });
  }
  [[nodiscard, gnu::always_inline]] T const& look_up(Key key, fit_settings settings) const {
    return values_[static_cast<std::size_t>(find(key, settings) + 1)].value;
  }

  [[nodiscard]] detail::token_index<Key> const& keys() const { return keys_; }

  void write(byte_writer& out) const { out(keys_, values_); }
  void read(byte_reader& in) {
    in(keys_, values_);
    if (values_.size() == keys_.size() + 1) return;
    in.reject();
    *this = {};
  }

 private:
  /// Keeps `bool` from making a vector of bits.
  struct slot {
    T value{};

    void write(byte_writer& out) const { out(value); }
    void read(byte_reader& in) { in(value); }
  };

  detail::token_index<Key> keys_;
  std::vector<slot> values_ = std::vector<slot>(1);
};

}  // namespace sinter
