#pragma once

#include "src/runner/worker/messages.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// The `suite` command. Returns the exit status.
int Suite(const Arguments& arguments);

// In a worker.
std::string WorkOnSuite(const Arguments& arguments, const runner::Request& request,
                        const runner::Progress& progress);

}  // namespace coopt::bench
