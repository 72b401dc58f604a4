#include <gmock/gmock.h>

#include "coopt/coopt.hpp"
#include "coopt/passes.hpp"
#include "src/io/file.hpp"
#include "src/io/module.hpp"

namespace coopt {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::uint32_t>;

constexpr const char* kSpecialized = R"(
         OpCapability Shader
         OpCapability Linkage
         OpCapability VulkanMemoryModel
         OpMemoryModel Logical Vulkan
         OpDecorate %size SpecId 3
 %uint = OpTypeInt 32 0
 %size = OpSpecConstant %uint 1)";

Words Load(const std::string& name) { return io::ReadModule(COOPT_MODULE_DIR "/" + name + ".spv"); }

class BindingTest : public testing::Test {
 protected:
  BindingTest() {
    optimizer_.SetMessageConsumer([this](spv_message_level_t, const char*, const spv_position_t&,
                                         const char* message) { messages_ += message; });
    optimizer_.SetValidateAfterAll(true);
  }

  Words Run(const Words& input) {
    Words output;
    EXPECT_TRUE(optimizer_.Run(input.data(), input.size(), &output)) << messages_;
    return output;
  }

  // Stock passes that build analyses before each of ours and rely on them afterwards.
  void RegisterOursBetweenStockPasses() {
    for (const PassFactory& create : {CreateSpecializePass, CreatePromotePass, CreateUnrollPass,
                                      CreatePromotePass, CreateNumberPass, CreateCleanupPass}) {
      optimizer_.RegisterPass(spvtools::CreateRedundancyEliminationPass())
          .RegisterPass(spvtools::CreateLoopInvariantCodeMotionPass())
          .RegisterPass(create())
          .RegisterPass(spvtools::CreateAggressiveDCEPass());
    }
    optimizer_.RegisterPass(spvtools::CreateCompactIdsPass());
  }

  spvtools::Optimizer optimizer_{SPV_ENV_UNIVERSAL_1_6};
  std::string messages_;
};

TEST_F(BindingTest, PassesWorkBetweenStockPasses) {
  RegisterOursBetweenStockPasses();
  const Counts counts = Count(Run(Load("basic_unrolled_reload"))).value();
  EXPECT_EQ(counts.matrix_variables, 0U);
  EXPECT_EQ(counts.matrix_loads, 3U);
  EXPECT_EQ(counts.loops, 0U);
}

TEST_F(BindingTest, LinesSurvive) {
  RegisterOursBetweenStockPasses();
  const Words output = Run(Load("basic_unwritten_buffer_past_barrier.lines"));
  EXPECT_EQ(Count(output).value().matrix_loads, 1U);
  EXPECT_THAT(io::Disassemble(output), HasSubstr("OpLine"));
}

TEST_F(BindingTest, NonSemanticDebugInformationSurvives) {
  optimizer_.RegisterPass(CreatePipelinePass());
  const Words output = Run(Load("basic_unwritten_buffer_past_barrier.debug"));
  EXPECT_EQ(Count(output).value().matrix_loads, 1U);
  EXPECT_THAT(io::Disassemble(output), HasSubstr("NonSemantic.Shader.DebugInfo"));
}

TEST_F(BindingTest, ThePipelineMatchesTheLibrary) {
  const Words input = Load("basic_early_exit_accumulator");
  const Result expected = Optimize(input);
  ASSERT_TRUE(expected.changed) << expected.error;
  Result observed;
  optimizer_.RegisterPass(CreatePipelinePass({}, [&](const Result& result) { observed = result; }));
  EXPECT_EQ(Run(input), expected.words);
  EXPECT_EQ(observed.remarks.size(), expected.remarks.size());
  EXPECT_EQ(observed.statistics.rewrites, expected.statistics.rewrites);
}

TEST_F(BindingTest, APassWithNothingToDoChangesNothing) {
  const Words input = io::Assemble(kSpecialized);
  optimizer_.RegisterPass(CreatePromotePass());
  EXPECT_STREQ(optimizer_.GetPassNames().at(0), "coopt-promote");
  EXPECT_EQ(Run(input), input);
}

TEST_F(BindingTest, OptionsReachThePass) {
  optimizer_.RegisterPass(CreateSpecializePass({.specializations = {{3, "77"}}}));
  EXPECT_THAT(io::Disassemble(Run(io::Assemble(kSpecialized))), HasSubstr("OpConstant %uint 77"));
}

TEST_F(BindingTest, AFailureReachesTheConsumer) {
  Words words = io::Assemble(kSpecialized);
  optimizer_.RegisterPass(CreateSpecializePass({.specializations = {{3, "many"}}}));
  EXPECT_FALSE(optimizer_.Run(words.data(), words.size(), &words));
  EXPECT_THAT(messages_, testing::AllOf(HasSubstr("coopt-specialize: "), HasSubstr("many")));
}

TEST_F(BindingTest, TheIdLimitHolds) {
  Words words = Load("basic_unrolled_reload");
  spvtools::OptimizerOptions options;
  options.set_max_id_bound(words[3]);
  optimizer_.RegisterPass(CreatePipelinePass());
  EXPECT_FALSE(optimizer_.Run(words.data(), words.size(), &words, options));
  EXPECT_THAT(messages_, HasSubstr("max_id_bound"));
}

TEST_F(BindingTest, EveryPassHasAFactory) {
  const std::string header = io::ReadFile(COOPT_SOURCE_DIR "/include/coopt/passes.hpp");
  for (const PassInfo& pass : Passes()) {
    EXPECT_TRUE(header.find("Pass{\"" + std::string(pass.flag) + "\"}") != std::string::npos)
        << "include/coopt/passes.hpp needs a line for " << pass.flag;
    optimizer_.RegisterPass(PassFactory{pass.flag}());
  }
  EXPECT_EQ(Count(Run(Load("basic_early_exit_accumulator"))).value().matrix_variables, 0U);
}

}  // namespace
}  // namespace coopt
