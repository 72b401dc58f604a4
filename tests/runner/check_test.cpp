// `check`, as a user runs it. It needs no device.
#include <nlohmann/json.hpp>

#include "tests/runner/bench_fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class CheckTest : public BenchTest {
 protected:
  void SetUp() override {}

  std::string Check(int status, const std::string& arguments) const {
    return Run(status, "check --push 3,0,1,5 " + arguments, "VK_LOADER_DRIVERS_DISABLE='*'");
  }
};

constexpr const char* kStage = "shared float stage[128];";

TEST_F(CheckTest, CountsWhatTheOptimizerRemoved) {
  Shader("a.spv", "Tile a, b; LOAD(a, src, 0); LOAD(b, src, 0); OUTPUT(a + b, gl_WorkGroupID.x);");
  EXPECT_THAT(Check(0, "a.spv --subgroup-size 8 --groups 9 --sample 3 --json r.json"),
              AllOf(HasSubstr("equal outputs, bit for bit, and adds no fault"),
                    HasSubstr("3 of 9 workgroups")));
  const auto report = nlohmann::json::parse(Get("r.json"));
  EXPECT_EQ(report["version"], 1);
  EXPECT_EQ(report["outcome"], "equal");
  const auto& variants = report["launches"][0]["variants"];
  EXPECT_EQ(variants[0]["counts"]["global_load_bytes"], 3 * 2 * 2 * 256);
  EXPECT_EQ(variants[1]["counts"]["global_load_bytes"], 3 * 2 * 256);
  EXPECT_EQ(nlohmann::json::parse(Check(0, "a.spv --json -"))["launches"][0]["subgroup_size"], 16);
}

TEST_F(CheckTest, FindsADifferenceThatOnlyOneMappingShows) {
  Shader("a.spv", "Tile t; LOAD(t, src, 0); dst[i] = t[0];");
  Shader("b.spv", "dst[i] = src[gl_SubgroupInvocationID];");
  Check(0, "a.spv b.spv --mapping strided");
  EXPECT_THAT(Check(2, "a.spv b.spv"),
              AllOf(HasSubstr("b.spv differs from a.spv in 15 elements"), HasSubstr("depend on")));
}

TEST_F(CheckTest, TellsTheInputsFaultsFromThoseThatAreAdded) {
  const std::string racy = "stage[0] = 1; barrier(); dst[i] = stage[0];";
  Shader("clean.spv", "dst[i] = 1;", kStage);
  Shader("racy.spv", racy, kStage);
  Shader("same.spv", "dst[i] = 0;" + racy, kStage);
  Shader("worse.spv", "stage[1] = 1;" + racy, kStage);
  EXPECT_THAT(Check(2, "clean.spv racy.spv"),
              AllOf(HasSubstr("racy.spv adds"), HasSubstr("data-race: OpStore")));
  EXPECT_THAT(Check(0, "racy.spv same.spv"),
              AllOf(HasSubstr("racy.spv has already"), Not(HasSubstr("adds:"))));
  EXPECT_THAT(Check(2, "racy.spv worse.spv"), HasSubstr("byte 4 of shared stage"));
  Check(0, "racy.spv clean.spv");
}

TEST_F(CheckTest, TakesAnyBytesWhereTheInputsAreUndefined) {
  Shader("a.spv", "dst[i] = i < 4 ? stage[i] : 1;", kStage);
  Shader("b.spv", "dst[i] = i < 4 ? 7 : 1;");
  EXPECT_THAT(Check(0, "a.spv b.spv"), HasSubstr("unwritten-read: OpLoad"));
  Check(2, "b.spv a.spv");
}

TEST_F(CheckTest, IsStrictOnlyWhenAsked) {
  Shader("a.spv",
         "Tile t = Tile(1); STORE(t, stage, gl_SubgroupID * 64); LOAD(t, stage, gl_SubgroupID * "
         "64); OUTPUT(t, 0);",
         kStage);
  EXPECT_THAT(Check(0, "a.spv"), Not(HasSubstr("data-race")));
  EXPECT_THAT(Check(0, "a.spv --strict"), HasSubstr("data-race"));
}

TEST_F(CheckTest, ExplainsWhatItCannotDoAndLosesNothing) {
  Shader("a.spv", "Tile t = Tile(1); while (five > 0) OUTPUT(t, 0);");
  Shader("idle.spv", "");
  const std::string module = Get("a.spv");
  const std::string earlier = R"({"kind": "check"})";
  io::WriteFile(folder_ / "r.json", earlier);
  EXPECT_THAT(Check(1, "a.spv --step-limit 1000 --json r.json"), HasSubstr("--step-limit"));
  EXPECT_EQ(Get("r.json"), earlier);
  EXPECT_THAT(Check(1, "--json a.spv idle.spv"), HasSubstr("would replace a.spv"));
  EXPECT_EQ(Get("a.spv"), module);
  EXPECT_THAT(Check(1, "a.spv --subgroup-size 32"), HasSubstr("full subgroups"));
  EXPECT_THAT(Check(1, "a.spv --subgroup-size 3"), HasSubstr("power of two"));
  EXPECT_THAT(Check(1, "a.spv --sample 0"), HasSubstr("--sample"));
  EXPECT_THAT(Check(1, "idle.spv"), HasSubstr("wrote nothing"));
}

}  // namespace
}  // namespace coopt::test
