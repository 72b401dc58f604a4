// Turns the command line into what the runner takes.
#pragma once

#include <vector>

#include "src/runner/variant.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// The --workload file, if any, with the flags laid over it.
runner::Workload ReadWorkload(const Arguments& arguments);

Options OptimizerOptions(const Arguments& arguments, const std::string& target);

// Reads and validates a module.
runner::Variant ReadVariant(const std::string& path);

// A first, then spirv-opt's, then B or ours. Warns of what the workload gives and no module takes.
std::vector<runner::Variant> ReadVariants(const Arguments& arguments,
                                          const runner::Workload& workload);

}  // namespace coopt::bench
