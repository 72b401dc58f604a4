// Compares, compiles or tunes one kernel of a recording.
#pragma once

#include <set>

#include "src/runner/measure/compare.hpp"
#include "src/runner/program/program_report.hpp"
#include "src/runner/tune/candidates.hpp"

namespace coopt::runner {

struct ReplayOptions {
  Task task = Task::kCompare;
  // Its subgroup size, and whether accesses are in bounds, come from the recording.
  CandidateOptions candidates;
  std::optional<Tolerance> tolerance;
  CompareOptions comparing;
  double budget = 120;               // For tuning, in seconds.
  std::set<std::string> left_out;    // Variants that took the device down before.
  std::string findings;              // Of an earlier search, to go on from.
  std::optional<ParsedSpace> space;  // With one, the kernel has one launch, and that is searched.
  Profile seeds;                     // Earlier winners of the kernel.
  // Gets what would stand if the search ended now.
  std::function<void(const KernelResult&)> checkpoint = [](const KernelResult&) {};
};

// As BuildCandidates for a pipeline, and validated. It adds what the recording knows to `options`.
std::vector<Candidate> BuildRecordedCandidates(const Words& original, const RecordedKernel& kernel,
                                               CandidateOptions& options,
                                               std::uint32_t subgroup_size, bool first_only);

GpuIdentity IdentityOf(const vulkan::DeviceInfo& device);

// `device` needs the kernel's robustness. Throws Error if the original itself cannot be run.
KernelResult Replay(vulkan::Device& device, const std::filesystem::path& folder,
                    const RecordedKernel& kernel, ReplayOptions options);

}  // namespace coopt::runner
