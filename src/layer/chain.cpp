#include "src/layer/chain.hpp"

#include <stdexcept>
#include <string>

namespace coopt::layer {
namespace {

std::size_t SizeOfStageExtension(VkStructureType type) {
  switch (type) {
    case VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT:
      return sizeof(VkDebugUtilsObjectNameInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT:
      return sizeof(VkPipelineRobustnessCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT:
      return sizeof(VkPipelineShaderStageModuleIdentifierCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO:
      return sizeof(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo);
    case VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT:
      return sizeof(VkShaderModuleValidationCacheCreateInfoEXT);
#ifdef VK_EXT_descriptor_heap
    case VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT:
      return sizeof(VkShaderDescriptorSetAndBindingMappingInfoEXT);
#endif
    default:
      throw std::runtime_error("its stage has the unknown structure type " + std::to_string(type));
  }
}

}  // namespace

const void* ChainCopies::Replace(const void* chain, const VkShaderModuleCreateInfo* original,
                                 const VkShaderModuleCreateInfo& replacement) {
  VkBaseOutStructure head = {};
  VkBaseOutStructure* last = &head;
  for (auto* link = static_cast<const VkBaseInStructure*>(chain);
       link != static_cast<const void*>(original); link = link->pNext) {
    last = last->pNext = Copy(link, SizeOfStageExtension(link->sType));
  }
  last->pNext = Copy(&replacement, sizeof replacement);
  return head.pNext;
}

VkBaseOutStructure* ChainCopies::Copy(const void* link, std::size_t size) {
  const auto* bytes = static_cast<const std::byte*>(link);
  return reinterpret_cast<VkBaseOutStructure*>(links_.emplace_back(bytes, bytes + size).data());
}

}  // namespace coopt::layer
