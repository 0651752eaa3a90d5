#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/fingerprint.hpp>
#include <sinter/core/serialize.hpp>

#include <bit>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <type_traits>

// A hash of values that is the same in every run and with any compiler. Splits and saved positions
// depend on it, so it never changes.

namespace sinter::stream::detail {

template <class T>
concept text_value = std::convertible_to<T const&, std::string_view>;

template <class T>
concept time_value = requires(T const& time) { time.time_since_epoch().count(); };

template <class T>
concept has_members = sinter::detail::tuple_like<T> || sinter::detail::hana_struct<T>;

/// The order of a hash table's items differs between libraries.
template <class T>
concept ordered_items =
    std::ranges::forward_range<T const> && !std::same_as<std::ranges::range_value_t<T const>, T> &&
    !requires { typename T::hasher; };

template <class T>
constexpr bool has_stable_hash();

struct all_have_stable_hash {
  template <class... Members>
  constexpr auto operator()(Members const&... /*members*/) const {
    return std::bool_constant<(has_stable_hash<Members>() && ...)>{};
  }
};

template <class T>
constexpr bool has_stable_hash() {
  if constexpr (sinter::detail::plain_scalar<T> || text_value<T> || time_value<T>) {
    return true;
  } else if constexpr (is_optional<T>) {
    return has_stable_hash<typename T::value_type>();
  } else if constexpr (ordered_items<T>) {
    return has_stable_hash<std::ranges::range_value_t<T const>>();
  } else if constexpr (has_members<T>) {
    return decltype(sinter::detail::with_members(std::declval<T&>(),
                                                 all_have_stable_hash{}))::value;
  } else {
    return false;
  }
}

/// Numbers, text, times, and optionals, ranges, tuples and Hana structs of these.
template <class T>
concept stably_hashable = has_stable_hash<T>();

/// Equal values hash alike whatever their types: 7 as any number, text as any string, and a value
/// whether it is optional or not.
class value_hash {
 public:
  [[nodiscard]] fingerprint value() const { return hash_; }
  /// About how many words have been hashed.
  [[nodiscard]] std::uint64_t work() const { return work_; }

  template <stably_hashable T>
  void add(T const& value) {
    if constexpr (std::floating_point<T>) {
      add_real(value);
    } else if constexpr (std::same_as<T, char>) {
      add_word(static_cast<unsigned char>(value));  // its sign differs between processors
    } else if constexpr (sinter::detail::plain_scalar<T>) {
      add_word(static_cast<std::uint64_t>(value));
    } else if constexpr (text_value<T>) {
      add_text(value);
    } else if constexpr (time_value<T>) {
      auto const seconds = std::chrono::floor<std::chrono::seconds>(value);
      add(seconds.time_since_epoch().count());
      add(std::chrono::duration_cast<std::chrono::nanoseconds>(value - seconds).count());
    } else if constexpr (is_optional<T>) {
      value ? add(*value) : add_word(missing);
    } else if constexpr (ordered_items<T>) {
      for (std::ranges::range_value_t<T const> const& item : value) add(item);
      add_word(end_of_items);
    } else {
      sinter::detail::with_members(value, [this](auto const&... each) { (this->add(each), ...); });
    }
  }

 private:
  static constexpr std::uint64_t missing = fingerprint_of("missing");
  static constexpr std::uint64_t end_of_items = fingerprint_of("end");

  void add_word(std::uint64_t word) {
    hash_ = mix(hash_, word);
    ++work_;
  }
  void add_text(std::string_view text) {
    add_word(fingerprint_of(text));
    work_ += text.size() / 8;
  }
  void add_real(double value) {
    if (std::isnan(value)) return add_word(missing);
    bool const is_whole = std::abs(value) < 0x1p63 && value == std::trunc(value);
    add_word(is_whole ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                      : std::bit_cast<std::uint64_t>(value));
  }

  fingerprint hash_ = 0;
  std::uint64_t work_ = 0;
};

template <stably_hashable T>
fingerprint stable_hash(T const& value) {
  value_hash hash;
  hash.add(value);
  return hash.value();
}

}  // namespace sinter::stream::detail
