#include "tests/support/execute.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <utility>

#include "src/vulkan/error.hpp"
#include "src/vulkan/support.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/device.hpp"

namespace coopt::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class ExecuteTest : public testing::Test {
 protected:
  void SetUp() override {
    const std::string why = WhyNotExecutable(CompileGlsl("#version 450\nvoid main() {}"));
    if (!why.empty()) GTEST_SKIP() << why;
  }
};

Words TileCopy(const std::string& declarations) {
  return CompileGlsl("#version 450\n#include \"common.glsl\"\n" + declarations + R"(
    void main() {
      coopmat<float, gl_ScopeSubgroup, N, N, gl_MatrixUseAccumulator> tile;
      coopMatLoad(tile, src, 0, N, ROWS);
      if (gl_SubgroupID == 0) coopMatStore(tile, dst, 0, N, COLUMNS);
    })");
}

TEST_F(ExecuteTest, SpecializesMatrixDimensions) {
  std::vector<float> source(256);
  std::iota(source.begin(), source.end(), 0.0F);
  const Words words = TileCopy("layout(constant_id = 3) const uint H = 4; const uint N = 2 * H;");
  const auto outputs =
      Execute(words, {.spec = {{3, 8}}, .buffers = {ToBytes(source), Bytes(1024)}});
  const auto transposed = FromBytes<float>(outputs[1]);
  for (int i = 0; i < 256; ++i) ASSERT_EQ(transposed[i], source[i % 16 * 16 + i / 16]) << i;
  EXPECT_THAT(WhyNotExecutable(words, {{3, 6}}), HasSubstr("12x12 f32 accumulator"));
}

TEST_F(ExecuteTest, PassesPushConstantsAddressesAndSharedBuffers) {
  const Words words = CompileGlsl(R"(#version 450
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Far { uint far[]; };
    layout(push_constant) uniform Push { uint add; Far pointer; };
    layout(binding = 0) buffer In { uint src[]; };
    layout(binding = 5) buffer Out { uint dst[]; };
    void main() { dst[2 + gl_WorkGroupID.x] = src[gl_WorkGroupID.x] + pointer.far[0] + add; })");
  const auto outputs = Execute(words, {.groups = {2, 1, 1},
                                       .push = {100},
                                       .buffers = {Pack("u32", {1, 2, 0, 0}), Pack("u32", {10})},
                                       .rebind = {{5, 0}},
                                       .addresses = {{8, 1}}});
  EXPECT_THAT(FromBytes<std::uint32_t>(outputs[0]), ElementsAre(1, 2, 111, 112));
}

TEST_F(ExecuteTest, FailsOnAValidationMessage) {
  // The driver accepts a block with a wrong stride; the layer does not.
  std::string text = Disassemble(CompileGlsl(R"(#version 450
    layout(binding = 0) buffer Out { uint dst[]; };
    void main() { dst[0] = 1; })"));
  text.replace(text.find("ArrayStride 4"), 13, "ArrayStride 5");
  EXPECT_THAT([&] { Execute(Assemble(text), {.buffers = {Bytes(64)}}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("validation layer")));
}

TEST_F(ExecuteTest, TheLimitOnSubgroupsIsOnlyForARequiredSize) {
  const reflect::ModuleInfo module = reflect::Reflect(
      CompileGlsl("#version 450\nlayout(local_size_x = 512) in; void main() {}"), {});
  const vulkan::DeviceInfo& device = Lavapipe().info();
  ASSERT_LT(device.max_subgroups * device.subgroup_size, 512U);
  EXPECT_NO_THROW(RequireSupport(device, module, 0, /*is_open=*/true));
  EXPECT_THROW(RequireSupport(device, module, device.subgroup_size, true), vulkan::Unsupported);
  EXPECT_THROW(RequireSupport(device, module), vulkan::Unsupported);
}

TEST_F(ExecuteTest, NamesAnUnboundBinding) {
  EXPECT_THAT([] { Execute(TileCopy("const uint N = 8;"), {.buffers = {Bytes(256)}}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("binding 1")));
}

TEST_F(ExecuteTest, ReportsALostDeviceAndTakesNoMoreWork) {
  vulkan::Device device(ValidatedInstance(), Lavapipe().info());
  const auto submit = [&] { device.Submit([](VkCommandBuffer) {}); };
  const PFN_vkQueueSubmit real =
      std::exchange(vkQueueSubmit, [](auto, auto, auto, auto) { return VK_ERROR_DEVICE_LOST; });
  EXPECT_THAT(submit, ThrowsMessage<vulkan::DeviceFailure>(HasSubstr("the device was lost")));
  vkQueueSubmit = real;
  EXPECT_THAT(submit, ThrowsMessage<vulkan::DeviceFailure>(HasSubstr("failed earlier")));
}

}  // namespace
}  // namespace coopt::test
