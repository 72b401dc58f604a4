// The command `exec`, and how flags reach the layer.
#pragma once

#include "src/runner/program/environment.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

platform::Variables LayerSettings(const Arguments& arguments);
// Those of --env.
platform::Variables UsersVariables(const Arguments& arguments);

// For a shell: the `exec` that makes the change that these arguments have measured. The details
// are the program's folder and arguments, and the values of its variables.
std::string ExecCommand(const Arguments& arguments, const std::vector<std::string>& program,
                        bool hides_details = false);

// Returns the program's status.
int Exec(const Arguments& arguments, const runner::Environment& environment);

}  // namespace coopt::bench
