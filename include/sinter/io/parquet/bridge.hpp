#pragma once

#include <sinter/core/error.hpp>
#include <sinter/io/arrow/abi.hpp>

#include <arrow/c/bridge.h>
#include <arrow/result.h>
#include <arrow/status.h>
#include <arrow/util/config.h>
#include <parquet/exception.h>

#include <string_view>
#include <utility>

static_assert(ARROW_VERSION_MAJOR >= 22, "sinter: Parquet needs Arrow C++ 22 or later");

// Arrow C++ reports some failures as a status, and others as exceptions of its own.

namespace sinter::detail::parquet_io {

inline void check(::arrow::Status const& status) {
  if (!status.ok()) throw ::parquet::ParquetException(status.message());
}

template <class T>
T checked(::arrow::Result<T> result) {
  check(result.status());
  return std::move(result).MoveValueUnsafe();
}

/// Runs `action`, and turns Arrow's failures into `sinter::error`s that start with `context()`.
template <class Context, class Action>
decltype(auto) explaining(Context context, Action action) {
  try {
    return action();
  } catch (::parquet::ParquetException const& failure) {
    fail({context(), ": ", failure.what()});
  }
}

}  // namespace sinter::detail::parquet_io
