// Turns the command line into what the runner takes.
#pragma once

#include <vector>

#include "src/runner/measure/timing.hpp"
#include "src/runner/tune/candidates.hpp"
#include "src/runner/worker/session.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// The --workload file, if any, with the flags laid over it.
formats::Workload ReadWorkload(const Arguments& arguments);

// Those of --expect, by the names of their buffers.
std::map<std::string, std::string> ExpectedFiles(const Arguments& arguments);

runner::DeviceChoice DeviceChoiceOf(const Arguments& arguments,
                                    const std::set<std::string>& robustness = {});

// Replaces the target "auto" by the device's, and says which that is. If no target is the
// device's, it points that out.
Arguments ResolveTargets(Arguments arguments, const runner::DeviceReport& device);
inline Arguments ResolveTargets(const Arguments& arguments, const vulkan::DeviceInfo& device) {
  return ResolveTargets(arguments, {runner::LabelOf(device), runner::OwnTarget(device)});
}

runner::TimingOptions TimingOptions(const Arguments& arguments);

Options OptimizerOptions(const Arguments& arguments, const std::string& target);

// Reads and validates a module.
runner::Variant ReadVariant(const std::string& path, const Arguments& arguments);

// Warns of what the workload gives and no module takes.
void WarnOfUnused(const formats::Workload& workload, const std::vector<runner::Variant>& variants);

runner::CandidateOptions CandidateOptionsOf(const Arguments& arguments);

// One for each target, none of which may be "auto".
std::vector<runner::Variant> OptimizeForTargets(const runner::Words& original,
                                                const Arguments& arguments,
                                                const formats::Workload& workload,
                                                std::uint32_t subgroup_size);

// A first, then spirv-opt's, then B or else what `optimize` makes of A. It calls WarnOfUnused.
std::vector<runner::Variant> ReadVariants(
    const Arguments& arguments, const formats::Workload& workload,
    const std::function<std::vector<runner::Variant>(const runner::Words&)>& optimize);
std::vector<runner::Variant> ReadVariants(const Arguments& arguments,
                                          const formats::Workload& workload,
                                          const vulkan::DeviceInfo& device);

}  // namespace coopt::bench
