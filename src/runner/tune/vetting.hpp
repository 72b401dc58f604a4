// What a candidate with other constants must pass, beside equal outputs. Those have hidden stores
// out of bounds.
#pragma once

#include "src/runner/tune/search.hpp"

namespace coopt::runner {

// Throws Error if it passes a limit of the device, or needs more of the launch than the original.
void RequireRunnable(const Variant& original, const Variant& variant, const Workload& given,
                     const vulkan::DeviceInfo& device);

// Simulates the first workgroup, the last, and the last along each axis. The workload must give a
// subgroup size.
std::optional<Objection> FindAddedFault(const Variant& original, const Variant& variant,
                                        const Workload& workload, const std::string& target,
                                        const Progress& progress);

}  // namespace coopt::runner
