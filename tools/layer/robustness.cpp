#include "tools/layer/robustness.hpp"

#include "tools/layer/chain.hpp"

namespace coopt::layer {

Robustness::Robustness(const VkDeviceCreateInfo& device) {
  const auto* core = FindInChain<VkPhysicalDeviceFeatures2>(
      device.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  const auto* second = FindInChain<VkPhysicalDeviceRobustness2FeaturesEXT>(
      device.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
  const auto* matrices = FindInChain<VkPhysicalDeviceCooperativeMatrixFeaturesKHR>(
      device.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR);
  const auto* nv_matrices = FindInChain<VkPhysicalDeviceCooperativeMatrixFeaturesNV>(
      device.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_NV);
  buffers_ = (device.pEnabledFeatures && device.pEnabledFeatures->robustBufferAccess) ||
             (core && core->features.robustBufferAccess) ||
             (second && second->robustBufferAccess2) ||
             (matrices && matrices->cooperativeMatrixRobustBufferAccess) ||
             (nv_matrices && nv_matrices->cooperativeMatrixRobustBufferAccess);
  null_descriptors_ = second && second->nullDescriptor;
}

bool Robustness::Applies(const void* stage_chain, const void* pipeline_chain) const {
  if (null_descriptors_) return true;
  for (const void* chain : {stage_chain, pipeline_chain}) {
    const auto* wish = FindInChain<VkPipelineRobustnessCreateInfoEXT>(
        chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
    if (wish == nullptr) continue;
    if (wish->storageBuffers == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT) break;
    return wish->storageBuffers != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
  }
  return buffers_;
}

}  // namespace coopt::layer
