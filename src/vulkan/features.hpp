#pragma once

#include <volk.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace coopt::vulkan {

// The features and extensions that a compute module can need, as one device has them. All of them
// are enabled, so that one VkDevice serves every module.
class Features {
 public:
  explicit Features(VkPhysicalDevice device);
  Features(Features&&) = default;  // A copy's chain would point into the original.
  Features& operator=(Features&&) = default;

  // By the name of a feature ("shaderFloat16"), property, subgroup operation or extension.
  bool Has(const std::string& name) const { return present_.contains(name); }
  // What the device lacks for a SPIR-V capability, or empty.
  std::string Missing(const std::string& capability) const;

  const void* chain() const { return structs_.at(kCore).data(); }
  const std::vector<const char*>& extensions() const { return extensions_; }

 private:
  static constexpr VkStructureType kCore = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;

  void ChainStructs();
  void KeepListedFeatures();
  void AddProperties(VkPhysicalDevice device);

  std::set<std::string> present_;
  std::vector<const char*> extensions_;
  std::map<VkStructureType, std::vector<std::uint64_t>> structs_;
};

}  // namespace coopt::vulkan
