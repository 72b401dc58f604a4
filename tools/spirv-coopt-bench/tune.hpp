// The parts of the command `tune` that touch files and the device.
#pragma once

#include "src/io/file_kind.hpp"
#include "src/runner/tune.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// Mesa's shims stand in for a GPU and drop all work. Vulkan has no way to ask for that.
bool HasNoopShim();

bool IsSameFile(const std::string& a, const std::string& b);
// Throws unless it names a file in a folder that exists.
void CheckOutputFile(const std::string& path);
// The same, and if it would replace a file of another kind.
void CheckOutputFile(const std::string& path, io::FileKind kind);

// Throws if writing the results is bound to fail, or would replace an input.
void CheckTuningOutputs(const Arguments& arguments);

// The arguments' targets must be resolved.
runner::Tuning TuneOnDevice(const Arguments& arguments, const runner::Workload& workload,
                            vulkan::Device& device);

void WriteChoice(const Arguments& arguments, const runner::Candidate& choice);

}  // namespace coopt::bench
