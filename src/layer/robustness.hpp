#pragma once

#include <vulkan/vulkan_core.h>

#include <set>
#include <string>

namespace coopt::layer {

// Whether a program may count on what a matrix access outside its buffer does. By the
// specification that takes cooperativeMatrixRobustBufferAccess as well as robust buffers, but a
// driver may give it for either, so either counts.
class Robustness {
 public:
  explicit Robustness(const VkDeviceCreateInfo& device);

  // The chains of the stage and of its pipeline may override the device.
  bool Applies(const void* stage_chain, const void* pipeline_chain) const;
  // The device features that give a kernel the same, as a workload names them.
  std::set<std::string> Features(const void* stage_chain, const void* pipeline_chain) const;

 private:
  bool buffers_ = false;
  bool buffers2_ = false;
  bool matrices_ = false;
  bool null_descriptors_ = false;
};

}  // namespace coopt::layer
