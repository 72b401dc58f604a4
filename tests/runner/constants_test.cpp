// `tune` with constants. In each kernel the faster value is a trap, or else is right.
#include <nlohmann/json.hpp>

#include "tests/runner/bench_fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ConstantsTest : public BenchTest {
 protected:
  using json = nlohmann::json;

  // With FAST at 0, it first wastes time.
  void Kernel(const std::string& body, const std::string& buffers = "",
              const std::string& globals = "") const {
    io::WriteFile(folder_ / "a.spv", io::AsBytes(CompileGlsl(R"(#version 450
    layout(local_size_x = 8) in;
    layout(constant_id = 0) const uint FAST = 0;
    layout(binding = 0) readonly buffer S { float src[]; };
    layout(binding = 1) buffer D { float dst[]; };
    layout(binding = 2) readonly buffer N { uint n[]; };
    layout(push_constant) uniform P { uint trips; };
    )" + globals + R"(
    void main() {
      uint i = gl_GlobalInvocationID.x, waste = i;
      for (uint k = 0; k < (FAST == 0 ? trips : 1); ++k) waste = waste * waste + k;
      if (waste == 0x12345678) return;
    )" + body + "}")));
    io::WriteFile(
        folder_ / "a.json",
        R"({"version": 1, "groups": [8], "push": [2000], "robustness": ["robustBufferAccess"], "buffers": [)" +
            (buffers.empty() ? R"({"binding": 0, "count": 64}, {"binding": 1, "count": 64})"
                             : buffers) +
            "]}");
  }

  std::string Tune(int status, const std::string& flags) const {
    return Run(status,
               "tune a.spv --workload a.json -o best.spv --device lavapipe --seconds 0.2 " + flags);
  }

  std::string StandingOfFast(const std::string& flags = "") const {
    Tune(0, "--vary FAST=0,1 --json " + flags);
    const json report = json::parse(Get(".out"));
    const std::string standing = report["candidates"].at(1)["standing"];
    EXPECT_EQ(Get("best.spv") == Get("a.spv"), report["best"]["values"]["FAST"] == 0);
    return report["best"]["values"]["FAST"] == 1 ? "winner" : standing;
  }
};

TEST_F(ConstantsTest, TheWinnerComesWithItsGridAndItsFlags) {
  Kernel("for (uint j = 0; j <= FAST; ++j) dst[i * (FAST + 1) + j] = src[i * (FAST + 1) + j] * 2;");
  io::WriteFile(
      folder_ / "s.json",
      R"-({"version": 1, "vary": {"FAST": [1, 2, 3]}, "groups": ["groups_x / (FAST + 1)", "1", "1"]})-");
  EXPECT_THAT(Tune(0, "--space s.json --require 'FAST < 3' --validate --flags best.flags"),
              AllOf(HasSubstr("FAST = 1;  // constant_id 0"),
                    HasSubstr("vkCmdDispatch(commands, 4, 1, 1);"),
                    testing::ContainsRegex("FAST=2 +wrong-outputs"),
                    testing::Not(HasSubstr("FAST=3")), HasSubstr("####")));
  EXPECT_THAT(Get("best.flags"), HasSubstr("--spec 0=1"));
  EXPECT_THAT(Tune(1, "--vary SLOW=1"),
              HasSubstr("--vary: the kernel has no integer constant 'SLOW'"));
  EXPECT_THAT(Tune(1, "--vary FAST=1 --require 'FAST <'"), HasSubstr("--require: in 'FAST <'"));
  EXPECT_THAT(Tune(1, "--vary FAST=1 --estimate"), HasSubstr("need a device"));
}

TEST_F(ConstantsTest, TameInputsDoNotHideAWrongConstant) {
  Kernel("dst[i] = FAST == 0 ? src[i] + 1 : 1;",
         R"({"binding": 0, "count": 64, "constant": 0}, {"binding": 1, "count": 64})");
  EXPECT_EQ(StandingOfFast(), "wrong-outputs");
}

TEST_F(ConstantsTest, StaleOutputsDoNotHideASkippedStore) {
  Kernel("dst[i] = src[i]; if (FAST == 0 || i != 20) marks[i] = 7;",
         R"({"binding": 3, "count": 64, "constant": 7})",
         "layout(binding = 3) buffer M { uint marks[]; };");
  EXPECT_EQ(StandingOfFast(), "wrong-outputs");
}

TEST_F(ConstantsTest, ZerosPastTheEndHideNoStrayAccess) {
  const std::string padded =
      R"({"binding": 0, "count": 128, "constant": 0}, {"binding": 1, "count": 128, "constant": 0})";
  Kernel("dst[i] = src[i] + 1; if (FAST == 1) dst[64 + i] = 0;", padded);
  EXPECT_EQ(StandingOfFast(), "wrong-outputs");
  Kernel("dst[i] = src[i] + 1; if (FAST == 1) dst[i] += src[64 + i];", padded);
  EXPECT_EQ(StandingOfFast(), "wrong-outputs");
}

TEST_F(ConstantsTest, IntegersBesideFloatsAreScrambledToo) {
  Kernel("dst[i] = blocks[i].scale + (FAST == 0 ? blocks[i].offset : 0);",
         R"({"binding": 3, "bytes": 512, "constant": 0})",
         "struct B { float scale; uint offset; }; layout(binding = 3) readonly buffer Q { B "
         "blocks[]; };");
  EXPECT_EQ(StandingOfFast(), "wrong-outputs");
}

TEST_F(ConstantsTest, RobustnessDoesNotHideAStrayStore) {
  Kernel("dst[i] = src[i]; if (i == 63) dst[63 + FAST] = src[i];");
  EXPECT_EQ(StandingOfFast(), "adds-fault");
}

TEST_F(ConstantsTest, WhatCannotBeSimulatedDoesNotWin) {
  Kernel("dst[i] = src[i] + imageLoad(picture, ivec2(i, 0)).x;", "",
         "layout(binding = 3, r32f) uniform readonly image2D picture;");
  EXPECT_EQ(StandingOfFast(), "not-simulated");
}

TEST_F(ConstantsTest, WhatPassesALimitOfTheDeviceIsNotRun) {
  Kernel("stage[i % 8] = src[i]; dst[i] = stage[i % 8];", "",
         "shared float stage[8 + FAST * 200000];");
  EXPECT_THAT(Tune(0, "--vary FAST=1"),
              testing::ContainsRegex("Not run: FAST=1: .* bytes of shared memory"));
}

TEST_F(ConstantsTest, OtherRoundingNeedsATolerance) {
  Kernel("dst[i] = src[i] * (FAST == 0 ? 1.0 : 1.000001);");
  EXPECT_EQ(StandingOfFast(), "wrong-outputs");
  EXPECT_EQ(StandingOfFast("--relative-tolerance 1e-5"), "winner");
  Kernel("dst[i] = src[i];");
  EXPECT_THAT(Tune(0, "--vary FAST=1 --relative-tolerance 1e-5 --require 'has_tolerance || !FAST'"),
              HasSubstr("needs the tolerance"));
}

TEST_F(ConstantsTest, AKernelThatItsDataSteersNeedsItsAuthorsWord) {
  Kernel("if (i < n[0]) dst[i] = src[i];", R"({"binding": 2, "values": [50]})");
  EXPECT_THAT(Tune(1, "--vary FAST=1"), HasSubstr("--data-steers-control"));
  EXPECT_EQ(StandingOfFast("--data-steers-control"), "winner");
}

}  // namespace
}  // namespace coopt::test
