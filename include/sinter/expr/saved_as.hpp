#pragma once

#include <sinter/expr/call.hpp>

// An expression whose graph has changed since format version 1 still has to open the files that
// know it by its old fingerprint.

namespace sinter::detail {

/// The call X, which version 1 files know as `Old`.
template <class X, fingerprint Old>
struct saved_as : X {
  static constexpr detail::record record = with_old_hash(X::record, Old);
};

/// `Function(inputs...)`. Under a version 1 file's settings, it gives the values of `Old`.
template <class Old, class Function, expression... Inputs>
using call_saved_as =
    typename compact<saved_as<call_t<Function, Inputs...>, version_1_hash(Old::record)>>::type;

}  // namespace sinter::detail
