// Vulkan's pNext chains.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <list>
#include <vector>
#include <vulkan/utility/vk_struct_helper.hpp>

namespace coopt::layer {

// Owns the copies that it takes to change a chain, whose own links may be read-only or shared.
// vku::SafePnextCopy will not do: it silently drops the links that are newer than its release.
class ChainCopies {
 public:
  // A shader stage's chain with `replacement` in place of `original`. Throws if a link before it
  // is of unknown size.
  const void* Replace(const void* chain, const VkShaderModuleCreateInfo* original,
                      const VkShaderModuleCreateInfo& replacement);

 private:
  VkBaseOutStructure* Copy(const void* link, std::size_t size);

  std::list<std::vector<std::byte>> links_;
};

}  // namespace coopt::layer
