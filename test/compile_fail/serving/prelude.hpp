#pragma once

#include <sinter/serve.hpp>

#include <boost/hana/define_struct.hpp>

namespace sn = sinter;
