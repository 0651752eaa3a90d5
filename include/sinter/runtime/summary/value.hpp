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
  /// `most`: how many tokens or keys to list.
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
      return {kind::text, std::string(value)};
    } else if constexpr (requires { value.counts(); }) {
      return of_tokens(value);
    } else if constexpr (requires { value.unseen(); }) {
      return of_keys(value);
    } else if constexpr (requires(summarizer inner) { value.summarize(inner); }) {
      summarizer inner(most_);
      value.summarize(inner);
      return std::move(inner).fields();
    } else if constexpr (std::ranges::range<T>) {
      summary_value all{kind::array};
      for (std::ranges::range_value_t<T> const& each : value) all.parts.push_back(of(each));
      return all;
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
