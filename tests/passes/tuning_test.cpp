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
