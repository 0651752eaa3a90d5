#pragma once

#include <sinter/core/serialize.hpp>
#include <sinter/expr/row.hpp>

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

// Any statistic, as a tree of numbers, text, arrays and named fields. A result type of its own may
// have `template <class Fields> void summarize(Fields& fields) const`, which calls
// `fields("name", value)` for each part.

namespace sinter::detail {

struct summary_value {
  enum class kind : std::uint8_t { literal, text, array, fields };

  kind is = kind::literal;
  /// As it is printed, or the bytes of the text.
  std::string spelling{};
  std::vector<summary_value> parts{};
  /// Set in the parts of `fields`.
  std::string name{};
};

class summarizer {
 public:
  /// `most`: how many tokens, keys or items to list.
  explicit summarizer(std::size_t most) : most_(most) {}

  template <class T>
  summarizer& operator()(std::string_view name, T const& value) {
    fields_.parts.push_back(of(value));
    fields_.parts.back().name = name;
    return *this;
  }

  template <class T>
  [[nodiscard, gnu::noinline]] summary_value of(T const& value) const {
    using kind = summary_value::kind;
    if constexpr (std::is_same_v<T, summary_value>) {
      return value;
    } else if constexpr (std::is_same_v<T, bool>) {
      return {kind::literal, value ? "true" : "false"};
    } else if constexpr (std::is_arithmetic_v<T>) {
      char digits[48];
      return {kind::literal, {digits, std::to_chars(digits, std::end(digits), value).ptr}};
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      return of_text(value);
    } else if constexpr (requires { value.counts(), value.scores(); }) {
      return of_tokens(value);
    } else if constexpr (requires { value.unseen(), value.key(0); }) {
      return of_keys(value);
    } else if constexpr (requires(summarizer inner) { value.summarize(inner); }) {
      summarizer inner(most_);
      value.summarize(inner);
      return std::move(inner).fields();
    } else if constexpr (std::ranges::range<T>) {
      return of_range(value);
    } else if constexpr (hana_struct<T>) {
      summarizer inner(most_);
      auto const* next = row_access<T>::schema.data();
      with_members(value, [&](auto const&... each) { (inner(next++->name, each), ...); });
      return std::move(inner).fields();
    } else if constexpr (tuple_like<T>) {
      return std::apply(
          [&](auto const&... each) { return summary_value{kind::array, "", {of(each)...}}; },
          value);
    } else {
      return {kind::literal, "null"};
    }
  }

  summary_value fields() && { return std::move(fields_); }

 private:
  /// Up to this many numbers, such as percentiles or a histogram, are listed whatever `most` is.
  static constexpr std::size_t few_numbers = 100;
  static constexpr std::size_t few_bytes = 256;

  [[nodiscard, gnu::noinline]] summary_value of_text(std::string_view whole) const {
    std::size_t end = std::max(most_, few_bytes);
    if (whole.size() <= end) return {summary_value::kind::text, std::string(whole)};
    // A character has up to three further bytes, and is not cut.
    for (int i = 0; i < 3 && (whole[end] & 0xC0) == 0x80; ++i) --end;
    return cut_short(whole.size(), {summary_value::kind::text, std::string(whole.substr(0, end))});
  }

  template <class Range, class Item = std::ranges::range_value_t<Range>>
  [[nodiscard]] summary_value of_range(Range const& range) const {
    auto const size = static_cast<std::size_t>(std::ranges::distance(range));
    bool const is_short = std::is_arithmetic_v<Item> && size <= few_numbers;
    std::size_t const listed = is_short ? size : std::min(size, most_);
    summary_value first{summary_value::kind::array};
    for (auto at = std::ranges::begin(range); first.parts.size() < listed; ++at)
      first.parts.push_back(of<Item>(*at));
    return listed == size ? first : cut_short(size, first);
  }

  [[nodiscard]] static summary_value cut_short(std::size_t size, summary_value const& first) {
    return std::move(summarizer(0)("size", size)("first", first)).fields();
  }

  template <class Tokens>
  [[nodiscard]] summary_value of_tokens(Tokens const& tokens) const {
    summary_value top{summary_value::kind::array};
    for (std::size_t id = 0; id < std::min(most_, tokens.size()); ++id) {
      top.parts.push_back(tokens.scores().empty() ? of(std::pair(tokens[id], tokens.counts()[id]))
                                                  : of(std::pair(tokens[id], tokens.scores()[id])));
    }
    return std::move(summarizer(most_)("tokens", tokens.size())("top", top)).fields();
  }

  template <class Table>
  [[nodiscard]] summary_value of_keys(Table const& table) const {
    summary_value first{summary_value::kind::array};
    for (std::size_t i = 0; i < std::min(most_, table.size()); ++i)
      first.parts.push_back(of(std::forward_as_tuple(table.key(i), table.value(i))));
    return std::move(
               summarizer(most_)("keys", table.size())("unseen", table.unseen())("first", first))
        .fields();
  }

  std::size_t most_;
  summary_value fields_{summary_value::kind::fields};
};

}  // namespace sinter::detail
