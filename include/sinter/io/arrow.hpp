#pragma once

// Arrow's C data and stream interfaces, in and out. They need no library.

#include <sinter/io/arrow/export.hpp>
#include <sinter/io/arrow/source.hpp>
