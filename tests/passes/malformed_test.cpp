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
  for (const char* patch : {R"((DebugFunctionDefinition %\w+) %\w+ => $1 %nowhere)",
                            R"((DebugDeclare %\w+) %\w+ => $1 %nowhere)"}) {
    EXPECT_THAT(Optimize(Patched(patch, DebugInfo::kNonSemantic)).error, HasSubstr("not defined"));
  }
}

TEST(Malformed, ModulesAreRefusedWithoutTheValidator) {
  EXPECT_THAT(ErrorWithoutValidation("OpReturn\n => \n"), HasSubstr("no terminator"));
  EXPECT_THAT(ErrorWithoutValidation(R"((%\w+) = OpIAdd (%\w+) %\w+ => $1 = OpIAdd $2 $1)"),
              HasSubstr("not defined before it"));
  EXPECT_THAT(ErrorWithoutValidation(R"(OpBranch %\w+ => OpBranch %uint_0)"), HasSubstr("label"));
  EXPECT_THAT(ErrorWithoutValidation("OpLoopMerge .* => "), HasSubstr("not structured"));
}

}  // namespace
}  // namespace coopt::test
