#pragma once

#include "harness.hpp"

#include <sinter/sinter.hpp>

namespace bench {

/// Over the outputs named as the columns of the groups.
template <class Table, class... Columns, class... Groups>
double checksum_of_outputs(Table const& table, sinter::column_group<Columns...> /*group*/,
                           Groups... rest) {
  double const own = (checksum_of(sinter::get<Columns::name>(table)) + ...);
  if constexpr (sizeof...(Groups) == 0) {
    return own;
  } else {
    return own + checksum_of_outputs(table, rest...);
  }
}

}  // namespace bench
