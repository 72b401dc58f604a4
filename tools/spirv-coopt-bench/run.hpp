#pragma once

#include "tools/spirv-coopt-bench/arguments.hpp"
#include "tools/spirv-coopt-bench/program.hpp"

namespace coopt::bench {

// The command `run`. Returns the exit status.
int RunWholeProgram(const Arguments& given, const Environment& environment);

}  // namespace coopt::bench
