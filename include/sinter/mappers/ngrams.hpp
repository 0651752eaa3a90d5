#pragma once

#include <sinter/core/copy_text.hpp>
#include <sinter/mappers/lists.hpp>

namespace sinter {

/// The fewest and the most tokens of an n-gram.
struct ngram_sizes {
  int low = 0;
  int high = 0;
};

struct ngram_options {
  /// Required, as in `{1, 2}`.
  ngram_sizes ngram_range{};
  /// Goes between the tokens.
  short_text separator = " ";
};

namespace functions {

template <int Low, int High, text Separator>
struct ngrams : row_function<list<std::string_view>(list<std::string_view>), evaluation::guarded> {
  static constexpr std::string_view name = "ngrams";
  static constexpr std::string_view separator = label_of<Separator>.text;
  static constexpr attribute attributes[] = {
      {"low", Low}, {"high", High}, {"separator", separator}};
  static constexpr bool uses_workspace = true;
  static constexpr bool copies_inputs = true;

  /// The row is joined once, and each n-gram is a part of that.
  [[gnu::noinline]] static list<std::string_view> eval(workspace& memory,
                                                       list<std::string_view> tokens) {
    std::size_t const longest = std::min<std::size_t>(High, tokens.size());
    std::size_t count = 0;
    for (std::size_t length = Low; length <= longest; ++length) count += tokens.size() - length + 1;
    if (count == 0) return {};

    char const* start = joined(memory, tokens);
    auto* const out = memory.allocate<std::string_view>(count);
    std::string_view* next = out;
    for (std::size_t first = 0; first < tokens.size(); ++first) {
      std::size_t bytes = 0;
      for (std::size_t length = 1; length <= High && first + length <= tokens.size(); ++length) {
        bytes += tokens[first + length - 1].size() + separator.size();
        if (length >= Low) *next++ = {start, bytes - separator.size()};
      }
      start += tokens[first].size() + separator.size();
    }
    return {out, count};
  }

 private:
  /// With a separator after each.
  static char const* joined(workspace& memory, list<std::string_view> tokens) {
    std::size_t bytes = 0;
    for (std::string_view const token : tokens) bytes += token.size() + separator.size();
    char* const start = memory.allocate<char>(bytes);
    char* end = start;
    for (std::string_view const token : tokens) {
      end = detail::copy_text(token, end);
      end += separator.copy(end, separator.size());
    }
    return start;
  }
};

}  // namespace functions

namespace mistakes {

template <text Column, int Low, int High>
struct bad_ngram_options {
  static_assert(accepts<Column>,
                "sinter: n-grams need an .ngram_range of {low, high} with 1 <= low <= high, and a "
                ".separator of at most 64 bytes; write for example <{.ngram_range = {1, 2}}>");
};

}  // namespace mistakes

namespace detail {

template <text Function, ngram_options Options, class X>
constexpr auto find_ngrams() {
  constexpr ngram_sizes range = Options.ngram_range;
  using problem =
      first_mistake<text_mistake<Function, X>, list_mistake<Function, need::elements, X>>;
  if constexpr (!std::is_void_v<problem>) {
    return found<problem>{};
  } else if constexpr (range.low < 1 || range.high < range.low || !Options.separator.fits()) {
    return found<mistake<mistakes::bad_ngram_options<subject_of<X>, range.low, range.high>>>{};
  } else {
    return found<
        call<functions::ngrams<range.low, range.high, exact_text<Options.separator>>, X>>{};
  }
}

}  // namespace detail

/// Every run of a row's tokens whose length is in the range, by start and then by length: a, b, c
/// with {1, 2} gives "a", "a b", "b", "b c", "c".
template <ngram_options Options = ngram_options{}, class X>
constexpr auto ngrams(X /*tokens*/) {
  return typename decltype(detail::find_ngrams<"ngrams", Options, X>())::type{};
}

/// `ngrams`, each only once in a row.
template <ngram_options Options = ngram_options{}, class X>
constexpr auto bag_of_words(X /*tokens*/) {
  using all = typename decltype(detail::find_ngrams<"bag_of_words", Options, X>())::type;
  if constexpr (reported<all>) {
    return all{};
  } else {
    return deduplicate_per_row(all{});
  }
}

}  // namespace sinter
