#pragma once

#include <sinter/core/error.hpp>
#include <sinter/stream/core/cursor.hpp>

#include <atomic>
#include <memory>
#include <string_view>

namespace sinter::stream::detail {

/// Refuses a second pass over a source that the first has used up.
template <bool SinglePass>
class first_use {
 public:
  void claim(std::string_view source) const {
    if (used_->exchange(true)) {
      throw fatal_error(
          join({source,
                " can be read only once, and this is the second time; use cache() to keep "
                "its elements"}));
    }
  }

 private:
  std::shared_ptr<std::atomic<bool>> used_ = std::make_shared<std::atomic<bool>>(false);
};

template <>
class first_use<false> {
 public:
  void claim(std::string_view /*source*/) const {}
};

}  // namespace sinter::stream::detail
