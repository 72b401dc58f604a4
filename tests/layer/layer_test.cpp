#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "coopt/coopt.h"
#include "coopt/coopt.hpp"
#include "coopt/facts.hpp"
#include "src/io/file.hpp"
#include "tests/layer/layer_fixture.hpp"
#include "tests/support/device.hpp"
#include "tests/support/execute.hpp"

namespace coopt::test {
namespace {

using testing::HasSubstr;

VkShaderModuleCreateInfo Inline(const Words& words) {
  return {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size() * 4, words.data()};
}

VkShaderCreateInfoEXT ShaderObject(const Words& words) {
  return {.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
          .stage = VK_SHADER_STAGE_COMPUTE_BIT,
          .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
          .codeSize = words.size() * 4,
          .pCode = words.data(),
          .pName = "main"};
}

bool IsOptimized(const Words& words) { return Count(words).value().matrix_variables == 0; }

TEST_F(LayerTest, EachPipelineOfASharedModuleGetsItsOwnConstants) {
  MockDevice& device = Start();
  VkShaderModule module = device.CreateModule(strips_);
  const Constant two(2), three(3);
  const auto cache = reinterpret_cast<VkPipelineCache>(&folder_);
  const auto pipelines = device.CreatePipelines(
      {Pipeline(module, {}, &three.info), Pipeline(module, {}, &two.info), Pipeline(module)},
      cache);
  EXPECT_TRUE(IsOptimized(pipelines[0].words));
  EXPECT_EQ(Count(pipelines[0].words)->loop_matrix_loads, 1U);
  EXPECT_NE(pipelines[0].words, pipelines[1].words);
  EXPECT_EQ(pipelines[1].words, pipelines[2].words) << "the default is final too";
  EXPECT_EQ(pipelines[0].cache, cache);
  device.DestroyModule(module);
  EXPECT_EQ(device.live_objects, 0);
}

TEST_F(LayerTest, ConstantsThatShareAnIdKeepTheirDefaultsOrAllTakeItsValue) {
  Set("COOPT_CAPTURE", folder_ / "capture");
  const Words words = CompileFile("tests/layer/shared_spec_id.spvasm");
  MockDevice& device = Start();
  EXPECT_EQ(Count(Received(device, words))->matrix_loads, 2U);
  std::filesystem::path file = *std::filesystem::directory_iterator(folder_ / "capture");
  EXPECT_THAT(io::ReadFile(file.replace_extension(".json")), testing::Not(HasSubstr("\"0\"")));
  const Constant value(256);
  EXPECT_EQ(Count(Received(device, words, &value.info))->matrix_loads, 1U);
}

TEST_F(LayerTest, IgnoresEntriesForIdsThatTheModuleLacks) {
  const Constant three(3);
  const VkSpecializationMapEntry entries[] = {
      {7, 0, 0}, {8, 0, 3}, three.entry, {9, 0, 1}, {9, 1, 1}};
  const VkSpecializationInfo more = {std::size(entries), entries, 4, &three.value};
  MockDevice& device = Start();
  EXPECT_EQ(Received(device, strips_, &more), Received(device, strips_, &three.info));
  EXPECT_EQ(Logged("using the original shader"), 0) << Log();
}

TEST_F(LayerTest, WorksInAProgramThatHoldsAnotherSpirvTools) {
  if (!kIsPosix) GTEST_SKIP() << "it needs a POSIX system";
  io::WriteFile(folder_ / "in.spv", io::AsBytes(strips_));
  ASSERT_TRUE(Run("LD_LIBRARY_PATH=$(dirname '" COOPT_DECOY "') LD_PRELOAD=libSPIRV-Tools.so "
                  "'" COOPT_BUILD_DIR "/tests/bin/layer_host' <in.spv >out.spv"));
  EXPECT_TRUE(IsOptimized(io::ReadModule(folder_ / "out.spv")));
}

TEST_F(LayerTest, EveryWayInGivesTheSameBytesForTheSameFacts) {
  if (!kIsPosix) GTEST_SKIP() << "it needs a POSIX system";
  const std::string bin = COOPT_BUILD_DIR "/bin/";
  if (!std::filesystem::exists(bin + "spirv-coopt")) GTEST_SKIP() << "spirv-coopt is not built";
  // The result depends on the size of a subgroup, on robustness, and on a constant left open.
  const Words words = CompileGlsl(R"(#version 450
      #define SRC restrict
      #include "common.glsl"
      layout(constant_id = 0) const uint kStrips = 2;
      layout(constant_id = 1) const int16_t kOpen = int16_t(-64);
      void main() {
        [[unroll]] for (uint i = 0; i < kStrips; i++) {
          Tile a, b; LOAD(a, src, 64 + i * 64); LOAD(b, src, 64 + kOpen); OUTPUT(a + b, i);
        }
        barrier();
        Tile c, d = Tile(1); STORE(d, dst, three * 64 + 512); LOAD(c, dst, three * 64 + 512);
        STORE(c, src, 1024);
      })");
  io::WriteFile(folder_ / "in.spv", io::AsBytes(words));
  io::WriteFile(folder_ / "w.json", R"({"version": 1, "subgroup_size": 8, "spec": {"0": 3}})");
  Set("COOPT_TARGET", "nvidia");
  const std::string flags = " in.spv --workload w.json --target nvidia --assume-in-bounds";

  const Constant three(3);
  std::set<Words> by_size;
  Words expected;
  MockDevice& device = Start();
  for (const std::uint32_t size : {1, 8}) {
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, size};
    expected = Received(device, words, &three.info, &required);
    by_size.insert(expected);

    ASSERT_TRUE(Run("'" + bin + "spirv-coopt' -o out.spv" + flags +
                    (size == 8 ? "" : " --subgroup-size 1")));
    EXPECT_EQ(io::ReadModule(folder_ / "out.spv"), expected) << "the command line";

    const Options given = {
        .specializations = {{0, "3"}}, .target = {"nvidia"}, .assume_in_bounds = true};
    EXPECT_EQ(Optimize(words, OptionsForPipeline(words, {size}, given)).words, expected) << "C++";

    coopt_options* options = coopt_options_create();
    coopt_options_set_target(options, "nvidia");
    coopt_options_set_flag(options, COOPT_FLAG_ASSUME_IN_BOUNDS, 1);
    const coopt_specialization_entry entry = {0, 0, 4};
    const coopt_specialization_info constants = {1, &entry, 4, &three.value};
    coopt_result* result = nullptr;
    coopt_optimize_for_pipeline(words.data(), words.size(), &constants, size, options, &result);
    const std::uint32_t* from_c = coopt_result_words(result);
    EXPECT_EQ(Words(from_c, from_c + coopt_result_word_count(result)), expected) << "C";
    coopt_result_destroy(result);
    coopt_options_destroy(options);
  }
  EXPECT_EQ(by_size.size(), 2);

  // A layer that only captures shows what the runner gives the driver.
  if (!std::filesystem::exists(bin + "spirv-coopt-bench")) GTEST_SKIP() << "no runner is built";
  const std::string bench = "'" + bin + "spirv-coopt-bench'";
  if (!Run(bench + " devices 2>&1 | grep -q llvmpipe")) GTEST_SKIP() << "the runner needs lavapipe";
  ASSERT_TRUE(
      Run("COOPT_OPTIMIZE=0 COOPT_CAPTURE=seen VK_INSTANCE_LAYERS=VK_LAYER_COOPT_optimizer "
          "VK_ADD_LAYER_PATH='" COOPT_BUILD_DIR "/share/vulkan/explicit_layer.d' " +
          bench + " compare --device lavapipe --seconds 0 >report" + flags));
  std::set<Words> seen;
  for (const auto& file : std::filesystem::directory_iterator(folder_ / "seen")) {
    if (file.path().extension() == ".spv") seen.insert(io::ReadModule(file.path().string()));
  }
  EXPECT_TRUE(seen.contains(words) && seen.contains(expected)) << "the runner";
  EXPECT_EQ(seen.size(), 3U) << "one more shows that the launch does its work";
}

TEST_F(LayerTest, LeavesAloneWhatItCannotImprove) {
  MockDevice& device = Start();
  const Words plain = CompileGlsl("#version 450\nlayout(local_size_x = 1) in; void main() {}");
  const Words finished = Optimize(Shader("Tile t = Tile(kStrips); OUTPUT(t, 0);")).words;
  const Constant three(3);
  for (int i = 0; i < 4; ++i) {  // So that handles of destroyed modules come back.
    EXPECT_TRUE(IsOptimized(Received(device, strips_)));
    EXPECT_EQ(Received(device, plain), plain);
    EXPECT_EQ(Received(device, finished, &three.info), finished);
  }
  EXPECT_EQ(Logged("CPU time"), 2) << Log();
}

TEST_F(LayerTest, ReplacesAnInlineModuleAndKeepsTheChain) {
  VkPipelineRobustnessCreateInfoEXT after = {VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT};
  VkShaderModuleCreateInfo module = Inline(strips_);
  module.pNext = &after;
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo before = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, &module, 8};
  MockDevice& device = Start();
  const MockObject pipeline = device.CreatePipelines({Pipeline({}, &before)})[0];
  EXPECT_TRUE(IsOptimized(pipeline.words));
  EXPECT_THAT(pipeline.stage_chain, testing::ElementsAre(before.sType, module.sType, after.sType));
  EXPECT_EQ(before.pNext, &module);
  EXPECT_EQ(module.pCode, strips_.data());

  before.sType = VK_STRUCTURE_TYPE_MAX_ENUM;
  EXPECT_EQ(device.CreatePipelines({Pipeline({}, &before)})[0].words, strips_);
  EXPECT_THAT(Log(), HasSubstr("unknown structure type"));
}

TEST_F(LayerTest, PassesIdentifiersAndBinariesOn) {
  MockDevice& device = Start();
  const std::uint8_t name = 1;
  const VkPipelineShaderStageModuleIdentifierCreateInfoEXT identifier = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr, 1, &name};
  const VkShaderModuleCreateInfo module = Inline(strips_);
  const auto pipelines = device.CreatePipelines({Pipeline({}, &identifier), Pipeline({}, &module)});
  EXPECT_THAT(pipelines[0].stage_chain, testing::ElementsAre(identifier.sType));
  EXPECT_TRUE(pipelines[0].words.empty());
  EXPECT_TRUE(IsOptimized(pipelines[1].words));

  VkShaderCreateInfoEXT binary = ShaderObject(strips_);
  binary.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
  EXPECT_EQ(device.CreateShader(binary).words, strips_);
}

TEST_F(LayerTest, OptimizesShaderObjectsWhereTheDeviceHasThem) {
  MockDevice& device = Start();
  EXPECT_EQ(device.CreateShader(ShaderObject(strips_)).words, Received(device, strips_));
  EXPECT_EQ(Logged("optimized by"), 1);
  device.has_shader_objects = false;
  EXPECT_EQ(device.Function("vkCreateShadersEXT"), nullptr);
}

TEST_F(LayerTest, EachDeviceHasItsOwnRobustness) {
  const Words words = Shader(
      "Tile a, b; LOAD(a, src, 0); STORE(a + a, dst, three * 64); LOAD(b, dst, three * 64);"
      "STORE(b + a, src, 64);");
  const VkPhysicalDeviceFeatures2 buffers = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr, {.robustBufferAccess = VK_TRUE}};
  const VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, nullptr, VK_TRUE, VK_TRUE};
  MockDevice& plain = Start();
  MockDevice robust(*instance_, &buffers), robust_matrices(*instance_, &matrices);
  const auto loads = [&](MockDevice& device, VkPipelineRobustnessBufferBehaviorEXT wish = {}) {
    const VkPipelineRobustnessCreateInfoEXT stage = {
        VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT, nullptr, wish};
    return Count(Received(device, words, nullptr, &stage))->matrix_loads;
  };
  EXPECT_EQ(loads(plain), 1U);
  EXPECT_EQ(loads(robust), 2U);
  EXPECT_EQ(loads(robust_matrices), 2U);
  EXPECT_EQ(loads(plain, VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT), 2U);
  EXPECT_EQ(loads(robust, VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT), 1U);
}

TEST_F(LayerTest, TheTargetFollowsTheDeviceAndTheSubgroupSize) {
  Set("COOPT_TARGET", "auto");
  MockInstance nvidia(0x10DE), unknown;
  MockDevice first(nvidia), second(unknown);
  const Words words = CompileFile("examples/strips.comp");
  Received(second, words);
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo narrow = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, 1};
  EXPECT_NE(Received(first, words), Received(first, words, nullptr, &narrow));
  EXPECT_EQ(Logged("for nvidia"), 2);
  EXPECT_EQ(Logged("for generic"), 1);
}

TEST_F(LayerTest, AnOpenSubgroupSizeCountsAsTheSmallest) {
  Set("COOPT_TARGET", "auto");
  MockInstance instance(0x10DE);
  instance.smallest_subgroup = 1;
  instance.largest_subgroup = 32;
  MockDevice device(instance);
  const Words words = CompileFile("examples/strips.comp");
  const auto requiring = [&](std::uint32_t size) {
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, size};
    return Received(device, words, nullptr, &required);
  };
  EXPECT_EQ(Received(device, words), requiring(1));
  EXPECT_NE(Received(device, words), requiring(32));
}

TEST_F(LayerTest, ADriversRefusalBringsTheOriginalBack) {
  MockDevice& device = Start();
  device.refuses_module = IsOptimized;
  EXPECT_EQ(Received(device, strips_), strips_);
  device.refuses_module = nullptr;
  device.refuses_code = [](const Words& words) { return !words.empty() && IsOptimized(words); };
  const VkShaderModuleCreateInfo module = Inline(strips_);
  EXPECT_EQ(device.CreatePipelines({Pipeline({}), Pipeline({}, &module)})[1].words, strips_);
  EXPECT_EQ(device.CreateShader(ShaderObject(strips_)).words, strips_);
  EXPECT_EQ(Logged("using the original shader: the driver refused"), 3);
  EXPECT_EQ(device.live_objects, 0);
}

TEST_F(LayerTest, BadInputGoesOnAsItIs) {
  MockDevice& device = Start();
  const Words cut(strips_.begin(), strips_.end() - 9);
  EXPECT_EQ(Received(device, cut), cut);
  Constant outside(3);
  outside.entry.offset = 2;
  EXPECT_EQ(Received(device, strips_, &outside.info), strips_);
  Words invalid = strips_;
  invalid[6] = 11;  // Int64 in place of the Shader capability.
  EXPECT_EQ(Received(device, invalid), invalid);
  EXPECT_EQ(Logged("using the original shader"), 3) << Log();
}

TEST_F(LayerTest, AMistakenSettingStopsOptimizing) {
  Set("COOPT_TARGET", "voodoo\x1b");
  EXPECT_EQ(Received(Start(), strips_), strips_);
  EXPECT_THAT(Log(), testing::AllOf(HasSubstr("COOPT_TARGET is 'voodoo\\x1"), HasSubstr("nvidia")));
}

TEST_F(LayerTest, TakesSettingsFromVulkansFileButPrefersVariables) {
  io::WriteFile(folder_ / "vk_layer_settings.txt", "coopt_optimizer.optimize = false\r\n");
  Set("VK_LAYER_SETTINGS_PATH", folder_.path());
  EXPECT_EQ(Received(Start(), strips_), strips_);
  device_.reset();
  Set("COOPT_OPTIMIZE", "1");
  EXPECT_NE(Received(Start(), strips_), strips_);
}

TEST_F(LayerTest, PathsMayHoldSeparators) {
  if (!kIsPosix) GTEST_SKIP() << "it needs a POSIX system";
  Set("COOPT_CAPTURE", folder_ / "at 12:30");
  Set("COOPT_LOG_FILE", folder_ / "a,b:c");
  Received(Start(), strips_);
  EXPECT_TRUE(Run("test -d 'at 12:30' && test -s 'a,b:c'"));
}

TEST_F(LayerTest, PathsMayHoldAnyLetters) {
  Set("COOPT_CAPTURE", folder_ / "größe 行列");
  Set("COOPT_LOG_FILE", folder_ / "größe 行列.log");
  Received(Start(), strips_);
  EXPECT_FALSE(std::filesystem::is_empty(folder_ / "größe 行列"));
  EXPECT_NE(io::ReadFile(folder_ / "größe 行列.log"), "");
}

TEST_F(LayerTest, ThreadsOptimizeEachShaderOnce) {
  MockDevice& device = Start();
  std::vector<Words> received(16);
  std::vector<std::jthread> threads;
  threads.reserve(received.size());
  for (std::uint32_t i = 0; i < received.size(); ++i) {
    threads.emplace_back([&, i] {
      const Constant strips(2 + i % 4);
      received[i] = Received(device, strips_, &strips.info);
    });
  }
  threads.clear();
  for (std::size_t i = 4; i < received.size(); ++i) EXPECT_EQ(received[i], received[i % 4]);
  EXPECT_EQ(Logged("optimized by"), 4);
  EXPECT_EQ(Logged("from the cache"), 12);
  EXPECT_EQ(device.live_objects, 0);
}

TEST_F(LayerTest, TheCacheDropsWhatWasUsedLongestAgo) {
  Set("COOPT_MEMORY_MIB", "1");
  MockDevice& device = Start();
  const auto create = [&](std::size_t number) {
    const std::string name = std::string(400000, 'a') + std::to_string(number);  // Two fit.
    const VkShaderModuleCreateInfo module = Inline(strips_);
    VkComputePipelineCreateInfo info = Pipeline({}, &module);
    info.stage.pName = name.c_str();
    const int before = Logged("from the cache");
    device.CreatePipelines({info});
    return Logged("from the cache") - before;
  };
  const std::vector<int> hits = {create(0), create(1), create(0), create(2), create(0), create(1)};
  EXPECT_THAT(hits, testing::ElementsAre(0, 0, 1, 0, 1, 0));
}

TEST_F(LayerTest, CapturesTheOriginalWithItsConstants) {
  Set("COOPT_CAPTURE", folder_ / "new/capture");
  Set("COOPT_OPTIMIZE", "0");
  const Constant three(3);
  EXPECT_EQ(Received(Start(), strips_, &three.info), strips_);
  std::filesystem::path file = *std::filesystem::directory_iterator(folder_ / "new/capture");
  EXPECT_EQ(io::ReadFile(file.replace_extension(".spv")), io::AsBytes(strips_));
  EXPECT_THAT(io::ReadFile(file.replace_extension(".json")), HasSubstr("\"0\": 3"));

  io::WriteFile(file, "edited");
  device_.reset();
  Received(Start(), strips_, &three.info);
  EXPECT_EQ(io::ReadFile(file), "edited");
}

TEST_F(LayerTest, AFailedCaptureDoesNotStopOptimizing) {
  Set("COOPT_CAPTURE", folder_ / "log/inside-a-file");
  EXPECT_TRUE(IsOptimized(Received(Start(), strips_)));
  EXPECT_THAT(Log(), HasSubstr("not captured"));
}

// On a second device, since the tests' own lacks shader objects.
void CreateInlineAndAsShaderObject(const Words& words) {
  const vulkan::DeviceInfo& info = Lavapipe().info();
  const VkPhysicalDeviceShaderObjectFeaturesEXT objects = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
      const_cast<void*>(info.features->chain()), VK_TRUE};
  std::vector<const char*> extensions = info.features->extensions();
  extensions.push_back("VK_EXT_shader_object");
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo create = {
      VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,          &objects,         0, 1, &queue, 0, nullptr,
      static_cast<std::uint32_t>(extensions.size()), extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  ASSERT_EQ(vkCreateDevice(info.handle, &create, nullptr, &device), VK_SUCCESS);

  const VkDescriptorSetLayoutBinding bindings[] = {
      {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
      {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
  const VkDescriptorSetLayoutCreateInfo set_info = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 2, bindings};
  VkDescriptorSetLayout set = VK_NULL_HANDLE;
  ASSERT_EQ(vkCreateDescriptorSetLayout(device, &set_info, nullptr, &set), VK_SUCCESS);
  const VkPipelineLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                  nullptr, 0, 1, &set};

  const Constant four(4), five(5);
  const VkShaderModuleCreateInfo module = Inline(words);
  VkComputePipelineCreateInfo pipeline_info = Pipeline({}, &module, &four.info);
  ASSERT_EQ(vkCreatePipelineLayout(device, &layout_info, nullptr, &pipeline_info.layout),
            VK_SUCCESS);
  VkPipeline pipeline = VK_NULL_HANDLE;
  EXPECT_EQ(vkCreateComputePipelines(device, {}, 1, &pipeline_info, nullptr, &pipeline),
            VK_SUCCESS);

  VkShaderCreateInfoEXT shader_info = ShaderObject(words);
  shader_info.setLayoutCount = 1;
  shader_info.pSetLayouts = &set;
  shader_info.pSpecializationInfo = &five.info;
  VkShaderEXT shader = VK_NULL_HANDLE;
  EXPECT_EQ(vkCreateShadersEXT(device, 1, &shader_info, nullptr, &shader), VK_SUCCESS);

  vkDestroyShaderEXT(device, shader, nullptr);
  vkDestroyPipeline(device, pipeline, nullptr);
  vkDestroyPipelineLayout(device, pipeline_info.layout, nullptr);
  vkDestroyDescriptorSetLayout(device, set, nullptr);
  vkDestroyDevice(device, nullptr);
  RequireNoValidationMessages();
}

// Through the real loader, with the validation layer between ours and lavapipe.
TEST_F(LayerTest, RunsOnLavapipe) {
  Set("VK_ADD_LAYER_PATH", COOPT_BUILD_DIR "/share/vulkan/explicit_layer.d");
  Set("VK_INSTANCE_LAYERS", "VK_LAYER_COOPT_optimizer");
  if (const std::string why = WhyNotExecutable(strips_); !why.empty()) GTEST_SKIP() << why;
  std::vector<float> source(256), expected(384);
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<float>(i);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] = source[i % 64] + source[64 + i / 128 * 64 + i % 64];
  }
  const Inputs inputs = {.spec = {{0, 3}},
                         .buffers = {ToBytes(source), Bytes(4 * expected.size())}};
  EXPECT_EQ(FromBytes<float>(Execute(strips_, inputs)[1]), expected);
  CreateInlineAndAsShaderObject(strips_);
  EXPECT_EQ(Logged("optimized by"), 3) << Log();
}

}  // namespace
}  // namespace coopt::test
