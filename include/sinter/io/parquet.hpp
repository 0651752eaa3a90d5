#pragma once

// Parquet files, in and out, through Arrow C++. parquet/find_arrow.cmake finds it.

#include <sinter/io/parquet/source.hpp>
#include <sinter/io/parquet/writer.hpp>
