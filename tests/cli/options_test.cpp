#include "tests/cli/fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kSpecialized = R"(#version 450
#include "common.glsl"
layout(constant_id = 3) const uint rounds = 1;
layout(constant_id = 4) const uint other = 1;
void main() { dst[other] = rounds; })";

TEST_F(CliTest, HelpListsEveryPassAndTarget) {
  const std::string help = Succeed("--help").out;
  for (const PassInfo& pass : Passes()) EXPECT_THAT(help, HasSubstr(pass.flag));
  for (const Target& target : BuiltInTargets()) EXPECT_THAT(help, HasSubstr(target.name));
  EXPECT_THAT(help, HasSubstr("--remarks[=text|json]"));
  EXPECT_EQ(Succeed("--version").out, "spirv-coopt " + Version() + "\n");
}

TEST_F(CliTest, MistakesAreNamed) {
  EXPECT_THAT(Fail(""), HasSubstr("no input"));
  EXPECT_THAT(Fail("in.spv"), HasSubstr("no output"));
  EXPECT_THAT(Fail("in.spv -o"), HasSubstr("--output"));
  EXPECT_THAT(Fail("in.spv -o out.spv --sepc 0=1"), HasSubstr("--sepc"));
  EXPECT_THAT(Fail("in.spv -o out.spv --coopt-nothing"), HasSubstr("--coopt-nothing"));
  EXPECT_THAT(Fail("in.spv -o out.spv --target gpu"), HasSubstr("amd-rdna3"));
  EXPECT_THAT(Fail("in.spv -o out.spv --target-env vulkan9"), HasSubstr("vulkan9"));
  EXPECT_THAT(Fail("in.spv -o out.spv --spec 3"), HasSubstr("ID=VALUE"));
  EXPECT_THAT(Fail("in.spv -o out.spv --stats=xml"), HasSubstr("xml"));
  EXPECT_THAT(Fail("in.spv -o out.spv --stats json"), HasSubstr("--stats=json"));
  EXPECT_THAT(Fail("in.spv -o out.spv --unroll-limit -1"), HasSubstr("--unroll-limit"));
  EXPECT_THAT(Fail("in.spv -o out.spv -j 0"), HasSubstr("--jobs"));
  EXPECT_FALSE(Exists("out.spv"));
}

TEST_F(CliTest, PassesRunInTheOrderGiven) {
  Succeed("--compact-ids in.spv --coopt -o first.spv");
  Succeed("--coopt in.spv -o last.spv --compact-ids");
  EXPECT_EQ(Module("first.spv"), Optimize(input_, {.passes = {"--compact-ids", "--coopt"}}).words);
  EXPECT_EQ(Module("last.spv"), Optimize(input_, {.passes = {"--coopt", "--compact-ids"}}).words);
  EXPECT_NE(Module("first.spv"), Module("last.spv"));
}

TEST_F(CliTest, TakesEveryShapeOfStockFlag) {
  for (const std::string flag : {"-O", "-Os", "--strip-debug", "--scalar-replacement=50"}) {
    Succeed("in.spv -o out.spv " + flag);
    EXPECT_EQ(Module("out.spv"), Optimize(input_, {.passes = {flag}}).words) << flag;
  }
}

TEST_F(CliTest, SpecFixesOneConstantAndWarnsOfUnknownIds) {
  Put("in.spv", CompileGlsl(kSpecialized));
  const Outcome outcome = Succeed("--spec 3=77 --spec=99=1 in.spv -S -o -");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("OpConstant %uint 77"), HasSubstr("SpecId 4"),
                                 Not(HasSubstr("SpecId 3"))));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("warning: in.spv"), HasSubstr("99")));
  EXPECT_THAT(Fail("--spec 3=many in.spv -o out.spv"), HasSubstr("many"));
}

TEST_F(CliTest, TheRewriteLimitNamesTheLastRewrite) {
  Succeed("in.spv -o out.spv --rewrite-limit 0");
  EXPECT_EQ(Get("out.spv"), Get("in.spv"));
  EXPECT_THAT(Succeed("in.spv -o out.spv --rewrite-limit 2 --remarks").out,
              HasSubstr("with rewrite 2, variable-promoted [promote.rewrite-limit]"));
  EXPECT_THAT(Fail("in.spv -o out.spv --rewrite-limit -1"), HasSubstr("--rewrite-limit"));
}

TEST_F(CliTest, ValidatorFlagsReachTheValidator) {
  Put("in.spv", CompileGlsl(R"(#version 450
      #extension GL_EXT_scalar_block_layout : require
      layout(binding = 0, scalar) buffer Points { vec3 points[]; };
      void main() { points[0] = vec3(1.0); })"));
  EXPECT_THAT(Fail("in.spv -o out.spv --target-env vulkan1.3"), HasSubstr("stride"));
  Succeed("in.spv -o out.spv --target-env=vulkan1.3 --scalar-block-layout");
  Succeed("in.spv -o out.spv --target-env vulkan1.3 --skip-validation");
}

TEST_F(CliTest, ACrashInAStockPassIsAnError) {
  Put("in.spv", CompileFile("tests/cases/keep_null_matrix.comp"));
  const Outcome outcome = Run("in.spv -o out.spv -O");
  if (outcome.status == 0) GTEST_SKIP() << "this SPIRV-Tools folds null matrices without crashing";
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("in.spv"), HasSubstr("try without -O")));
  EXPECT_FALSE(Exists("out.spv"));
}

}  // namespace
}  // namespace coopt::test
