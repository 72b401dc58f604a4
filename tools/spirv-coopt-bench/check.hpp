// The command `check`.
#pragma once

#include "src/runner/program/environment.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// Returns the exit status.
int Check(const Arguments& arguments, const runner::Environment& environment);

}  // namespace coopt::bench
