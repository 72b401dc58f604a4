// "Equal" is said only of a launch that did the kernel's work.
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/runner/bench_fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kOperands = R"(
    #define Operand(use) coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>
    layout(binding = 2) buffer Halves { float16_t halves[]; };
    Tile Product(uint steps, uint stride) {
      Tile sum = Tile(0.0);
      for (uint k = 0; k < steps; ++k) {
        Operand(A) a; LOAD(a, halves, k * stride);
        Operand(B) b; LOAD(b, halves, 4096);
        sum = coopMatMulAdd(a, b, sum);
      }
      return sum;
    })";

// Each test runs on lavapipe, and again in the simulator.
class VerdictTest : public BenchTest, public testing::WithParamInterface<const char*> {
 protected:
  std::string Judge(int status, const std::string& arguments) const {
    return Run(status, GetParam() + arguments);
  }

  static auto SaysNothingWasCompared(const std::string& advice) {
    return AllOf(HasSubstr("Nothing was compared"), HasSubstr(advice),
                 Not(HasSubstr("bit for bit")));
  }
};

INSTANTIATE_TEST_SUITE_P(, VerdictTest,
                         testing::Values("compare --device lavapipe --seconds 0 ",
                                         "check --subgroup-size 8 "),
                         [](const auto& which) { return which.index == 0 ? "compare" : "check"; });

TEST_P(VerdictTest, TwoGemmsAreNotEqualForLackOfAK) {
  Shader("a.spv", "OUTPUT(Product(three, 64), 0);", kOperands);
  Shader("b.spv", "OUTPUT(Product(three, 128), 0);", kOperands);
  EXPECT_THAT(Judge(1, "a.spv b.spv"), SaysNothingWasCompared("are 0: three, zero, one, five"));
  EXPECT_THAT(Judge(1, "a.spv b.spv --push 0"), SaysNothingWasCompared("multiply-adds"));
  Judge(2, "a.spv b.spv --push three=3");
  EXPECT_THAT(Judge(0, "a.spv --push three=3"), HasSubstr("changed 128 elements, none to NaN"));
}

TEST_P(VerdictTest, NorIfTheirProductsAreScaledAway) {
  Shader("a.spv", "Tile t = Product(3, 64) * float(one) + Tile(1); OUTPUT(t, 0);", kOperands);
  Shader("b.spv", "Tile t = Product(3, 128) * float(one) + Tile(1); OUTPUT(t, 0);", kOperands);
  EXPECT_THAT(Judge(1, "a.spv b.spv --push 3"), SaysNothingWasCompared("--push"));
  Judge(2, "a.spv b.spv --push one=1");
  Judge(1, "a.spv b.spv --push one=1 --absolute-tolerance 1000");
}

TEST_P(VerdictTest, NorBehindABranchOrAHelper) {
  Shader("a.spv",
         "Tile t = Product(3, 64) * float(one) + Tile(1);"
         "for (int e = 0; e < t.length(); ++e) { if (t[e] < 0) t[e] = 0; }"
         "if (Row() < 100) OUTPUT(t, 0);",
         std::string(kOperands) + "uint Row() { return gl_WorkGroupID.x; }");
  EXPECT_THAT(Judge(1, "a.spv --push one=0"), SaysNothingWasCompared("no finite output depends"));
  Judge(0, "a.spv --push one=1");
}

TEST_P(VerdictTest, OnePeeledStepIsNoMainLoop) {
  Shader("a.spv", "Tile t = Product(three + 1, 64); OUTPUT(t, 0);", kOperands);
  EXPECT_THAT(Judge(1, "a.spv"), SaysNothingWasCompared("none was given"));
  Judge(0, "a.spv --push 0");
}

TEST_P(VerdictTest, ProductsThatEndALoopMustRunToo) {
  Shader("a.spv",
         "Tile t = Product(three, 64); for (uint k = 0; k < 9 && k * t[0] < 1; ++k) dst[i] = k;",
         kOperands);
  EXPECT_THAT(Judge(1, "a.spv --push 0"), SaysNothingWasCompared("multiply-adds never ran"));
  Judge(0, "a.spv --push three=3");
}

TEST_P(VerdictTest, InfinitiesAloneAreNoResult) {
  Shader("a.spv", "dst[i] = float(i + 1) / float(one);");
  EXPECT_THAT(Judge(1, "a.spv"), SaysNothingWasCompared("infinite"));
}

TEST_P(VerdictTest, NansAloneAreNoResult) {
  Shader("a.spv", "dst[i] = i < three ? 1 : uintBitsToFloat(0x7FC00000);");
  EXPECT_THAT(Judge(1, "a.spv"), SaysNothingWasCompared("true type"));
  EXPECT_THAT(Judge(0, "a.spv --push three=3"),
              HasSubstr("changed 16 elements, 13 of them to NaN"));
}

TEST_P(VerdictTest, ANumberWithACommaIsAnError) {
  Shader("a.spv", "dst[i] = 1;");
  for (const char* flag : {"--seed 3,2", "--default-subgroup-size 3,2", "--absolute-tolerance 0,5"})
    EXPECT_THAT(Judge(1, std::string("a.spv ") + flag), HasSubstr(",")) << flag;
  EXPECT_THAT(Run(1, "init a.spv --subgroup-size 3,2"), HasSubstr("--subgroup-size"));
}

TEST_F(BenchTest, ExcusedOutputsAreCountedAndAloneAreNoResult) {
  Shader("a.spv", "dst[i] = i < three ? 1 : stage[i];", "shared float stage[16];");
  EXPECT_THAT(Run(1, "check a.spv --only-added"), HasSubstr("is NaN, infinite or undefined"));
  EXPECT_THAT(Run(3, "check a.spv --push three=3"), HasSubstr("13 to undefined values"));
}

TEST_F(BenchTest, TuningTimesNoEmptyLoop) {
  Shader("a.spv", "OUTPUT(Product(three, 64), 0);", kOperands);
  EXPECT_THAT(Run(1, "tune a.spv -o best.spv --device lavapipe"), HasSubstr("are 0: three"));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "best.spv"));
}

TEST_F(BenchTest, TuningTriesBandsOnlyWhereTheWorkloadRulesOutABase) {
  Shader("a.spv",
         "Tile t; LOAD(t, src, gl_WorkGroupID.y * 64); OUTPUT(t, gl_WorkGroupID.x + 4 * "
         "gl_WorkGroupID.y);");
  for (const bool rules_it_out : {false, true}) {
    io::WriteFile(folder_ / "w.json", std::string(R"({"version": 1, "groups": [4, 4])") +
                                          (rules_it_out ? R"(, "dispatch_base": false})" : "}"));
    const std::string report =
        Run(0, "tune a.spv -o best.spv --workload w.json --device lavapipe --seconds 0.02 --json");
    EXPECT_EQ(report.find("--coopt-swizzle") != std::string::npos, rules_it_out);
  }
}

TEST_F(BenchTest, TheWalkThroughForAKernelWorks) {
  std::istringstream lines(io::ReadFile(SourcePath("docs/start-kernel.md")));
  int commands = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("$ spirv-coopt-bench ")) continue;
    ++commands;
    line.erase(0, 2);
    const auto is = [&](const char* command) { return line.find(command) != std::string::npos; };
    if (!is(" check ")) line += " --device lavapipe";
    if (is(" compare ") || is(" tune ")) line += " --seconds 0.02";
    Run(0, line.substr(line.find(' ')) + (is(" tune ") ? " --budget 0.1" : ""));
  }
  EXPECT_EQ(commands, 4);
}

}  // namespace
}  // namespace coopt::test
