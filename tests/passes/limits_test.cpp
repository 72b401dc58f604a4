// The rewrite limit, and modules far beyond real use. Each of those runs with little memory.
#include <gmock/gmock.h>

#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <iostream>

#include "tests/passes/case.hpp"

namespace coopt::test {
namespace {

using ::testing::ExitedWithCode;

Words Main(const std::string& body, const std::string& globals = "") {
  return CompileGlsl("#version 450\n#include \"common.glsl\"\n" + globals +
                     "void main() { Tile t, sum = Tile(1.0); " + body + " OUTPUT(sum, 0); }");
}

std::string Numbered(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) {
    for (const char letter : text) {
      all += letter == '#'   ? std::to_string(i + 1)
             : letter == '@' ? std::to_string(i)
                             : std::string(1, letter);
    }
  }
  return all;
}

// Prints the error and the remarks' codes, and ends the process. Windows runs it with no caps.
[[noreturn]] void OptimizeUnderCaps(const Words& words, Options options = Unlimited()) {
#ifndef _WIN32
#ifndef __SANITIZE_ADDRESS__  // It reserves terabytes.
  const rlimit bytes{.rlim_cur = rlim_t{1} << 30, .rlim_max = RLIM_INFINITY};
  setrlimit(RLIMIT_DATA, &bytes);
#endif
  const rlimit seconds{.rlim_cur = 60, .rlim_max = 60};  // Against a hang, not a measure of speed.
  setrlimit(RLIMIT_CPU, &seconds);
#endif
  options.validate = false;
  options.check_passes = false;
  const Result result = Optimize(words, options);
  std::cerr << result.error;
  for (const Remark& remark : result.remarks)
    std::cerr << remark.pass << "." << remark.reason << " ";
  std::_Exit(result.ok() ? 0 : 1);
}

class Beyond : public testing::Test {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(Beyond, TheSizeAModuleIsRefused) {
  Words words = Main("");
  words.resize((std::size_t{16} << 20) / 4 + 1, 0x00010000);
  EXPECT_EXIT(OptimizeUnderCaps(words), ExitedWithCode(1), "size in bytes is 16777220, and may be");
}

TEST_F(Beyond, TheIdBoundAModuleIsRefused) {
  Words words = Main("");
  words[3] = 4'000'000;
  EXPECT_EXIT(OptimizeUnderCaps(words), ExitedWithCode(0), "");
  words[3] = ~0U;
  EXPECT_EXIT(OptimizeUnderCaps(words), ExitedWithCode(1), "id bound is 4294967295");
}

TEST_F(Beyond, TheNestingOfTypesAModuleIsRefused) {
  const Words words =
      Assemble("OpCapability Shader OpMemoryModel Logical GLSL450 %t0 = OpTypeInt 32 0 " +
               Numbered("%t# = OpTypeStruct %t@ ", 10000));
  EXPECT_EXIT(OptimizeUnderCaps(words), ExitedWithCode(1), "nesting of its types is 256");
}

TEST_F(Beyond, TheNestingOfControlFlowAModuleIsRefused) {
  EXPECT_EXIT(OptimizeUnderCaps(Main(Numbered("if (three > #) ", 1024) + "sum = sum + sum;")),
              ExitedWithCode(1), "nesting of its control flow is 1024");
}

TEST_F(Beyond, TheNestingOfLoopsAFunctionIsLeftAlone) {
  const Words words =
      Main(Numbered("for (uint i# = 0; i# < one; i#++) ", 65) + "LOAD(sum, src, 0);");
  EXPECT_EXIT(OptimizeUnderCaps(words), ExitedWithCode(0), "^pipeline.nesting-limit $");
}

TEST_F(Beyond, TheGrowthLimitLoopsStay) {
  const Words words = Main("Tile row[2]; row[0] = row[1] = sum;" +
                           Numbered("for (uint i# = 0; i# < 1000; i#++) ", 4) +
                           "sum = sum + row[(i1 + i2 + i3 + i4) % 2];");
  EXPECT_EXIT(OptimizeUnderCaps(words), ExitedWithCode(0), "unroll.growth-limit");
}

TEST_F(Beyond, TheGrowthLimitCallsStay) {
  const Words words =
      Main("f60(sum);", "void f0(inout Tile x) { x = x + x; }" +
                            Numbered("void f#(inout Tile x) { f@(x); f@(x); }", 60));
  EXPECT_EXIT(OptimizeUnderCaps(words), ExitedWithCode(0), "inline.growth-limit");
}

TEST_F(Beyond, TheWalkALoadStays) {
  const Words words = Main("stage[gl_LocalInvocationIndex] = 1.0;" +
                               Numbered("if (three > #) dst[#] = 1.0;", 2100) +
                               "LOAD(t, stage, 0); barrier(); LOAD(sum, stage, 0); sum = sum + t;",
                           "shared float stage[64];");
  const Result result = Optimize(words, Unlimited());
  EXPECT_THAT(Unmet({"loads==2", "number.analysis-limit"}, result), testing::IsEmpty());
}

// Each store has hundreds of rivals, and each rival a long way to the next barrier.
TEST_F(Beyond, TheWalkStoresStay) {
  const Words words = Main("Tile pair[2] = {sum, sum};" +
                               Numbered(R"(
      for (uint k = 0; k < 1000; ++k) {
        pair[k & 1] += sum;
        STORE(pair[k & 1], stage, gl_SubgroupID * 128 + (k & 1) * 64);
        if (k == five) barrier();
      })",
                                        3) +
                               "LOAD(sum, stage, gl_SubgroupID * 128);",
                           "shared float stage[256];");
  Options options = Unlimited();
  options.unroll_limit *= 8;
  EXPECT_EXIT(OptimizeUnderCaps(words, options), ExitedWithCode(0), "unrolled-for-promotion");
}

// The words that the optimizer makes of each word of the shader.
double Expansion(const Words& words, const std::vector<std::string>& expectations) {
  const Result result = Optimize(words, Unlimited());
  EXPECT_THAT(Unmet(expectations, result), testing::IsEmpty());
  return static_cast<double>(result.words.size()) / static_cast<double>(words.size());
}

Words Switches(int cases) {
  const std::string one =
      "switch (three + @) {" +
      Numbered("case #: dst[64 + gl_LocalInvocationIndex] += #.0; break;", cases) +
      "default: STORE(t * #.5, stage, 0); subgroupBarrier(); }";
  return Main("LOAD(t, src, 0); STORE(t, stage, 0); subgroupBarrier();" + Numbered(one, 4) +
                  "LOAD(sum, stage, 0);",
              "shared float stage[64];");
}

TEST(Growth, EachJoinGetsOnePhi) {
  EXPECT_LT(Expansion(Switches(30), {"loads==1", "OpPhi==4", "number.load-joined"}), 1.2);
  const Words small = Switches(4);
  if (const std::string why = WhyNotExecutable(small); !why.empty()) GTEST_SKIP() << why;
  EXPECT_TRUE(Execute(Optimize(small, Unlimited()).words, StandardInputs()) ==
              Execute(small, StandardInputs()));
}

TEST(Growth, FinalStoresAreNotCopiedToManyReturns) {
  const auto loop = [](int count) {
    return Main("for (uint k = 0; k < three; k++) { LOAD(t, src, k * 64);" +
                Numbered("STORE(t, dst, # * 64);", count) +
                Numbered("if (k + five == # + 6) return;", count) + "}");
  };
  EXPECT_LT(Expansion(loop(3), {"carry.tile-carried"}), 2.0);
  EXPECT_LT(Expansion(loop(30), {"carry.growth-limit", "stores==31"}), 1.2);
}

TEST(RewriteLimit, EachStepIsValidAndComputesTheSame) {
  const Words input = CompileFile("tests/passes/cases/carry/stored_before.comp");
  if (const std::string why = WhyNotExecutable(input); !why.empty()) GTEST_SKIP() << why;
  const std::vector<Bytes> expected = Execute(input, StandardInputs());
  const Words whole = Optimize(input, Unlimited()).words;

  Options options = Unlimited();
  options.rewrite_limit = 0;
  EXPECT_FALSE(Optimize(input, options).changed);
  for (Words last = input; last != whole;) {
    const std::uint32_t limit = ++*options.rewrite_limit;
    ASSERT_LT(limit, 50U);
    const Result result = Optimize(input, options);
    ASSERT_EQ(result.error, "");
    EXPECT_TRUE(result.words != last) << "rewrite " << limit << " changed nothing";
    EXPECT_EQ(result.remarks.back().reason, "rewrite-limit");
    EXPECT_THAT(result.remarks.back().message, testing::HasSubstr(std::to_string(limit) + ", "));
    EXPECT_TRUE(Execute(result.words, StandardInputs()) == expected) << "at rewrite " << limit;
    last = result.words;
  }
  EXPECT_GT(*options.rewrite_limit, 4U);
}

TEST(WithoutMatrices, EveryPassGivesTheInputBack) {
  const Words input = CompileGlsl(R"(#version 450
      #include "common.glsl"
      shared float unread[4];
      float twice(float x) { return x + x; }
      void main() {
        float sums[2];
        for (uint i = 0; i < 2; i++) sums[i] = twice(src[0]) / float(three) + src[0];
        unread[0] = dst[0] = sums[1];
      })");
  for (const PassInfo& pass : Passes()) {
    EXPECT_TRUE(Optimize(input, {.passes = {std::string(pass.flag)}, .fast_math = true}).words ==
                input)
        << pass.flag;
  }
}

}  // namespace
}  // namespace coopt::test
