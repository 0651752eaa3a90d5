#pragma once

#include <sinter/mappers/cardinality.hpp>

#include <vector>

namespace sinter {
namespace functions {

/// A one between two runs of as many zeros as the depth. Every one-hot row is a
/// window on this, so a row costs nothing to make.
template <class T>
struct one_hot_pattern : row_function<checked<std::vector<T>>(std::int64_t)> {
  static constexpr std::string_view name = "one_hot_pattern";
  static constexpr std::string_view failure = "the depth of one_hot must be from 0 to 2^24";

  static checked<std::vector<T>> eval(std::int64_t depth) {
    if (depth < 0 || depth > std::int64_t{1} << 24U) return {{}, false};
    auto const width = static_cast<std::size_t>(depth);
    std::vector<T> pattern(2 * width + 1);
    pattern[width] = 1;
    return {std::move(pattern), true};
  }
};

/// `Cell` is an id, or a list of them.
template <class T, class Cell>
struct one_hot : row_function<checked<vec<T>>(Cell, std::vector<T>), evaluation::guarded> {
  static constexpr std::string_view name = "one_hot";
  static constexpr std::string_view failure = "the id is not below the depth";
  static constexpr bool uses_workspace = sequence<Cell>;
  static constexpr bool may_be_unknown = false;

  static checked<vec<T>> eval(Cell id, std::vector<T> const& pattern) {
    std::size_t const width = pattern.size() / 2;
    if (std::cmp_greater_equal(id, width)) return {{}, false};
    std::size_t const start = std::cmp_less(id, 0) ? 0 : width - static_cast<std::size_t>(id);
    return {{pattern.data() + start, width}, true};
  }

  static checked<vec<T>> eval(workspace& memory, Cell ids, std::vector<T> const& pattern) {
    std::size_t const width = pattern.size() / 2;
    T* const out = memory.allocate<T>(width);
    std::fill_n(out, width, T{0});
    for (auto const id : ids) {
      if (std::cmp_greater_equal(id, width)) return {{}, false};
      if (std::cmp_greater_equal(id, 0)) out[id] = 1;
    }
    return {{out, width}, true};
  }
};

}  // namespace functions

namespace mistakes {

template <text Column>
struct bad_depth {
  static_assert(accepts<Column>,
                "sinter: the depth of one_hot is one integer for the whole dataset; pass a "
                "constant such as 7_k, a param or a statistic");
};

}  // namespace mistakes

/// A `vec<T>` of `depth` numbers: 1 at the id, or at each id of a list, and 0 elsewhere. A negative
/// id, which is an unknown token's, sets none. An id beyond the depth is an error.
template <number T = float, class X, class Depth>
constexpr auto one_hot(X /*ids*/, Depth /*depth*/) {
  using problem = detail::operand_mistake<"one_hot", detail::need::integers, X, Depth>;
  if constexpr (!std::is_void_v<problem>) {
    return problem{};
  } else if constexpr (row_expression<Depth> || !scalar_expression<Depth>) {
    return mistake<mistakes::bad_depth<detail::subject_of<X>>>{};
  } else {
    using ids = detail::as_rows<X>;
    return call<functions::one_hot<element_of<T>, cell_t<ids>>, ids,
                call<functions::one_hot_pattern<element_of<T>>, Depth>>{};
  }
}

/// The same, with `cardinality(ids)` for the depth.
template <number T = float, class X>
constexpr auto one_hot(X ids) {
  using depth = typename decltype(detail::find_id_count<"one_hot", X>())::type;
  if constexpr (reported<depth>) {
    return depth{};
  } else {
    return one_hot<T>(ids, depth{});
  }
}

}  // namespace sinter
