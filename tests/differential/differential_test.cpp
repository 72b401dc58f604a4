#include <gmock/gmock.h>

#include "coopt/coopt.hpp"
#include "src/driver/pipeline.hpp"
#include "tests/differential/check.hpp"
#include "tests/differential/compare.hpp"
#include "tests/differential/generator.hpp"
#include "tests/differential/listing.hpp"
#include "tests/differential/tally.hpp"

namespace coopt::differential {
namespace {

std::vector<Verdict> ExpectSound(const CheckOptions& first, std::uint32_t count) {
  std::vector<Verdict> verdicts;
  CheckSeeds(first, count, 2, [&](const CheckOptions& options, const Verdict& verdict) {
    EXPECT_EQ(verdict.failure, "")
        << "with " << verdict.configuration
        << "\nTo shrink it: tools/dev/test/campaign --count 1 --from " << options.seed
        << " --subgroup-size " << options.subgroup_size << (options.staging ? " --staging" : "");
    verdicts.push_back(verdict);
  });
  EXPECT_EQ(verdicts.size(), count);
  return verdicts;
}

TEST(Generated, ProgramsKeepTheirMeaningAndEveryPassFindsWork) {
  Tally tally;
  for (const Verdict& verdict : ExpectSound({.seed = 1000, .driver = Driver::kNever}, 200)) {
    tally.Add(verdict);
  }
  for (const PassInfo& pass : Passes().subspan(1)) {
    if (IsForTuning(pass.flag)) continue;
    const std::string name(pass.flag.substr(std::string_view("--coopt-").size()));
    EXPECT_GE(tally.Programs(Topic::kPipelineRewrite, name), 3U) << name;
  }
  for (const Target& target : BuiltInTargets()) {
    EXPECT_EQ(tally.Programs(Topic::kRefusal, target.name) > 0, !target.gpus.empty())
        << target.name;
  }
  for (const char* trait :
       {"free form", "staged GEMM", "double buffering", "online softmax", "SSA", "merged blocks",
        "bare jumps", "pointer steps", "hinted loads", "shared SpecId", "GLSL450",
        "two entry points", "physical pointers", "publishing barriers", "split barriers",
        "turns by atomics", "narrow storage", "in place", "through the layer"}) {
    EXPECT_GE(tally.Programs(Topic::kTrait, trait), 3U) << trait;
  }
}

TEST(Generated, ProgramsKeepTheirMeaningInTheSubgroupsOfGpus) {
  for (const std::uint32_t size : {32, 64}) {
    ExpectSound({.seed = 100 * size, .driver = Driver::kNever, .subgroup_size = size}, 15);
  }
}

TEST(Generated, ProgramsComputeTheSameBytesOnLavapipe) {
  for (const bool staging : {false, true}) {
    std::uint32_t executed = 0;
    for (const Verdict& verdict :
         ExpectSound({.seed = 20, .driver = Driver::kSample, .staging = staging}, 10)) {
      if (!verdict.skipped.empty()) GTEST_SKIP() << verdict.skipped;
      EXPECT_FALSE(verdict.driver_disagrees);
      executed += verdict.executed;
    }
    EXPECT_GE(executed, 5U);
  }
}

TEST(Generated, StagingKernelsKeepTheirMeaningAndEveryTuningPassFindsWork) {
  Tally tally;
  for (const Verdict& verdict : ExpectSound({.driver = Driver::kNever, .staging = true}, 40)) {
    tally.Add(verdict);
  }
  for (const char* pass :
       {"widen", "seed", "pad", "swizzle", "prefetch", "hint-unroll", "hint-dont-unroll"}) {
    EXPECT_GE(tally.Programs(Topic::kRewrite, pass), 5U) << pass;
  }
}

// How often the opcode stands in the module for this code, without the shape and with it.
std::pair<int, int> Occurrences(spv::Op opcode, bool Dialect::* shape, const std::string& code) {
  Program program = {
      .declarations = "#version 450\n#define COHERENT\n#include \"differential/prelude.glsl\"\n",
      .functions = {{"void main() { Tile t = Tile(1u); " + code + " sink = t.length();\n"}}};
  const auto count = [&] {
    const Listing listing(CompileProgram(program, test::DebugInfo::kNone));
    return static_cast<int>(std::ranges::count(listing.lines, opcode, &Line::opcode));
  };
  const int without = count();
  program.dialect.*shape = true;
  return {without, count()};
}

TEST(Generated, DialectsGiveTheirShapes) {
  using enum spv::Op;
  using testing::Pair;
  const std::string loop =
      "for (uint i = 0; i < three; i++) { if (i == one) continue; t = t + t;"
      "  coopMatStore(t, dst, 8 + i * 64, 8, ROWS); if (i == five) break; }";
  EXPECT_THAT(Occurrences(OpPhi, &Dialect::ssa, loop), Pair(0, 3));
  EXPECT_THAT(Occurrences(OpSelectionMerge, &Dialect::bare_jumps, loop), Pair(2, 0));
  EXPECT_THAT(Occurrences(OpPtrAccessChain, &Dialect::pointer_steps, loop), Pair(0, 1));
  const auto [apart, merged] = Occurrences(OpLabel, &Dialect::merged_blocks, loop);
  EXPECT_LT(merged, apart);
}

TEST(Generated, AFailureShrinksToItsCause) {
  Program program = Generate(3);
  Block& main = program.functions.back().body;
  main.insert(main.begin(), {.text = "sink += one / zero;"});
  const CheckOptions options = {.seed = 3, .driver = Driver::kNever};
  const Verdict verdict = Shrink(program, options, Check(program, options));
  EXPECT_THAT(verdict.failure, testing::HasSubstr("a division by zero"));
  EXPECT_EQ(std::ranges::count(main, false, &Statement::dropped), 1);
}

}  // namespace
}  // namespace coopt::differential
