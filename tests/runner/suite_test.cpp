#include "src/runner/suite/suite.hpp"

#include <gmock/gmock.h>

#include <iterator>
#include <set>
#include <sstream>

#include "coopt/coopt.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/device.hpp"
#include "tests/support/execute.hpp"

namespace coopt::runner {
namespace {

using testing::HasSubstr;

// A GPU as the catalog sees it, with lavapipe's subgroups.
vulkan::DeviceInfo PretendGpu(std::uint32_t m, std::uint32_t n, std::uint32_t k) {
  vulkan::DeviceInfo gpu = {.name = "a GPU", .subgroup_size = 8};
  gpu.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  for (const Scalar type : {Scalar::kF16, Scalar::kBF16, Scalar::kE4M3, Scalar::kE5M2}) {
    gpu.shapes.push_back({m, n, k, type, type});
  }
  gpu.shapes.push_back({m, n, 2 * k, Scalar::kI8, Scalar::kI8, Scalar::kI32, Scalar::kI32});
  return gpu;
}

FittedWorkload FitNamed(const std::string& name, const vulkan::DeviceInfo& device) {
  return SelectEntries({{name}}).at(0).fit({device, /*small=*/true});
}

// The loads of B tiles, which in attention are those of K and V.
int CountLoadsOfB(const Words& words) {
  std::set<std::string> use_b, types;
  int loads = 0;
  std::istringstream lines(io::Disassemble(words, io::Ids::kNumeric));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    const std::vector<std::string> word(std::istream_iterator<std::string>(fields), {});
    if (word.size() < 4) continue;
    if (word[2] == "OpConstant" && word.back() == "1") use_b.insert(word[0]);
    if (word[2] == "OpTypeCooperativeMatrixKHR" && use_b.contains(word.back()))
      types.insert(word[0]);
    if (word[2] == "OpCooperativeMatrixLoadKHR" && types.contains(word[3])) ++loads;
  }
  return loads;
}

TEST(Suite, AttentionInBothCubeClStylesGoesFrom24LoadsTo12) {
  for (const std::string style : {"cubecl", "cubecl_address"}) {
    for (const char* tile : {"8x8x8", "16x16x16"}) {
      SCOPED_TRACE(style + " " + tile);
      const Words words = LoadShader("attention_" + style + "_small_" + tile);
      const Result result = Optimize(words, {.target = *FindTarget("unlimited")});
      ASSERT_TRUE(result.ok()) << result.error;
      EXPECT_EQ(CountLoadsOfB(words), 24);
      EXPECT_EQ(CountLoadsOfB(result.words), 12);
      EXPECT_GT(result.statistics.before.matrix_variables, 24);
      EXPECT_EQ(result.statistics.after.matrix_variables, 0);
    }
  }
}

// bf16 and fp8 included, which lavapipe cannot run.
TEST(Suite, EveryWorkloadStaysValidAtAGpusSize) {
  const vulkan::DeviceInfo gpu = PretendGpu(16, 16, 16);
  for (const SuiteEntry& entry : AllEntries()) {
    SCOPED_TRACE(entry.name);
    const FittedWorkload fitted = entry.fit({gpu, /*small=*/false});
    const Words words = LoadShader(fitted.module);
    const reflect::SpecValues spec = formats::ResolveSettings(fitted.workload, words).spec;
    EXPECT_LE(reflect::Reflect(words, spec).shared_bytes, 48 << 10);
    EXPECT_GE(fitted.workload.groups[0] * fitted.workload.groups[1], 1024);
    EXPECT_NO_THROW(OptimizeWithCoopt(words, {.target = *FindTarget("unlimited")}, spec));
  }
}

TEST(Suite, SelectsByNamePatternAndAlgorithm) {
  EXPECT_EQ(SelectEntries({{"gemm_staged_*"}}).size(), 6);
  EXPECT_EQ(SelectEntries({.algorithms = {"transpose"}}).at(0).name, "gemm_staged_transpose");
  EXPECT_THAT([] { SelectEntries({.algorithms = {"DIRECT"}}); },
              testing::ThrowsMessage<Error>(HasSubstr("choose from direct, striped")));
}

struct Case {
  const char* workload;
  std::array<std::uint32_t, 3> gpu_tile;  // Zeros: fitted to lavapipe itself.
};

class SuiteKernel : public testing::TestWithParam<Case> {};

// With every legal rewrite made, and against the host. The short suite compares with the originals.
TEST_P(SuiteKernel, AgreesWithTheHostWhenOptimized) {
  const std::string why = test::WhyNotExecutable(LoadShader("gemm_f16"));
  if (!why.empty()) GTEST_SKIP() << why;
  vulkan::Device& device = test::Lavapipe();
  const auto [m, n, k] = GetParam().gpu_tile;
  const vulkan::DeviceInfo gpu = PretendGpu(m, n, k);
  const FittedWorkload fitted = FitNamed(GetParam().workload, m == 0 ? device.info() : gpu);
  const Words original = LoadShader(fitted.module);
  const Variant optimized =
      OptimizeWithCoopt(original, {.target = *FindTarget("unlimited")},
                        formats::ResolveSettings(fitted.workload, original).spec);

  const Reference checked = [&](const std::vector<Bytes>& inputs, std::vector<Bytes> outputs) {
    EXPECT_EQ(fitted.reference(inputs, outputs), "");
    outputs.back()[4 * 40 + 3] ^= 0x40;
    return fitted.reference(inputs, outputs);
  };
  // The reference must also notice one wrong element.
  const Comparison comparison = Compare(device, {optimized}, fitted.workload, {{0}, checked});
  EXPECT_EQ(comparison.outcome, Outcome::kWrong);
  EXPECT_THAT(comparison.reference_error, HasSubstr("but the host computes"));
  test::RequireNoValidationMessages();
}

INSTANTIATE_TEST_SUITE_P(
    Suite, SuiteKernel,
    testing::Values(Case{"attention_cubecl_small"}, Case{"attention_cubecl_address_small"},
                    Case{"attention_glsl_small"}, Case{"gemm_int8"}, Case{"gemm_early_exit"},
                    Case{"gemm_staged_direct"}, Case{"gemm_staged_striped"},
                    Case{"gemm_staged_vectorize"}, Case{"gemm_staged_transpose"},
                    Case{"gemm_staged_warp_transpose"},
                    Case{"gemm_staged_warp_transpose_timesliced"},
                    Case{"gemm_staged_warp_transpose", {8, 8, 16}}),
    [](const testing::TestParamInfo<Case>& test) {
      return test.param.workload + std::string(test.param.gpu_tile[0] != 0 ? "_as_on_a_gpu" : "");
    });

}  // namespace
}  // namespace coopt::runner
