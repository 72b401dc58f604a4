// Tunes one kernel on a device, whether it is a module of the user's or part of a recording.
#pragma once

#include <set>

#include "src/runner/tune/tuning.hpp"

namespace coopt::runner {

struct TuningTask {
  SearchBase base;
  std::vector<WeightedWorkload> workloads;  // With a space, just one.
  CompareOptions comparing;                 // Its seconds are those of a measurement that decides.
  double budget = 120;
  std::set<std::string> left_out;  // Variants that took a worker down before.
  // Sees each comparison before the search does, and may end that by throwing.
  std::function<void(const Comparison&)> inspect = [](const Comparison&) {};
  std::string findings;  // Of an earlier search, to go on from.
  std::function<void(const Tuning&)> checkpoint = [](const Tuning&) {};
};

SubgroupSizes SubgroupSizesOf(const Words& module, const Workload& workload,
                              const vulkan::DeviceInfo& device);

// Why the space must not be used on the kernel, or nothing.
std::string WhyNotCovered(const formats::Space& space, const Words& module,
                          const std::string& entry_point);

// Throws Error if the original differs from itself, or its outputs prove nothing.
Tuning TuneOnDevice(vulkan::Device& device, TuningTask task);

// What a module's candidates share: `given`, with the launch's subgroup size and constants. The
// output is kept and used again, so the other constants are fixed only if `given` says so.
Recipe RecipeForLaunch(Recipe given, const Words& module, const Workload& workload,
                       const vulkan::DeviceInfo& device, bool fixes_constants);

}  // namespace coopt::runner
