#pragma once

#if __cplusplus < 202002L
#error "sinter: this needs C++20; compile with -std=c++20"
// Only a missing file stops the compiler, which would otherwise print thousands of further errors.
#include <stopping, since sinter needs -std=c++20>
#endif
