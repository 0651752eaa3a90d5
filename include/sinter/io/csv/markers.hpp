#pragma once

#include <sinter/core/growable.hpp>
#include <sinter/io/csv/decoration.hpp>

#include <string>
#include <string_view>

namespace sinter::detail::csv {

/// The fields that `.missing` gives for one column.
class missing_markers {
 public:
  /// `text` outlives it.
  [[gnu::cold]] void add(std::string_view text, element_type type, csv_options const& options) {
    texts_.push_back(text);
    std::string plain;
    if (!read_as_stated(text, options, plain)) plain = text;
    held_value held{};
    if (!read_double(plain, held.real)) return;
    numbers_.push_back(held.real);

    if (type == element_type::float32) held.real = static_cast<float>(held.real);
    __int128_t whole = 0;
    bool const is_whole = read_whole(plain, '.', whole) == reading::ok;
    held.whole = static_cast<std::uint64_t>(whole);
    bool const fits = type == element_type::uint64 ? whole == held.whole
                                                   : whole == static_cast<std::int64_t>(whole);
    if (type == element_type::float32 || type == element_type::float64 || (is_whole && fits))
      held_.push_back(held);
  }

  /// Whether a field that reads as a `T` can be a marker.
  template <class T>
  [[nodiscard]] bool can_match() const {
    return number<T> ? !held_.empty() : !texts_.empty();
  }

  [[nodiscard, gnu::always_inline]] bool has(std::string_view text) const {
    for (std::string_view const marker : texts_) {
      if (text == marker) return true;
    }
    return false;
  }

  /// For a field that has been read as `value`.
  template <class T>
  [[nodiscard, gnu::always_inline]] bool has(std::string_view text,
                                             [[maybe_unused]] T value) const {
    if constexpr (std::is_arithmetic_v<T>) {
      for (held_value const& marker : held_) {
        if (real<T> ? static_cast<double>(value) == marker.real
                    : static_cast<std::uint64_t>(value) == marker.whole)
          return true;
      }
    }
    return !number<T> && has(text);
  }

  /// For a number that the column cannot hold, such as -1.0 where there is no sign.
  [[nodiscard, gnu::cold]] bool has_number(std::string_view text,
                                           csv_options const& options) const {
    std::string plain;
    double value = 0;
    return !numbers_.empty() && read_as_stated(text, options, plain) && read_double(plain, value) &&
           numbers_.contains(value);
  }

 private:
  /// A number as the column's type holds it.
  struct held_value {
    double real;
    std::uint64_t whole;
  };

  growable<std::string_view> texts_;
  growable<double> numbers_;
  growable<held_value> held_;
};

}  // namespace sinter::detail::csv
