#pragma once

#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>
#include <sinter/stream.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sn = sinter;
namespace st = sinter::stream;
