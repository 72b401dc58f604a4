// The table of features against vk.xml. COOPT_VULKAN_REGISTRY may name a newer one than the
// build's.
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "src/vulkan/feature_table.hpp"
#include "src/vulkan/reflect.hpp"
#include "tests/support/compile.hpp"

namespace coopt::vulkan {
namespace {

// Capabilities with these in their names are for other stages, or for resources and pipelines that
// the runner does not make.
constexpr std::string_view kOutOfScope[] = {"Abort",
                                            "Attachment",
                                            "ClipDistance",
                                            "CubeArray",
                                            "CullDistance",
                                            "Culling",
                                            "Demote",
                                            "DescriptorHeap",
                                            "DrawParameters",
                                            "Enqueue",
                                            "Footprint",
                                            "Fragment",
                                            "Geometry",
                                            "Graph",
                                            "ImageGatherExtendedModes",
                                            "ImageGatherLinear",
                                            "ImageMSArray",
                                            "Interpolation",
                                            "InvocationReorder",
                                            "Mesh",
                                            "Multisample",
                                            "MultiView",
                                            "PerView",
                                            "PushConstantBanks",
                                            "Ray",
                                            "SampleMask",
                                            "SampleRate",
                                            "ShaderLayer",
                                            "Stencil",
                                            "TensorArray",
                                            "TensorsARM",
                                            "Tessellation",
                                            "Texture",
                                            "Tile",
                                            "TransformFeedback",
                                            "Viewport"};

std::string Attribute(const std::string& line, const std::string& name) {
  const std::size_t at = line.find(" " + name + "=\"");
  if (at == std::string::npos) return "";
  const std::size_t start = at + name.size() + 3;
  return line.substr(start, line.find('"', start) - start);
}

// Of a capability's names, the one that reflection gives. Empty if SPIRV-Tools does not know it.
std::string Canonical(const std::string& capability) try {
  return ReflectCapabilities(test::Assemble("OpCapability " + capability)).at(0);
} catch (const io::Error&) {
  return "";
}

std::set<std::string> Listed(std::string_view list) {
  std::istringstream names{std::string(list)};
  std::set<std::string> listed;
  for (std::string name; names >> name;) listed.insert(Canonical(name));
  listed.erase("");
  return listed;
}

class Registry : public testing::Test {
 protected:
  void SetUp() override {
    const char* chosen = std::getenv("COOPT_VULKAN_REGISTRY");
    std::ifstream file(chosen != nullptr ? chosen : COOPT_VULKAN_REGISTRY);
    if (!file) GTEST_SKIP() << "vk.xml was not found";
    std::string capability;
    for (std::string line; std::getline(file, line);) {
      const auto has = [&](const char* tag) { return line.find(tag) != std::string::npos; };
      if (has("<extension ") && Attribute(line, "supported") != "disabled") {
        extensions_.insert(Attribute(line, "name"));
      }
      if (has("<spirvcapability ")) capability = Canonical(Attribute(line, "name"));
      if (has("</spirvcapability>")) capability.clear();
      if (has("<enable ") && !capability.empty()) enables_[capability].push_back(line);
    }
    ASSERT_GT(enables_.size(), 100);
  }

  // Whether one way to enable the capability has an attribute with each of these in it.
  bool Enables(const std::string& capability, const std::map<std::string, std::string>& parts) {
    return std::ranges::any_of(enables_[capability], [&](const std::string& line) {
      return std::ranges::all_of(parts, [&](const auto& part) {
        return Attribute(line, part.first).find(part.second) != std::string::npos;
      });
    });
  }

  std::set<std::string> extensions_;
  std::map<std::string, std::vector<std::string>> enables_;
};

TEST_F(Registry, AllowsEveryGrant) {
  for (const Feature& feature : KnownFeatures()) {
    const std::string home = feature.home.extension ? feature.home.extension : "VK_VERSION_1_";
    if (feature.home.is_recent && !extensions_.contains(home)) continue;
    for (const std::string& capability : Listed(feature.capabilities)) {
      if (feature.home.is_recent && !enables_.contains(capability)) continue;
      EXPECT_TRUE(Enables(capability, {{"feature", feature.name}, {"requires", home}}) ||
                  Enables(capability, {{"extension", home}}))
          << capability << " by " << feature.name << " of " << home;
    }
  }
  for (const PlainExtension& extension : KnownPlainExtensions()) {
    EXPECT_TRUE(extensions_.contains(extension.name)) << extension.name;
    for (const std::string& capability : Listed(extension.capabilities)) {
      EXPECT_TRUE(Enables(capability, {{"extension", extension.name}}) ||
                  Enables(capability, {{"requires", extension.name}}))
          << capability;
    }
  }
  for (const std::string& capability : Listed(kCoreCapabilities)) {
    EXPECT_TRUE(Enables(capability, {{"version", "VK_VERSION_1_"}})) << capability;
  }
  for (const std::string& capability : Listed(kPropertyCapabilities)) {
    EXPECT_TRUE(Enables(capability, {{"property", "VkPhysicalDeviceVulkan1"}})) << capability;
  }
}

TEST_F(Registry, HasNoCapabilityForKernelsThatTheTableLacks) {
  std::string granted = std::string(kCoreCapabilities) + std::string(kPropertyCapabilities);
  for (const Feature& feature : KnownFeatures()) granted += feature.capabilities;
  for (const PlainExtension& extension : KnownPlainExtensions()) granted += extension.capabilities;
  for (const auto& entry : enables_) {
    const std::string& capability = entry.first;
    const auto is_part = [&](auto part) { return capability.find(part) != std::string::npos; };
    EXPECT_TRUE(Lists(granted, capability) || std::ranges::any_of(kOutOfScope, is_part))
        << capability;
  }
}

// The build's registry may be too old to hold these.
TEST(Features, RecentMatrixCapabilitiesHaveTheirOwn) {
  const auto grants = [](const std::string& capability) {
    std::vector<std::string> all;
    for (const Feature& feature : KnownFeatures()) {
      if (!Lists(feature.capabilities, capability)) continue;
      all.push_back(std::string(feature.home.extension) + " " + feature.name);
    }
    return all;
  };
  using testing::ElementsAre;
  EXPECT_THAT(grants("CooperativeMatrixConversionsEXT"),
              ElementsAre("VK_EXT_cooperative_matrix_maintenance1 cooperativeMatrixConversions"));
  EXPECT_THAT(grants("CooperativeMatrixDecodeVectorNV"),
              ElementsAre("VK_NV_cooperative_matrix_decode_vector cooperativeMatrixDecodeVector"));
}

}  // namespace
}  // namespace coopt::vulkan
