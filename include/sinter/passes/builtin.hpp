#pragma once

namespace sinter::detail {

/// Marks the passes whose results are tested to be well typed, so that `plan` need not check them.
struct builtin_pass {};

}  // namespace sinter::detail
