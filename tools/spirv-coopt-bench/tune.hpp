// The parts of the command `tune` that touch files and the device.
#pragma once

#include "src/runner/tune.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// Throws if writing the results is bound to fail, or would replace an input.
void CheckTuningOutputs(const Arguments& arguments);

// The arguments' targets must be resolved.
runner::Tuning TuneOnDevice(const Arguments& arguments, const runner::Workload& workload,
                            vulkan::Device& device);

void WriteChoice(const Arguments& arguments, const runner::Candidate& choice);

}  // namespace coopt::bench
