#pragma once

#include <sinter/io/arrow.hpp>
#include <sinter/sinter.hpp>
#include <sinter/stream.hpp>
#include <sinter/stream/sources/tfrecords.hpp>

namespace sn = sinter;
namespace st = sinter::stream;

inline constexpr auto age = sn::column<"age", float>;
