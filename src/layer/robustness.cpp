#include "src/layer/robustness.hpp"

#include "src/layer/chain.hpp"

namespace coopt::layer {

Robustness::Robustness(const VkDeviceCreateInfo& device) {
  const auto* core = vku::FindStructInPNextChain<VkPhysicalDeviceFeatures2>(device.pNext);
  const auto* second =
      vku::FindStructInPNextChain<VkPhysicalDeviceRobustness2FeaturesEXT>(device.pNext);
  const auto* matrices =
      vku::FindStructInPNextChain<VkPhysicalDeviceCooperativeMatrixFeaturesKHR>(device.pNext);
  const auto* nv_matrices =
      vku::FindStructInPNextChain<VkPhysicalDeviceCooperativeMatrixFeaturesNV>(device.pNext);
  buffers_ = (device.pEnabledFeatures && device.pEnabledFeatures->robustBufferAccess) ||
             (core && core->features.robustBufferAccess);
  buffers2_ = second && second->robustBufferAccess2;
  matrices_ = (matrices && matrices->cooperativeMatrixRobustBufferAccess) ||
              (nv_matrices && nv_matrices->cooperativeMatrixRobustBufferAccess);
  null_descriptors_ = second && second->nullDescriptor;
}

bool Robustness::Applies(const void* stage_chain, const void* pipeline_chain) const {
  return null_descriptors_ || !Features(stage_chain, pipeline_chain).empty();
}

std::set<std::string> Robustness::Features(const void* stage_chain,
                                           const void* pipeline_chain) const {
  const auto wish_in = [](const void* chain) {
    return vku::FindStructInPNextChain<VkPipelineRobustnessCreateInfoEXT>(chain);
  };
  const auto* wish = wish_in(stage_chain) ? wish_in(stage_chain) : wish_in(pipeline_chain);
  constexpr auto kDefault = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT;
  const auto level = wish ? wish->storageBuffers : kDefault;
  if (level == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT) return {};

  std::set<std::string> features;
  if (level != kDefault || buffers_) features.insert("robustBufferAccess");
  if (level == kDefault
          ? buffers2_
          : level == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT) {
    features.insert("robustBufferAccess2");
  }
  if (matrices_) features.insert("cooperativeMatrixRobustBufferAccess");
  return features;
}

}  // namespace coopt::layer
