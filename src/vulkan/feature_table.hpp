// Which of Vulkan's features grant which SPIR-V capabilities. Most of it is read from vk.xml.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace coopt::vulkan {

struct FeatureStruct {
  VkStructureType type;
  std::size_t size;
  const char* extension;   // Null for core Vulkan 1.3.
  bool is_recent = false;  // Newer than the validation layer that tools/build gets.
};

// Capabilities are listed between spaces. Any one of a capability's grants suffices.
struct Feature {
  FeatureStruct home;
  std::size_t offset;
  const char* name;
  std::string_view capabilities;
};

// An extension with no features of its own.
struct PlainExtension {
  const char* name;
  std::string_view capabilities;
};

// These change the code under test, so they are enabled only by name.
std::span<const Feature> RobustnessFeatures();
std::span<const Feature> KnownFeatures();
std::span<const PlainExtension> KnownPlainExtensions();

// Those that every Vulkan 1.3 device has.
std::string_view CoreCapabilities();

// Capabilities that a property grants.
inline constexpr std::string_view kPropertyCapabilities =
    " GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot "
    "GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformClustered "
    "GroupNonUniformQuad DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve "
    "RoundingModeRTE RoundingModeRTZ ";

inline bool Lists(std::string_view list, const std::string& word) {
  return list.find(" " + word + " ") != std::string_view::npos;
}

}  // namespace coopt::vulkan
