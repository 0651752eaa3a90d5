#pragma once

#include <sinter/analyzers/moments.hpp>
#include <sinter/core/token_key.hpp>
#include <sinter/expr/constant.hpp>
#include <sinter/mappers/text_operand.hpp>

#include <bit>

// Work on the shape of each row's list.

namespace sinter {

struct dense_options {
  /// From 1 to 2^24. By default it is fitted: that of the longest row.
  std::int64_t width = 0;
  /// Cut a longer row short. Otherwise it is an error.
  bool truncate = false;
};

namespace functions {

template <class T>
struct word_count : row_function<std::int64_t(list<T>)> {
  static constexpr std::string_view name = "word_count";
  static constexpr bool may_be_unknown = false;
  static constexpr bool reads_only_size = true;
  static std::int64_t eval(list<T> row) { return std::ssize(row); }
};

template <class T>
struct deduplicate : row_function<list<T>(list<T>), evaluation::guarded> {
  using id_inputs = std::index_sequence<0>;
  static constexpr std::string_view name = "deduplicate_per_row";
  static constexpr bool uses_workspace = true;

  [[gnu::noinline]] static list<T> eval(workspace& memory, list<T> row) {
    if (row.size() < 2) return row;
    T* const kept = memory.allocate<T>(row.size());
    std::size_t count = 0;

    // A hash table in spare memory. A slot has a kept item's place plus 1 in the bits of `mask`,
    // and the rest of its hash above them.
    std::size_t const mask = std::bit_ceil(4 * row.size()) - 1;
    auto* const slots = memory.allocate<std::uint64_t>(0, mask + 1);
    std::fill_n(slots, mask + 1, 0);
    detail::token_hasher const hasher(slots);
    for (T const item : row) {
      std::uint64_t const hash = hasher.key_of(key_of(item)).hash;
      auto const holds_item = [&](std::uint64_t slot) {
        return (slot ^ hash) <= mask && key_of(kept[(slot & mask) - 1]) == key_of(item);
      };
      std::size_t at = hash & mask;
      while (slots[at] != 0 && !holds_item(slots[at])) at = (at + 1) & mask;
      if (slots[at] != 0) continue;
      kept[count++] = item;
      slots[at] = (hash & ~mask) | count;
    }
    return {kept, count};
  }

 private:
  /// The two zeros are one value, and so is every NaN.
  [[gnu::always_inline]] static auto key_of(T item) {
    if constexpr (real<T>) {
      return detail::is_nan(item) ? ~std::uint64_t{0}
                                  : std::bit_cast<std::uint64_t>(static_cast<double>(item) + 0.0);
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<std::uint64_t>(item);
    } else {
      return item;
    }
  }
};

template <class T>
struct segment_indices : row_function<list<std::int64_t>(list<T>), evaluation::guarded> {
  static constexpr std::string_view name = "segment_indices";
  static constexpr bool uses_workspace = true;
  static constexpr bool copies_inputs = true;
  static constexpr bool may_be_unknown = false;

  static list<std::int64_t> eval(workspace& memory, list<T> ids) {
    auto* const out = memory.allocate<std::int64_t>(ids.size());
    std::int64_t place = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      place = i != 0 && ids[i] == ids[i - 1] ? place + 1 : 0;
      out[i] = place;
    }
    return {out, ids.size()};
  }
};

template <class T, bool Truncate>
struct to_dense : row_function<checked<vec<T>>(list<T>, T, std::int64_t), evaluation::guarded> {
  using id_inputs = std::index_sequence<0, 1>;
  static constexpr std::string_view name = Truncate ? "to_dense_truncating" : "to_dense";
  static constexpr std::string_view failure =
      "the row has more values than the width; raise .width, or set .truncate";
  static constexpr bool uses_workspace = true;

  static checked<vec<T>> eval(workspace& memory, list<T> row, T padding, std::int64_t given_width) {
    auto const width = static_cast<std::size_t>(given_width);
    if (row.size() >= width) return {{row.data(), width}, Truncate || row.size() == width};
    T* const out = memory.allocate<T>(width);
    std::fill(std::copy(row.begin(), row.end(), out), out + width, padding);
    return {{out, width}, true};
  }
};

/// A negative padding must no more reach an embedding than an unknown token's id.
template <class T, bool Truncate>
struct to_dense_with_unknown : to_dense<T, Truncate> {
  static constexpr bool may_be_unknown = true;
};

}  // namespace functions

namespace mistakes {

template <text Column>
struct bad_dense_arguments {
  static_assert(accepts<Column>,
                "sinter: to_dense needs a .width from 1 to 2^24, or none to fit it, and one "
                "padding value that the list's type can hold, such as 0_k or \"\"_k");
};

}  // namespace mistakes

/// How many values each row's list has, as an int64.
template <class X>
constexpr auto word_count(X /*x*/) {
  if constexpr (sequence_expression<X>) {
    return call<functions::word_count<value_t<X>>, X>{};
  } else {
    return detail::list_mistake<"word_count", detail::need::elements, X>{};
  }
}

/// The first occurrence of each value in a row, in order.
template <class X>
constexpr auto deduplicate_per_row(X /*x*/) {
  if constexpr (sequence_expression<X>) {
    return call<functions::deduplicate<value_t<X>>, X>{};
  } else {
    return detail::list_mistake<"deduplicate_per_row", detail::need::elements, X>{};
  }
}

/// Each id's place in its run of equal ids: 0, 0, 1, 2, 2 gives 0, 1, 0, 0, 1.
template <class X>
constexpr auto segment_indices(X /*ids*/) {
  if constexpr (sequence_expression<X> && integer_expression<X>) {
    return call<functions::segment_indices<value_t<X>>, X>{};
  } else {
    return detail::list_mistake<"segment_indices", detail::need::integers, X>{};
  }
}

namespace detail {

template <class Padding, class X>
concept pads =
    scalar_expression<Padding> && !Padding::value::optional && alike_expressions<X, Padding> &&
    (real<value_t<X>> || std::same_as<common_t<X, Padding>, value_t<X>>);

template <class Padding>
concept negative_id = integer_expression<Padding> && (Padding::known < 0);

}  // namespace detail

/// Each list as a vec, filled up at its end with `padding`.
template <dense_options Options = dense_options{}, class X, class Padding>
constexpr auto to_dense(X x, Padding /*padding*/) {
  using problem =
      detail::first_mistake<detail::list_mistake<"to_dense", detail::need::elements, X>,
                            detail::operand_mistake<"to_dense", detail::need::elements, Padding>>;
  if constexpr (!std::is_void_v<problem>) {
    return problem{};
  } else if constexpr (Options.width < 0 || Options.width > 1 << 24 || !detail::pads<Padding, X>) {
    return mistake<mistakes::bad_dense_arguments<detail::subject_of<X>>>{};
  } else {
    using function =
        std::conditional_t<integer<value_t<X>> && detail::negative_id<Padding>,
                           functions::to_dense_with_unknown<value_t<X>, Options.truncate>,
                           functions::to_dense<value_t<X>, Options.truncate>>;
    if constexpr (Options.width == 0) {
      return call<function, X, Padding, decltype(max(word_count(x)))>{};
    } else {
      return call<function, X, Padding, constant_t<Options.width>>{};
    }
  }
}

}  // namespace sinter
