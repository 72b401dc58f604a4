#pragma once

#include "tools/spirv-coopt-bench/arguments.hpp"
#include "tools/spirv-coopt-bench/program.hpp"

namespace coopt::bench {

// Records the program into a folder that holds no recording. Returns its exit status.
int RecordProgram(const Arguments& arguments, const Environment& environment,
                  const std::string& log = "");

// The command `record`: the same, with a summary on standard error.
int Record(const Arguments& arguments, const Environment& environment);

// Throws unless the folder is new or empty.
void RequireFreeForRecording(const std::string& folder);

}  // namespace coopt::bench
