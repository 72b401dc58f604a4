// The part of a workload that is fixed when a pipeline is created.
#pragma once

#include <cstdint>
#include <span>

#include "src/runner/workload.hpp"
#include "src/vulkan/launch.hpp"

namespace coopt::runner {

// Reads each constant's text by its type in `module`. Ids that it lacks are left out.
vulkan::PipelineSettings ResolveSettings(const Workload& workload,
                                         std::span<const std::uint32_t> module);

}  // namespace coopt::runner
