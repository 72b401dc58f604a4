// Steps that break the contract of passes/support/steps.hpp, each in one way, and are caught.
#include <gmock/gmock.h>

#include "passes/support/steps.hpp"
#include "src/driver/pass_log.hpp"
#include "src/driver/spirv_tools.hpp"
#include "src/ir/binary.hpp"
#include "src/ir/constants.hpp"
#include "tests/passes/case.hpp"

namespace coopt::passes {
namespace {

using testing::HasSubstr;

class Contract : public testing::Test {
 protected:
  Instruction& First(Op opcode) {
    return **std::ranges::find(analyses_.cfg().instructions(), opcode, &Instruction::opcode);
  }

  // The complaint about a step that does these things, or nothing.
  std::string Breach(const std::function<void()>& in_plan, const std::function<void()>& in_apply,
                     Preserves preserves = Preserves::kControlFlow) try {
    const auto plan = [&](Context&, FunctionAnalyses&) {
      in_plan();
      return std::string("something");
    };
    const auto apply = [&](FunctionAnalyses&, const std::string&) { in_apply(); };
    steps_.Run(Step{"rogue", plan, apply, preserves});
    return "";
  } catch (const BrokenContract& error) {
    return error.what();
  }

  void SkipTheBranch() {
    Instruction& branch = First(Op::OpBranchConditional);
    branch.operands[ir::kIfFalse] = branch.operands[ir::kIfTrue];
  }

  static void Nothing() {}

  const Options options_ = {.validate_after_all = true};
  const std::unique_ptr<ir::Module> module_ = ir::Read(test::CompileGlsl(R"(#version 450
      #include "common.glsl"
      void main() { Tile t; LOAD(t, src, 0); if (three > one) t = t + t; OUTPUT(t, 0); })"),
                                                       SPV_ENV_UNIVERSAL_1_6);
  Context context_{*module_, options_};
  FunctionAnalyses& analyses_ = context_.MatrixFunctions().front();
  FunctionSteps steps_{context_, analyses_};
};

TEST_F(Contract, AllowsNewConstantsAndHonestClaims) {
  EXPECT_EQ(Breach([&] { ir::UintConstant(*module_, 12345); }, [&] { SkipTheBranch(); },
                   Preserves::kNothing),
            "");
  EXPECT_TRUE(steps_.changed());
  EXPECT_EQ(analyses_.cfg().Predecessors(*analyses_.cfg().blocks().back()).size(), 1U);
}

TEST_F(Contract, ForbidsEditsWhilePlanning) {
  EXPECT_EQ(Breach([&] { First(Op::OpFAdd).opcode = Op::OpFMul; }, Nothing),
            "'rogue' changed the module while it planned");
}

TEST_F(Contract, ForbidsMarksWhilePlanning) {
  EXPECT_THAT(Breach([&] { First(Op::OpStore).removed = true; }, Nothing),
              HasSubstr("while it planned"));
}

TEST_F(Contract, ForbidsEditsOutsideSteps) {
  SkipTheBranch();
  EXPECT_THROW(context_.audit()->ExpectUnchanged("rogue", "outside any step"), BrokenContract);
}

TEST_F(Contract, ComparesTheKeptControlFlow) {
  EXPECT_THAT(Breach(Nothing, [&] { SkipTheBranch(); }), HasSubstr("claims to preserve"));
}

TEST_F(Contract, ComparesTheKeptEffects) {
  const auto add_barrier = [&] {
    const ir::Operand workgroup = Ref(ir::UintConstant(*module_, 2));
    ir::Builder::Before(*module_, First(Op::OpReturn))
        .Effect(Op::OpControlBarrier, {workgroup, workgroup, Ref(ir::UintConstant(*module_, 0))});
  };
  EXPECT_THAT(Breach(Nothing, add_barrier), HasSubstr("an effect that it did not have"));
}

TEST_F(Contract, VerifiesThatValuesExist) {
  EXPECT_THAT(Breach(Nothing, [&] { First(Op::OpFAdd).removed = true; }), HasSubstr("not defined"));
}

TEST_F(Contract, VerifiesDominance) {
  const auto reach_into_arm = [&] {
    First(Op::OpCooperativeMatrixStoreKHR).operands[ir::kStored] = Ref(First(Op::OpFAdd).result);
  };
  EXPECT_THAT(Breach(Nothing, reach_into_arm), HasSubstr("does not dominate"));
}

TEST_F(Contract, ValidateAfterAllNamesThePass) {
  ASSERT_EQ(Breach(Nothing, [&] { First(Op::OpFAdd).opcode = Op::OpIAdd; }), "");
  EXPECT_THAT([&] { PassLog(*module_, options_).End("coopt-rogue", true); },
              testing::Throws<Failure>(
                  testing::Field(&Failure::message, HasSubstr("after pass coopt-rogue"))));
}

}  // namespace
}  // namespace coopt::passes
