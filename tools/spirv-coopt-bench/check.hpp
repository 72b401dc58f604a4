// The command `check`, which needs no device.
#pragma once

#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// Returns the exit status.
int Check(const Arguments& arguments);

}  // namespace coopt::bench
