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
  EXPECT_THAT(Fail("in.spv -o out.spv --subgroup-size 3,2"), HasSubstr("--subgroup-size"));
  EXPECT_FALSE(Exists("out.spv"));
}

TEST_F(CliTest, BindingsMayAliasUnlessTheLastFlagSaysOtherwise) {
  Put("in.spv", CompileFile("tests/cases/keep_in_place.comp"));
  const auto loads = [&](const std::string& flags) {
    Succeed("in.spv -o out.spv " + flags);
    return Count(Module("out.spv"))->matrix_loads;
  };
  EXPECT_EQ(loads(""), 2U);
  EXPECT_EQ(loads("--assume-bindings-alias --assume-bindings-distinct"), 1U);
  EXPECT_EQ(loads("--assume-bindings-distinct --assume-bindings-alias"), 2U);
  EXPECT_THAT(Succeed("in.spv --remarks").out,
              AllOf(HasSubstr("restrict"), HasSubstr("--assume-bindings-distinct")));
}

TEST_F(CliTest, NoOutputReplacesAFileOfAnotherKind) {
  Put("w.json", R"({"version": 1, "groups": [2]})");
  Put("other.spv", input_);
  EXPECT_THAT(Fail("in.spv -o w.json"), HasSubstr("would replace w.json, which is a workload"));
  EXPECT_THAT(Fail("in.spv --stats --report other.spv"), HasSubstr("which is a module"));
  EXPECT_EQ(Module("other.spv"), input_);
  for (int time = 0; time < 2; ++time) Succeed("in.spv -o module --stats --report report");
}

TEST_F(CliTest, PassesRunInTheOrderGiven) {
  Succeed("--compact-ids in.spv --coopt -o first.spv");
  Succeed("--coopt in.spv -o last.spv --compact-ids");
  EXPECT_EQ(Module("first.spv"), Optimize(input_, {.passes = {"--compact-ids", "--coopt"}}).words);
  EXPECT_EQ(Module("last.spv"), Optimize(input_, {.passes = {"--coopt", "--compact-ids"}}).words);
  EXPECT_NE(Module("first.spv"), Module("last.spv"));
}

TEST_F(CliTest, DebuggingFlagsShowEachPassAndChangeNothing) {
  const Outcome outcome = Succeed(
      "in.spv -o out.spv --strip-debug --coopt --print-all --time-report --validate-after-all");
  EXPECT_EQ(Module("out.spv"), Optimize(input_, {.passes = {"--strip-debug", "--coopt"}}).words);
  EXPECT_EQ(outcome.out, "");
  for (const char* text : {"; IR before pass strip-debug\n", "; IR before pass coopt-promote\n",
                           "OpCooperativeMatrixLoadKHR", "PASS name    CPU time"}) {
    EXPECT_THAT(outcome.err, HasSubstr(text));
  }
  const std::string last = outcome.err.substr(outcome.err.rfind("; IR "));
  EXPECT_THAT(last, testing::StartsWith("; IR after last pass\n"));
  EXPECT_EQ(Count(io::Assemble(last, "")), Count(Module("out.spv")));
  EXPECT_THAT(Succeed("in.spv -o out.spv --time-report").err,
              AllOf(HasSubstr("coopt-number"), Not(HasSubstr("; IR"))));
  EXPECT_THAT(Fail("in.spv -o - --print-all --stats=json"), HasSubstr("--report"));
}

TEST_F(CliTest, TakesEveryShapeOfStockFlag) {
  for (const std::string flag : {"-O", "-Os", "--strip-debug", "--scalar-replacement=50"}) {
    Succeed("in.spv -o out.spv " + flag);
    EXPECT_EQ(Module("out.spv"), Optimize(input_, {.passes = {flag}}).words) << flag;
  }
}

TEST_F(CliTest, SpecTakesAConstantsName) {
  Put("in.spv", CompileFile("examples/strips.comp"));
  EXPECT_EQ(Succeed("--spec kStrips=2 in.spv -o -").out, Succeed("--spec 0=2 in.spv -o -").out);
  EXPECT_THAT(Fail("--spec strips=2 in.spv -o out.spv"), HasSubstr("kStrips"));
  EXPECT_THAT(Fail("--spec kStrips=2 --spec 0=3 in.spv -o out.spv"), HasSubstr("kStrips"));
}

TEST_F(CliTest, SpecFixesOneConstantAndWarnsOfUnknownIds) {
  Put("in.spv", CompileGlsl(kSpecialized));
  const Outcome outcome = Succeed("--spec 3=77 --spec=99=1 in.spv -S -o -");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("OpConstant %uint 77"), HasSubstr("SpecId 4"),
                                 Not(HasSubstr("SpecId 3"))));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("warning: in.spv"), HasSubstr("99")));
  EXPECT_THAT(Fail("--spec 3=many in.spv -o out.spv"), HasSubstr("many"));
}

TEST_F(CliTest, AWorkloadGivesEveryConstantAndFlagsOverrideIt) {
  Put("in.spv", CompileGlsl(kSpecialized));
  Put("w.json", R"({"version": 1, "spec": {"3": 77, "99": 1}})");
  const Outcome outcome = Succeed("--workload w.json in.spv -S -o -");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("OpConstant %uint 77"), Not(HasSubstr("SpecId"))));
  EXPECT_THAT(outcome.err, HasSubstr("99"));
  EXPECT_EQ(Succeed("--spec 3=77 --final-spec in.spv -S -o -").out, outcome.out);
  EXPECT_THAT(Succeed("--workload w.json --spec 3=78 in.spv -S -o -").out, HasSubstr("%uint 78"));

  EXPECT_THAT(Fail("--workload w.json in.spv -o ./w.json"), HasSubstr("is an input"));
  EXPECT_THAT(Fail("--subgroup-size 48 in.spv -o out.spv"), HasSubstr("power of two"));
  Put("w.json", "{\"version\": 1,\n\"spec\": {\"3\": -1}}");
  EXPECT_THAT(Fail("--workload w.json in.spv -o out.spv"), HasSubstr("w.json:2"));
}

TEST_F(CliTest, AStockFlagsValueMayFollowASpace) {
  Put("in.spv", CompileGlsl(kSpecialized));
  EXPECT_THAT(Succeed("--set-spec-const-default-value '3:55 4:66' in.spv -S -o -").out,
              AllOf(HasSubstr("OpSpecConstant %uint 55"), HasSubstr("OpSpecConstant %uint 66")));
  Succeed("--loop-unroll-partial 2 --loop-fission 8 in.spv -o out.spv");
  EXPECT_THAT(Fail("in.spv -o out.spv --loop-fusion"), HasSubstr("needs a value"));
}

TEST_F(CliTest, AConfigFileStandsForItsFlags) {
  Put("my flags",
      "\xEF\xBB\xBF# Ours first.\r\n--coopt  # --strip-debug\r\n\r\n--target unlimited\t"
      "--set-spec-const-default-value \"0:1 1:2\"");
  Succeed("--strip-nonsemantic '-Oconfig=my flags' --compact-ids in.spv -o out.spv");
  EXPECT_EQ(Module("out.spv"),
            Optimize(input_, {.passes = {"--strip-nonsemantic", "--coopt",
                                         "--set-spec-const-default-value=0:1 1:2", "--compact-ids"},
                              .target = {"unlimited"}})
                .words);
  for (const auto& [text, message] : {std::pair{"-Oconfig=bad", "may not hold"},
                                      {"# Nothing.", "no flags"},
                                      {"-O\n--spec '0=1\n'", "line 2: a quote"},
                                      {"strip-debug", "'strip-debug' is no flag"}}) {
    Put("bad", text);
    EXPECT_THAT(Fail("-Oconfig=bad in.spv -o out.spv"),
                AllOf(HasSubstr("bad: "), HasSubstr(message)));
  }
  EXPECT_THAT(Fail("-Oconfig=absent in.spv -o out.spv"), HasSubstr("cannot read absent"));
}

TEST_F(CliTest, ExtensionsCountInAnyCase) {
  Succeed("in.spv -o OUT.SPVASM");
  EXPECT_THAT(Get("OUT.SPVASM"), HasSubstr("OpCapability"));
  Succeed("OUT.SPVASM --output-dir folder");
  EXPECT_TRUE(Exists("folder/OUT.spv"));
  EXPECT_THAT(Fail("in.spv OUT.SPVASM -o BOTH.SPV"), HasSubstr("need an output folder"));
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
