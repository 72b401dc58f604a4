// Modules that no front end writes, as the fuzzers find them.
#include <gmock/gmock.h>

#include "tests/passes/case.hpp"

namespace coopt::test {
namespace {

using ::testing::HasSubstr;

Words Patched(const std::string& patch, DebugInfo debug_info = DebugInfo::kNone) {
  return Patch(CompileFile("tests/cases/basic_unrolled_reload.comp", {.debug_info = debug_info}),
               {patch});
}

std::string ErrorWithoutValidation(const std::string& patch) {
  const Result result = Optimize(Patched(patch), {.validate = false});
  EXPECT_EQ(result.status, Status::kInvalidInput) << patch;
  return result.error;
}

TEST(Unusual, DebugInformationAfterATerminatorIsValid) {
  const Result result = Optimize(
      Patched(R"((%\w+ = OpExtInst %void %\w+ DebugLine .*\n)( *OpLoopMerge .*\n.*\n) => $2$1)",
              DebugInfo::kNonSemantic),
      Unlimited());
  EXPECT_EQ(result.error, "");
  EXPECT_TRUE(result.changed);
}

TEST(Malformed, DebugInformationCannotCrashTheValidator) {
  const Words words =
      Patched(R"((%\w+ = .* DebugFunctionDefinition .*\n)((.*\n)*?.*OpBranch .*\n) => $2$1)",
              DebugInfo::kNonSemantic);
  EXPECT_THAT(Optimize(words).error, HasSubstr("outside any block"));
}

TEST(Malformed, ModulesAreRefusedWithoutTheValidator) {
  EXPECT_THAT(ErrorWithoutValidation("OpReturn\n => \n"), HasSubstr("no terminator"));
  EXPECT_THAT(ErrorWithoutValidation(R"((%\w+) = OpIAdd (%\w+) %\w+ => $1 = OpIAdd $2 $1)"),
              HasSubstr("not defined before it"));
  EXPECT_THAT(ErrorWithoutValidation(R"(OpBranch %\w+ => OpBranch %uint_0)"), HasSubstr("label"));
  EXPECT_THAT(ErrorWithoutValidation("OpFAdd (.*) => OpCooperativeMatrixMulAddKHR $1 %uint_0"),
              HasSubstr("needs a matrix"));
  EXPECT_THAT(ErrorWithoutValidation("OpLoopMerge .* => "), HasSubstr("not structured"));
}

TEST(Malformed, AJumpIntoAnEarlierLoopIsRefused) {
  const Words words = Assemble(R"(
      OpCapability Shader
      OpMemoryModel Logical Vulkan
      %void = OpTypeVoid  %procedure = OpTypeFunction %void
      %bool = OpTypeBool  %any = OpUndef %bool
      %uint = OpTypeInt 32 0  %three = OpConstant %uint 3
      %tile = OpTypeCooperativeMatrixKHR %uint %three %three %three %three
      %main = OpFunction %void None %procedure
      %entry = OpLabel  %threes = OpCompositeConstruct %tile %three  OpBranch %first
      %first = OpLabel  OpLoopMerge %between %latch None  OpBranch %test
      %test = OpLabel  OpBranchConditional %any %latch %between
      %latch = OpLabel  OpBranch %first
      %between = OpLabel  OpBranch %second
      %second = OpLabel  OpLoopMerge %end %never None  OpBranchConditional %any %jump %end
      %jump = OpLabel  OpBranch %test
      %never = OpLabel  OpBranch %second
      %end = OpLabel  OpReturn
      OpFunctionEnd)");
  EXPECT_THAT(Optimize(words, {.validate = false}).error, HasSubstr("not structured"));
}

}  // namespace
}  // namespace coopt::test
