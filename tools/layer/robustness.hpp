#pragma once

#include <vulkan/vulkan_core.h>

namespace coopt::layer {

// Whether a program may count on what a matrix access outside its buffer does. By the
// specification that takes cooperativeMatrixRobustBufferAccess as well as robust buffers, but a
// driver may give it for either, so either counts.
class Robustness {
 public:
  explicit Robustness(const VkDeviceCreateInfo& device);

  // The chains of the stage and of its pipeline may override the device.
  bool Applies(const void* stage_chain, const void* pipeline_chain) const;

 private:
  bool buffers_ = false;
  bool null_descriptors_ = false;
};

}  // namespace coopt::layer
