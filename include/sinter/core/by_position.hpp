#pragma once

#include <vector>

namespace sinter {

/// A statistic for each position of a vec. Row work gives each position its own value.
template <class T>
struct by_position : std::vector<T> {
  using std::vector<T>::vector;
};

namespace detail {

template <class T>
inline constexpr bool is_by_position = false;

template <class T>
inline constexpr bool is_by_position<by_position<T>> = true;

}  // namespace detail
}  // namespace sinter
