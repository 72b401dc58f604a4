#pragma once

#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// The `suite` command. Returns the exit status.
int Suite(const Arguments& arguments);

}  // namespace coopt::bench
