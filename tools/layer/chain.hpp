// Vulkan's pNext chains.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <list>
#include <vector>

namespace coopt::layer {

template <typename Struct>
const Struct* FindInChain(const void* chain, VkStructureType type) {
  for (auto* link = static_cast<const VkBaseInStructure*>(chain); link; link = link->pNext) {
    if (link->sType == type) return reinterpret_cast<const Struct*>(link);
  }
  return nullptr;
}

// Owns the copies that it takes to change a chain, whose own links may be read-only or shared.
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
