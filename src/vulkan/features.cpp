#include "src/vulkan/features.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>

#include "src/vulkan/error.hpp"
#include "src/vulkan/loader.hpp"

namespace coopt::vulkan {
namespace {

VkBaseOutStructure* Header(std::vector<std::uint64_t>& storage) {
  return reinterpret_cast<VkBaseOutStructure*>(storage.data());
}

}  // namespace

Features::Features(VkPhysicalDevice device, bool validated, const std::set<std::string>& robustness)
    : validated_(validated) {
  for (const auto& extension : Enumerate<VkExtensionProperties>(
           [&](auto... out) { vkEnumerateDeviceExtensionProperties(device, nullptr, out...); })) {
    present_.insert(extension.extensionName);
  }
  std::vector<Feature> wanted(KnownFeatures().begin(), KnownFeatures().end());
  for (const Feature& feature : RobustnessFeatures()) {
    if (robustness.contains(feature.name)) wanted.push_back(feature);
  }
  ChainStructs(wanted);
  vkGetPhysicalDeviceFeatures2(
      device, reinterpret_cast<VkPhysicalDeviceFeatures2*>(structs_.at(kCore).data()));
  KeepOnly(wanted);
  for (const std::string& name : robustness) {
    if (!Has(name)) throw Unsupported("the device lacks the feature " + name);
  }
  AddProperties(device);
  Grant(CoreCapabilities());
  for (const PlainExtension& extension : KnownPlainExtensions()) {
    if (!Has(extension.name)) continue;
    if (std::ranges::count(extensions_, std::string_view(extension.name)) == 0)
      extensions_.push_back(extension.name);
    Grant(extension.capabilities);
  }
}

void Features::Grant(std::string_view capabilities) {
  std::istringstream names{std::string(capabilities)};
  for (std::string name; names >> name;) capabilities_.insert(name);
}

void Features::ChainStructs(std::span<const Feature> wanted) {
  VkBaseOutStructure* last = nullptr;
  for (const Feature& feature : wanted) {
    const FeatureStruct& home = feature.home;
    if (structs_.contains(home.type) || (home.extension && !Has(home.extension))) continue;
    if (home.is_recent && validated_) continue;
    if (home.extension != nullptr) extensions_.push_back(home.extension);
    structs_[home.type].resize((home.size + 7) / 8);
    VkBaseOutStructure* header = Header(structs_[home.type]);
    header->sType = home.type;
    if (last != nullptr) last->pNext = header;
    last = header;
  }
}

void Features::KeepOnly(std::span<const Feature> wanted) {
  const auto reported = structs_;
  for (auto& [type, storage] : structs_) {
    std::fill(storage.begin() + sizeof(VkBaseOutStructure) / 8, storage.end(), 0);
  }
  for (const Feature& feature : wanted) {
    if (!reported.contains(feature.home.type)) continue;
    VkBool32 value = VK_FALSE;
    const auto* from = reinterpret_cast<const char*>(reported.at(feature.home.type).data());
    auto* to = reinterpret_cast<char*>(structs_.at(feature.home.type).data());
    std::memcpy(&value, from + feature.offset, sizeof value);
    std::memcpy(to + feature.offset, &value, sizeof value);
    if (value != VK_TRUE) continue;
    present_.insert(feature.name);
    Grant(feature.capabilities);
  }
}

void Features::AddProperties(VkPhysicalDevice device) {
  VkPhysicalDeviceVulkan12Properties v12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan11Properties v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
                                            &v12};
  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
  vkGetPhysicalDeviceProperties2(device, &properties);
  const auto add = [&](const std::string& name, std::uint32_t present) {
    if (present != 0) capabilities_.insert(name);
  };
  std::uint32_t bit = VK_SUBGROUP_FEATURE_BASIC_BIT;
  for (const std::string operation :
       {"", "Vote", "Arithmetic", "Ballot", "Shuffle", "ShuffleRelative", "Clustered", "Quad"}) {
    add("GroupNonUniform" + operation, v11.subgroupSupportedOperations & bit);
    bit <<= 1;
  }
#define FLOAT_CONTROL(Name) \
  add(#Name, v12.shader##Name##Float16 | v12.shader##Name##Float32 | v12.shader##Name##Float64)
  FLOAT_CONTROL(DenormPreserve);
  FLOAT_CONTROL(DenormFlushToZero);
  FLOAT_CONTROL(SignedZeroInfNanPreserve);
  FLOAT_CONTROL(RoundingModeRTE);
  FLOAT_CONTROL(RoundingModeRTZ);
}

std::string Features::Missing(const std::string& capability) const {
  if (capabilities_.contains(capability)) return "";
  if (Lists(kPropertyCapabilities, capability)) return "the capability " + capability;
  const std::string purpose = " (capability " + capability + ")";
  for (const Feature& feature : KnownFeatures()) {
    if (!Lists(feature.capabilities, capability)) continue;
    const FeatureStruct& home = feature.home;
    return std::string("the feature ") + feature.name +
           (home.extension ? std::string(" of ") + home.extension : "") + purpose +
           (home.is_recent && validated_ ? ", which stays off under the validation layer" : "");
  }
  for (const PlainExtension& extension : KnownPlainExtensions()) {
    if (Lists(extension.capabilities, capability)) return extension.name + purpose;
  }
  return "the capability " + capability + ", which this program cannot enable";
}

}  // namespace coopt::vulkan
