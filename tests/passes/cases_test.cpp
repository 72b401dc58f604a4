// Runs the shaders in tests/cases and tests/passes/cases. case.hpp describes their headers.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "src/simulator/simulator.hpp"
#include "tests/passes/case.hpp"

namespace coopt::test {
namespace {

namespace fs = std::filesystem;
using ::testing::IsEmpty;

std::vector<fs::path> ShadersIn(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(SourcePath(folder))) {
    if (entry.path().extension() == ".comp" || entry.path().extension() == ".spvasm") {
      paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

template <typename Predicate>
std::vector<fs::path> Filter(std::vector<fs::path> paths, Predicate keep) {
  std::erase_if(paths, std::not_fn(keep));
  return paths;
}

std::vector<fs::path> AllCases() {
  std::vector<fs::path> paths = ShadersIn("tests/cases");
  for (const fs::directory_entry& pass : fs::directory_iterator(SourcePath("tests/passes/cases"))) {
    if (pass.is_directory()) std::ranges::move(ShadersIn(pass), std::back_inserter(paths));
  }
  std::ranges::sort(paths);
  return paths;
}

std::string NameOf(const testing::TestParamInfo<fs::path>& info) {
  std::string name =
      info.param.parent_path().filename().string() + "_" + info.param.stem().string();
  std::ranges::replace(name, '-', '_');
  return info.param.extension() == ".spvasm" ? name + "_asm" : name;
}

void ExpectSameFloats(const Bytes& actual, const Bytes& expected, double tolerance) {
  const std::vector<float> got = FromBytes<float>(actual);
  const std::vector<float> wanted = FromBytes<float>(expected);
  ASSERT_EQ(got.size(), wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    const bool is_same =
        std::bit_cast<std::uint32_t>(got[i]) == std::bit_cast<std::uint32_t>(wanted[i]) ||
        std::abs(got[i] - wanted[i]) < tolerance * std::abs(wanted[i]);
    ASSERT_TRUE(is_same) << "element " << i << " is " << got[i] << ", and was " << wanted[i];
  }
}

// Only `main` is run, and the validation layers refuse matrices in the GLSL450 memory model.
Words Runnable(const Words& words) {
  const std::string text = Disassemble(words);
  if (text.find("OpEntryPoint GLCompute %other") != std::string::npos) {
    return Patch(words, {"Op(EntryPoint GLCompute|ExecutionMode) %other.* => "});
  }
  if (text.find(" GLSL450\n") == std::string::npos) return words;
  return Optimize(words, {.passes = {"--upgrade-memory-model"}}).words;
}

// The simulator must agree with lavapipe, but for bytes that are undefined.
void ExpectSimulated(const Words& words, const Inputs& inputs, const std::vector<Bytes>& executed,
                     double tolerance) {
  simulator::Outcome outcome;
  try {
    outcome = simulator::Simulate(words, {inputs.spec, 8}, LaunchOf(inputs), {});
  } catch (const simulator::Refusal& refusal) {
    GTEST_SKIP() << "executed, but not simulated: " << refusal.what();
  }
  for (std::size_t i = 0; i < executed.size(); ++i) {
    SCOPED_TRACE("simulated, in buffer " + std::to_string(i));
    Bytes excused = executed[i];
    outcome.Excuse(i, excused);
    ExpectSameFloats(outcome.buffers[i], excused, tolerance);
  }
}

void ExpectSameSimulated(const Case& test, const Words& before, const Words& after) {
  for (const Inputs& inputs : test.dispatches) {
    for (const auto mapping : {simulator::Mapping::kStrided, simulator::Mapping::kBlocked}) {
      const auto run = [&](const Words& words) {
        return simulator::Simulate(words, {inputs.spec, 8}, LaunchOf(inputs), {.mapping = mapping});
      };
      const simulator::Outcome expected = run(before);
      simulator::Outcome actual = run(after);
      EXPECT_NE(expected.buffers, inputs.buffers)
          << "the shader writes nothing, so the comparison proves nothing";
      for (std::size_t i = 0; i < inputs.buffers.size(); ++i) expected.Excuse(i, actual.buffers[i]);
      EXPECT_TRUE(actual.buffers == expected.buffers);
      EXPECT_TRUE(actual.faults.empty() || !expected.faults.empty());
    }
  }
}

void ExpectSameResults(const Case& test, const Words& before, const Words& after) {
  if (test.is_only_simulated) return ExpectSameSimulated(test, before, after);
  bool wrote = false;
  for (Inputs inputs : test.dispatches) {
    SCOPED_TRACE("with the constants " + testing::PrintToString(inputs.spec));
    if (const std::string why = WhyNotExecutable(after, inputs.spec); !why.empty()) {
      GTEST_SKIP() << "checked, but not executed: " << why;
    }
    const std::vector<Bytes> actual = Execute(after, inputs);
    for (const auto& [id, text] : test.options.specializations) {
      inputs.spec[id] = static_cast<std::uint32_t>(std::stoll(std::get<std::string>(text)));
    }
    const std::vector<Bytes> expected = Execute(before, inputs);
    ExpectSimulated(before, inputs, expected, test.tolerance);
    ExpectSimulated(after, inputs, actual, test.tolerance);
    wrote |= expected != inputs.buffers;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      SCOPED_TRACE("in buffer " + std::to_string(i));
      ExpectSameFloats(actual[i], expected[i], test.tolerance);
    }
  }
  EXPECT_TRUE(wrote) << "the shader writes nothing, so the comparison proves nothing";
}

void ExpectStable(const Words& input, const Result& result, const Options& options) {
  Options quiet = options;
  quiet.remarks = quiet.validate = false;
  quiet.check_passes = false;
  EXPECT_TRUE(Optimize(input, quiet).words == result.words) << "equal input gave other bytes";

  const Result again = Optimize(result.words, options);
  EXPECT_EQ(FaultOf(again), "");
  const auto adds_up = [](const std::string& flag) {
    return flag.starts_with("--coopt-pad=") || flag.starts_with("--coopt-swizzle");
  };
  if (std::ranges::any_of(options.passes, adds_up)) return;
  EXPECT_FALSE(again.changed) << "a second run changed it: " << Describe(again);
}

void ExpectEachPassValidAlone(const Words& input, Options options) {
  for (const PassInfo& pass : Passes()) {
    options.passes = {std::string(pass.flag)};
    options.validate = false;
    if (const Result result = Optimize(input, options); FaultOf(result).empty() && !result.changed)
      continue;
    options.validate = true;
    EXPECT_EQ(FaultOf(Optimize(input, options)), "") << pass.flag;
  }
}

void ExpectDebugInfoChangesNothing(const Case& test) {
  if (test.path.extension() != ".comp" || !test.patches.empty()) return;
  for (const DebugInfo debug_info : {DebugInfo::kLines, DebugInfo::kNonSemantic}) {
    SCOPED_TRACE(debug_info == DebugInfo::kLines ? "with OpLine" : "with NonSemantic debug info");
    const Result result =
        Optimize(CompileFile(test.path, {.debug_info = debug_info}), test.options);
    // For some types, glslang's own debug information is invalid.
    if (debug_info == DebugInfo::kNonSemantic && result.status == Status::kInvalidInput) continue;
    ASSERT_EQ(result.error, "");
    EXPECT_THAT(Unmet(test.expectations, result), IsEmpty()) << Describe(result);
  }
}

void Check(const Case& test) {
  const Words input = Patch(CompileFile(test.path), test.patches);
  const Result result = Optimize(input, test.options);
  ASSERT_EQ(result.error, "");
  EXPECT_THAT(Unmet(test.expectations, result), IsEmpty()) << Describe(result);
  EXPECT_EQ(result.changed, result.words != input);
  ExpectStable(input, result, test.options);
  ExpectEachPassValidAlone(input, test.options);
  ExpectDebugInfoChangesNothing(test);
  if (result.changed && test.why_not_run.empty()) {
    ExpectSameResults(test, Runnable(input), Runnable(result.words));
  }
}

using Cases = testing::TestWithParam<fs::path>;

TEST_P(Cases, Hold) {
  const Case test = ReadCase(GetParam());
  ASSERT_THAT(test.expectations, testing::Not(IsEmpty()));
  Check(test);
}

INSTANTIATE_TEST_SUITE_P(, Cases, testing::ValuesIn(AllCases()), NameOf);

// The inputs on which spirv-opt or lavapipe fails.
using StockCases = testing::TestWithParam<fs::path>;

TEST_P(StockCases, KeepTheirMeaning) { Check(ReadCase(GetParam())); }

INSTANTIATE_TEST_SUITE_P(, StockCases,
                         testing::ValuesIn(Filter(ShadersIn("tests/cases/stock"),
                                                  [](const fs::path& path) {
                                                    return path.stem() != "S8_select";
                                                  })),
                         NameOf);

TEST(StockSelect, IsRejectedWithARemedy) {
  const Result result = Optimize(CompileFile("tests/cases/stock/S8_select.comp"), Unlimited());
  EXPECT_EQ(result.status, Status::kInvalidInput);
  EXPECT_THAT(result.error, testing::HasSubstr("write it as an if"));
}

TEST(StockDuplicateType, IsMergedBySpec) {
  Case test = ReadCase("tests/cases/stock/S6_duplicate_type.comp");
  test.options.specializations = {{0, "8"}, {1, "8"}};
  test.expectations = {"specialize.constant-fixed"};
  Check(test);
}

using NotExecuted = testing::TestWithParam<fs::path>;

TEST_P(NotExecuted, ComputeTheSameBytes) { GTEST_SKIP() << ReadCase(GetParam()).why_not_run; }

INSTANTIATE_TEST_SUITE_P(, NotExecuted,
                         testing::ValuesIn(Filter(AllCases(),
                                                  [](const fs::path& path) {
                                                    return !ReadCase(path).why_not_run.empty();
                                                  })),
                         NameOf);

// Each has a twin in which the same rewrites were made in the source. Lavapipe is too slow for
// them.
using Attention = testing::TestWithParam<fs::path>;

TEST_P(Attention, HasNoMoreLoopTrafficThanItsTwin) {
  Options options = Unlimited();
  options.assume_in_bounds = true;
  const Result result = Optimize(CompileFile(GetParam()), options);
  ASSERT_EQ(result.error, "");
  const Counts twin =
      Count(CompileFile(fs::path(GetParam()).replace_extension(".by_source.comp"))).value();
  EXPECT_LE(result.statistics.after.loop_matrix_loads, twin.loop_matrix_loads);
  EXPECT_LE(result.statistics.after.loop_matrix_stores, twin.loop_matrix_stores);
  EXPECT_FALSE(Optimize(result.words, options).changed);
}

INSTANTIATE_TEST_SUITE_P(, Attention,
                         testing::ValuesIn(Filter(ShadersIn("tests/cases/attention"),
                                                  [](const fs::path& path) {
                                                    return !path.stem().has_extension();
                                                  })),
                         NameOf);

TEST(Expectations, CanFail) {
  const Result result =
      Optimize(CompileFile("tests/cases/basic_unrolled_reload.comp"), Unlimited());
  const std::vector<std::string> wrong = {"unchanged",          "loads<=1",
                                          "loads>=4",           "loads==0",
                                          "carry.tile-carried", "!promote.variable-promoted"};
  EXPECT_EQ(Unmet(wrong, result), wrong);
  EXPECT_THROW(Unmet({"lods<=2"}, result), std::invalid_argument);
  for (const char* misspelt :
       {"!hoist.load-hosted", "!hiost.load-hoisted", "OpFMull==0", "loads==2x"}) {
    EXPECT_THROW(Unmet({misspelt}, result), std::invalid_argument) << misspelt;
  }
}

TEST(Headers, RefuseMisspeltLines) {
  EXPECT_THAT(
      ParseCase("// Prose may come first: it says why.\n// expect: loads==1\n").expectations,
      testing::ElementsAre("loads==1"));
  for (const char* line :
       {"// expcet: loads==1", "// Expect: loads==1", "//expect: loads==1", "// expect : loads==1",
        "// expect loads==1", "  // expect: loads==1", "; flag: --fast-math",
        "// not_run: too slow", "// expect:", "// expcet loads==1"}) {
    EXPECT_THROW(ParseCase(line), std::invalid_argument) << line;
  }
}

}  // namespace
}  // namespace coopt::test
