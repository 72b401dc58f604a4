// Makes the pipelines of a launch's winners beside the program's own.
#pragma once

#include "src/driver/winners.hpp"
#include "src/layer/switching/switcher.hpp"

namespace coopt::layer {

struct PipelineCall {
  const VkuDeviceDispatchTable& driver;
  VkDevice device;
  VkPipelineCache cache;
  const VkComputePipelineCreateInfo& info;
  VkPipeline made;
};

// Leaves out, with a warning, what cannot be made.
LaunchChoices MakeChoices(const PipelineCall& call, const Request& request,
                          std::span<const LaunchVariant> variants, const Log& log);

}  // namespace coopt::layer
