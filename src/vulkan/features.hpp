#pragma once

#include <volk.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "src/vulkan/feature_table.hpp"

namespace coopt::vulkan {

// The features and extensions that a compute module can need, as one device has them. All of them
// are enabled, so that one VkDevice serves every module.
class Features {
 public:
  // A validation layer rejects extensions that are newer than itself, so `validated` leaves them
  // off.
  // `robustness` names the robustness features to enable. Throws Unsupported if one is lacking.
  Features(VkPhysicalDevice device, bool validated, const std::set<std::string>& robustness = {});
  Features(Features&&) = default;  // A copy's chain would point into the original.
  Features& operator=(Features&&) = default;

  bool validated() const { return validated_; }
  // By the name of a feature ("shaderFloat16") or an extension.
  bool Has(const std::string& name) const { return present_.contains(name); }
  // What the device lacks for a SPIR-V capability, or empty.
  std::string Missing(const std::string& capability) const;

  const void* chain() const { return structs_.at(kCore).data(); }
  const std::vector<const char*>& extensions() const { return extensions_; }

 private:
  static constexpr VkStructureType kCore = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;

  void Grant(std::string_view capabilities);
  void ChainStructs(std::span<const Feature> wanted);
  void KeepOnly(std::span<const Feature> wanted);
  void AddProperties(VkPhysicalDevice device);

  bool validated_;
  std::set<std::string> present_;
  std::set<std::string> capabilities_;
  std::vector<const char*> extensions_;
  std::map<VkStructureType, std::vector<std::uint64_t>> structs_;
};

}  // namespace coopt::vulkan
