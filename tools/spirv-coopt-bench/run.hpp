// The commands that start the user's program.
#pragma once

#include "src/runner/program/environment.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

int RunWholeProgram(const Arguments& given, const runner::Environment& environment);

// Returns the program's status. Its summary goes to standard error.
int Record(const Arguments& arguments, const runner::Environment& environment);

}  // namespace coopt::bench
