// What the cases cannot say about the passes that only tuning runs.
#include <gmock/gmock.h>

#include "src/simulator/simulator.hpp"
#include "tests/passes/case.hpp"

namespace coopt::test {
namespace {

Result RunFlag(const Words& input, const std::string& flag, const std::string& target = "generic") {
  return Optimize(input, {.passes = {flag}, .target = *FindTarget(target), .check_passes = true});
}

TEST(Swizzle, IsABijectionInBandsForEveryGrid) {
  // This races on a GPU. The simulator runs one workgroup after another, and so lists their order.
  const Words input = CompileGlsl(R"(#version 450
    #include "common.glsl"
    layout(binding = 2) buffer Order { uint order[]; };
    void main() {
      if (gl_LocalInvocationIndex != 0) return;
      Tile tile = Tile(0.0);  // A module without matrices is left alone.
      order[1 + order[0]++] = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    })");
  for (const std::uint32_t band : {1, 2, 3, 8}) {
    const Result result = RunFlag(input, "--coopt-swizzle=" + std::to_string(band));
    ASSERT_TRUE(result.changed) << Describe(result);
    for (std::uint32_t width = 1; width <= 4; ++width) {
      for (std::uint32_t height = 1; height <= 10; ++height) {
        std::vector<std::uint32_t> expected = {width * height};
        for (std::uint32_t first = 0; first < height; first += band) {
          for (std::uint32_t x = 0; x < width; ++x) {
            for (std::uint32_t y = first; y < std::min(first + band, height); ++y)
              expected.push_back(y * width + x);
          }
        }
        const Inputs inputs = {.groups = {width, height, 1},
                               .buffers = std::vector(3, Bytes(4 * expected.size()))};
        const simulator::Outcome outcome =
            simulator::Simulate(result.words, {{}, 8}, LaunchOf(inputs), {});
        EXPECT_EQ(FromBytes<std::uint32_t>(outcome.buffers[2]), expected)
            << band << " " << width << "x" << height;
      }
    }
  }
}

TEST(Swizzle, PutsTheWholeRowsOfALinearIdInBands) {
  const Words input = CompileGlsl(R"(#version 450
    #include "common.glsl"
    layout(binding = 2) buffer Order { uint order[]; };
    void main() {
      if (gl_LocalInvocationIndex != 0) return;
      Tile tile = Tile(0.0);
      order[1 + order[0]++] = gl_WorkGroupID.x / three * 10 + gl_WorkGroupID.x % three;
    })");
  const Inputs inputs = {
      .groups = {11, 1, 1}, .push = {3, 0, 1, 5}, .buffers = std::vector(3, Bytes(4 * 12))};
  const Words swizzled = RunFlag(input, "--coopt-swizzle=2").words;
  EXPECT_THAT(FromBytes<std::uint32_t>(
                  simulator::Simulate(swizzled, {{}, 8}, LaunchOf(inputs), {}).buffers[2]),
              testing::ElementsAre(11, 0, 10, 1, 11, 2, 12, 20, 21, 22, 30, 31));
}

TEST(Pad, AtLeastHalvesTheBankConflictsOfAStagedProduct) {
  const Words input = CompileFile("bench/pressure/unpadded_gemm.comp");
  Inputs inputs = {.push = {128, 128, 64},
                   .buffers = {Bytes(1 << 14), Bytes(1 << 14), Bytes(1 << 16)}};
  using enum simulator::Banks;
  for (const auto& [target, banks] :
       {std::pair{"nvidia", kNvidia}, {"amd-rdna3", kRdna3}, {"amd-rdna4", kRdna4}}) {
    const auto conflicts = [&](const Words& words) {
      const simulator::Outcome outcome =
          simulator::Simulate(words, {{}, 32}, LaunchOf(inputs), {.banks = banks});
      EXPECT_THAT(outcome.faults, testing::IsEmpty());
      return outcome.counts.bank_conflicts;
    };
    EXPECT_LT(2 * conflicts(RunFlag(input, "--coopt-pad", target).words), conflicts(input))
        << target;
  }
}

TEST(AfterStockPasses, EachPassStillFindsItsWork) {
  // spirv-opt makes the one block of this loop its continue target.
  const Words input = CompileGlsl(R"(#version 450
    #include "../passes/cases/product.glsl"
    shared float stage[64];
    void main() {
      const uint x = gl_WorkGroupID.x % three, y = gl_WorkGroupID.x / three;
      Tile sum = Tile(0.0);
      for (uint s = lane; s < 64; s += 16) stage[s] = src[y * 64 + s];
      barrier();
      for (uint k = 0; k < three; ++k) {
        stage[lane] = src[k * 64 + x + lane];
        barrier();
        MULTIPLY(sum, stage, 0, 8);
        barrier();
      }
      OUTPUT(sum, gl_WorkGroupID.x);
    })");
  const Words stock = Optimize(input, {.passes = {"-O"}}).words;
  if (const std::string why = WhyNotExecutable(stock); !why.empty()) GTEST_SKIP() << why;
  Inputs inputs = StandardInputs();
  inputs.groups = {7, 1, 1};
  const std::vector<Bytes> expected = Execute(stock, inputs);
  ASSERT_NE(expected, inputs.buffers);
  for (const char* flag :
       {"--coopt-widen", "--coopt-pad=16", "--coopt-prefetch", "--coopt-swizzle=2"}) {
    const Result result = RunFlag(stock, flag);
    ASSERT_TRUE(result.changed) << flag << Describe(result);
    EXPECT_EQ(Execute(result.words, inputs), expected) << flag;
  }
}

TEST(Widen, MakesAQuarterOfTheLoadsAtMostAndLeavesOddSizesToTheOriginalLoop) {
  const Words input = CompileFile("bench/pressure/staged_gemm.comp");
  const Words widened = RunFlag(input, "--coopt-widen").words;
  std::vector<std::uint16_t> halves(1 << 14);
  for (std::size_t i = 0; i < halves.size(); ++i)
    halves[i] = static_cast<std::uint16_t>(0x3000 + i % 1021);
  const auto loads = [&](std::uint32_t n, std::uint32_t k, std::size_t missing) {
    const Bytes operand =
        ToBytes(std::vector(halves.begin(), halves.end() - std::ptrdiff_t(missing)));
    const Inputs inputs = {
        .groups = {2, 2, 1}, .push = {100, n, k}, .buffers = {operand, operand, Bytes(1 << 16)}};
    const simulator::Outcome before = simulator::Simulate(input, {{}, 32}, LaunchOf(inputs), {});
    const simulator::Outcome after = simulator::Simulate(widened, {{}, 32}, LaunchOf(inputs), {});
    EXPECT_THAT(after.faults, testing::IsEmpty());
    EXPECT_NE(after.buffers[2], inputs.buffers[2]);
    EXPECT_EQ(after.buffers, before.buffers);
    return static_cast<double>(after.counts.global.loads.accesses) /
           static_cast<double>(before.counts.global.loads.accesses);
  };
  EXPECT_LE(loads(72, 80, 0), 0.25);
  EXPECT_EQ(loads(72, 81, 0), 1);
  EXPECT_EQ(loads(76, 80, 0), 1);
  EXPECT_EQ(loads(72, 80, 2), 1);
}

TEST(FlagValues, AreCheckedBeforeAnyWork) {
  const Words input = CompileFile("tests/passes/cases/pad/chosen_for_the_banks.comp");
  for (const char* flag : {"--coopt-pad=", "--coopt-pad=0", "--coopt-pad=-16", "--coopt-pad=16B",
                           "--coopt-swizzle=65537", "--coopt-swizzle=99999999999999999999",
                           "--coopt-prefetch=1", "--coopt=1"}) {
    const Result result = RunFlag(input, flag);
    EXPECT_EQ(result.status, Status::kBadOptions) << flag;
    EXPECT_THAT(result.error, testing::HasSubstr("--coopt"));
  }
}

}  // namespace
}  // namespace coopt::test
