// The table of features, most of which the build reads from vk.xml.
#include <gmock/gmock.h>

#include <sstream>

#include "src/reflect/reflect.hpp"
#include "src/vulkan/feature_table.hpp"
#include "tests/support/compile.hpp"

namespace coopt::vulkan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> GrantsOf(const std::string& capability) {
  std::vector<std::string> all;
  if (Lists(CoreCapabilities(), capability)) all.emplace_back("always");
  for (const Feature& feature : KnownFeatures()) {
    if (!Lists(feature.capabilities, capability)) continue;
    const char* extension = feature.home.extension;
    all.push_back((extension != nullptr ? extension + std::string(" ") : "") + feature.name);
  }
  for (const PlainExtension& extension : KnownPlainExtensions()) {
    if (Lists(extension.capabilities, capability)) all.emplace_back(extension.name);
  }
  return all;
}

TEST(Features, EachCapabilityComesByTheWayThatVulkan13Has) {
  EXPECT_THAT(GrantsOf("Shader"), ElementsAre("always"));
  EXPECT_THAT(GrantsOf("StorageImageReadWithoutFormat"), ElementsAre("always"));
  EXPECT_THAT(GrantsOf("Float64"), ElementsAre("shaderFloat64"));
  EXPECT_THAT(GrantsOf("Float16"), ElementsAre("shaderFloat16"));
  EXPECT_THAT(GrantsOf("PhysicalStorageBufferAddresses"), ElementsAre("bufferDeviceAddress"));
  EXPECT_THAT(GrantsOf("ExpectAssumeKHR"),
              ElementsAre("VK_KHR_shader_expect_assume shaderExpectAssume"));
  EXPECT_THAT(GrantsOf("CooperativeMatrixKHR"),
              ElementsAre("VK_KHR_cooperative_matrix cooperativeMatrix"));
  EXPECT_THAT(GrantsOf("SubgroupBallotKHR"), ElementsAre("VK_EXT_shader_subgroup_ballot"));
  EXPECT_THAT(GrantsOf("RayQueryKHR"), IsEmpty());
}

// The build's registry may be too old to hold these.
TEST(Features, RecentMatrixCapabilitiesHaveTheirOwn) {
  EXPECT_EQ(GrantsOf("CooperativeMatrixConversionsEXT").at(0),
            "VK_EXT_cooperative_matrix_maintenance1 cooperativeMatrixConversions");
  EXPECT_EQ(GrantsOf("CooperativeMatrixDecodeVectorNV").at(0),
            "VK_NV_cooperative_matrix_decode_vector cooperativeMatrixDecodeVector");
}

// Of a capability's names, the one that reflection gives. One that SPIRV-Tools lacks keeps its own.
std::string Canonical(const std::string& capability) try {
  return reflect::ReflectCapabilities(test::Assemble("OpCapability " + capability)).at(0);
} catch (const io::Error&) {
  return capability;
}

TEST(Features, GrantEachCapabilityByTheNameThatReflectionGives) {
  for (const Feature& feature : KnownFeatures()) {
    std::istringstream names{std::string(feature.capabilities)};
    for (std::string name; names >> name;)
      EXPECT_THAT(GrantsOf(Canonical(name)), testing::Contains(testing::EndsWith(feature.name)));
  }
}

}  // namespace
}  // namespace coopt::vulkan
