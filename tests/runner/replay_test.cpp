// compare and tune on a recording in the format of version 1, on a device that fails on cue or
// keeps a made-up time.
#include <csignal>

#include "coopt/profile.hpp"
#include "src/io/module.hpp"
#include "tests/runner/replay_fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST_F(ReplayTest, CheckSimulatesEveryLaunchAndGoesOnPastABadOne) {
  EXPECT_THAT(Run(0, "check rec --subgroup-size 8 --json all.json"),
              HasSubstr("Of 3 launches: 3 with no finding"));
  const json hot = json::parse(Get("all.json"))["launches"][0];
  EXPECT_EQ(hot["name"], "hot-x");
  EXPECT_EQ(hot["variants"][0]["counts"]["matrix_loads"], 80);
  EXPECT_EQ(hot["variants"][1]["counts"]["matrix_loads"], 20);

  io::WriteFile(folder_ / "rec/hot-x.json", "{");
  EXPECT_THAT(Run(1, "check rec --subgroup-size 8"),
              HasSubstr("2 with no finding, 0 with a fault of their own, 0 different, 0 with an "
                        "added fault, 1 not simulated"));
}

TEST_F(ReplayTest, TuningKeepsTheWinnerAloneAndLeadsWithTheAnswer) {
  EXPECT_THAT(Run(0, tune_ + "--html page.html", Fault("clock")),
              AllOf(testing::StartsWith("1 of 2 matrix kernels got faster"), HasSubstr("50.0%"),
                    HasSubstr("exec --profile a.profile -- program\n"),
                    HasSubstr("itself was not timed"), HasSubstr("[1/2] hot")));
  EXPECT_THAT(Statuses("tune"), ElementsAre("winner", "no-gain"));
  EXPECT_THAT(Get("page.html"), AllOf(HasSubstr("<h1>1 of 2"), HasSubstr("number.load-reused"),
                                      Not(HasSubstr("src="))));
  // Along x it takes 21 for 48, and along y 111 for 84.
  const json hot = json::parse(Get("rec/results/tune.json"))["kernels"][0];
  EXPECT_NEAR(hot["ratio"]["estimate"].get<double>(), 0.9 * 21 / 48 + 0.1 * 111 / 84, 1e-3);

  const Profile profile = ParseProfile(Get("a.profile"));
  ASSERT_EQ(profile.winners.size(), 1U);
  const Result applied = ApplyProfile(profile, io::ReadModule(folder_ / "rec/hot.spv"),
                                      profile.winners.begin()->first.pipeline, true, false);
  EXPECT_EQ(applied.statistics.after.matrix_loads, 1U);
}

TEST_F(ReplayTest, LaunchesCountByTheirTimeAndALoserLeavesTheProfile) {
  const std::string foreign =
      R"(winner gpu "Other" vendor 1 device 2 driver 3 module 0000000000000001 entry "main" )"
      R"(spec "" subgroup 0 flags "" result 0000000000000002 note "")"
      "\nend\n";
  io::WriteFile(folder_ / "a.profile", "spirv-coopt-profile version 1\n" + foreign);
  Run(0, tune_, Fault("clock"));
  EXPECT_EQ(ParseProfile(Get("a.profile")).winners.size(), 2U);

  WriteIndex(1, 9);
  EXPECT_THAT(Run(0, tune_, Fault("clock")), testing::StartsWith("No gain"));
  EXPECT_EQ(Get("a.profile"), "spirv-coopt-profile version 2\n" + foreign);
}

TEST_F(ReplayTest, AVariantThatDiffersOnAnyLaunchNeverWins) {
  // Only along y does this divide by other than a power of two.
  Shader("rec/hot.spv",
         "Tile a, b, d = Tile(float(gl_NumWorkGroups.y)); LOAD(a, src, 0); LOAD(b, src, 0);"
         "for (uint k = 0; k < gl_NumWorkGroups.z; k++) a = (a + b) / d;"
         "OUTPUT(a, gl_WorkGroupID.x + 10 * gl_WorkGroupID.y);");
  EXPECT_THAT(Run(0, tune_ + "--fast-math", Fault("clock")),
              HasSubstr("gave other outputs, and was rejected"));
  EXPECT_TRUE(ParseProfile(Get("a.profile")).winners.empty());
  Run(2, compare_ + "--fast-math");
}

TEST_F(ReplayTest, AKernelThatTakesTheDeviceDownCostsOnlyItself) {
  for (const auto& [fault, cause] :
       {std::pair{"lose", "device was lost"}, {"crash", "crashed"}, {"hang", "time-out"}}) {
    std::filesystem::remove(folder_ / "counter");
    EXPECT_THAT(Run(1, compare_ + "--timeout 5", Fault(fault, kFirstKernel, 1)), HasSubstr(cause));
    EXPECT_THAT(Statuses("compare"), ElementsAre("failed", "equal")) << fault;
  }
  EXPECT_THAT(Run(0, compare_ + "--resume"), HasSubstr("1 of 2 kernels are left"));
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "equal"));
}

TEST_F(ReplayTest, GoingOnDoesNotRetryAKernelThatTookTheDeviceDown) {
  Run(1, compare_ + "--budget 1e-9", Fault("crash", kFirstKernel, 1));
  EXPECT_THAT(Statuses("compare"), ElementsAre("failed", "pending"));
  Run(1, compare_);
  EXPECT_THAT(Statuses("compare"), ElementsAre("failed", "equal"));
}

TEST_F(ReplayTest, AKilledRunGoesOnWhereItStopped) {
  Run(128 + SIGKILL, compare_, Fault("kill", kSecondKernel, 1));
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "pending"));
  EXPECT_THAT(Run(0, compare_), AllOf(HasSubstr("[2/2] tight"), Not(HasSubstr("[1/2] hot"))));
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "equal"));
}

TEST_F(ReplayTest, TheBudgetGoesToTheHottestKernelFirst) {
  EXPECT_THAT(Run(1, compare_ + "--budget 1e-9"),
              AllOf(testing::StartsWith("Not everything was compared"),
                    HasSubstr("budget ran out with 1 matrix kernel")));
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "pending"));
  Run(0, compare_ + "--budget 1e-9");
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "equal"));
}

TEST_F(ReplayTest, ASearchThatWasCutShortIsNotCalledNoGain) {
  WriteIndex(1, 9);
  EXPECT_THAT(Run(0, tune_ + "--budget 1e-9", Fault("clock")),
              AllOf(testing::StartsWith("Unfinished"), HasSubstr("Raise --budget")));
  EXPECT_THAT(Run(0, tune_, Fault("clock")), testing::StartsWith("No gain"));
}

TEST_F(ReplayTest, TheSameCommandGoesOnUntilItHasAnAnswer) {
  WriteIndex(1, 9);
  const auto run = [&](const std::string& flags) {
    Run(0, tune_ + "--json " + flags, Fault("clock"));
    return json::parse(Get(".out"));
  };
  json report = run("--budget 1e-9");
  int runs = 1;
  for (; report["can_go_on"] && runs < 20; ++runs) {
    EXPECT_EQ(report["answer"], "unfinished");
    report = run("--budget 1e-9");
  }
  EXPECT_GT(runs, 1);
  EXPECT_EQ(report["answer"], "no-gain");
  EXPECT_EQ(report["kernels"][0]["tried"], run("--restart")["kernels"][0]["tried"]);
}

TEST_F(ReplayTest, TimeThatIsLeftGoesToAKernelWhoseTimingsWereNoisy) {
  Shader("rec/hot.spv", "Tile a, b; LOAD(a, src, 0); LOAD(b, src, 0); OUTPUT(a + b, 0);");
  WriteIndex(5, 0.001);
  Run(0, tune_, Fault("clock") + " FAULT_NOISE=2");
  EXPECT_THAT(Statuses("tune"), ElementsAre("winner", "no-gain"));
}

TEST_F(ReplayTest, AStallInTheCompilerDoesNotOutlastTheBudget) {
  constexpr int kOriginal = 1, kFirstCandidate = 3;  // After its probe.
  EXPECT_THAT(Run(0, tune_ + "--budget 1", Fault("stall", kFirstKernel, kOriginal)),
              testing::StartsWith("Unfinished"));
  std::filesystem::remove(folder_ / "counter");
  EXPECT_THAT(
      Run(0, tune_ + "--budget 1 --restart", Fault("stall", kFirstKernel, kFirstCandidate)),
      AllOf(testing::StartsWith("Unfinished"), HasSubstr("left out until --budget is raised")));
  Run(0, tune_, Fault("clock"));
  EXPECT_THAT(Statuses("tune"), ElementsAre("winner", "no-gain"));
}

TEST_F(ReplayTest, AProgramsKernelsAreTimedWithColdCaches) {
  const std::string device = Fault("clock") + " FAULT_CACHES=1";
  EXPECT_THAT(Run(0, "compare rec --device lavapipe --seconds 0.05", device),
              HasSubstr("equal, faster"));
  EXPECT_THAT(
      Run(0, "compare rec/hot.spv --workload rec/hot-x.json --device lavapipe --seconds 0.05",
          device),
      Not(HasSubstr("faster")));
}

TEST_F(ReplayTest, NoSubmissionHoldsSeveralLongDispatches) {
  // It takes 1.2 s, and the check of the timer asks for two at once.
  io::WriteFile(folder_ / "long.json", R"({"version": 1, "groups": [3000, 1]})");
  EXPECT_THAT(Run(0, "compare rec/hot.spv --workload long.json --device lavapipe --seconds 0.05",
                  Fault("clock") + " FAULT_WATCHDOG=2000000000"),
              HasSubstr("faster"));
}

TEST_F(ReplayTest, LaunchesTakeTurnsOnASmallDeviceAndOneThatDoesNotFitIsNamed) {
  const auto resize = [&](const std::string& name, int mebibytes) {
    json workload = json::parse(Get("rec/" + name));
    workload["buffers"][1]["bytes"] = mebibytes << 20;
    io::WriteFile(folder_ / ("rec/" + name), workload.dump());
  };
  const std::string device = Fault("clock") + " FAULT_BUDGET=16000000";
  resize("hot-x.json", 2);
  resize("hot-y.json", 2);
  Run(0, tune_, device);
  EXPECT_THAT(Statuses("tune"), ElementsAre("winner", "no-gain"));
  resize("hot-y.json", 8);
  EXPECT_THAT(Run(1, compare_, device),
              AllOf(HasSubstr("Not everything was compared"), HasSubstr("a launch was left out")));
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "equal"));
}

TEST_F(ReplayTest, NorIsOneOfARecordingThatLacksSomething) {
  WriteIndex(1, 9);
  const json whole = json::parse(Get("rec/index.json"));
  json partial = whole, cut = whole;
  partial["kernels"][1]["launches"][0].erase("workload");
  partial["kernels"][1]["launches"][0]["not_replayable"] = "too large";
  cut["cut_short"] = true;
  for (const auto& [index, cause] : {std::pair{partial, "too large"}, {cut, "cut short"}}) {
    io::WriteFile(folder_ / "rec/index.json", index.dump());
    EXPECT_THAT(Run(0, tune_, Fault("clock")),
                AllOf(testing::StartsWith("Unfinished"), HasSubstr(cause)));
  }
}

TEST_F(ReplayTest, AKernelWhoseFilesHaveChangedIsMeasuredAgain) {
  Run(0, tune_ + "--budget 1e-9", Fault("clock"));
  EXPECT_THAT(Statuses("tune"), ElementsAre("winner", "pending"));
  std::filesystem::remove(folder_ / "a.profile");
  Shader("rec/hot.spv",
         "Tile a; LOAD(a, src, 0); OUTPUT(a, gl_WorkGroupID.x + 10 * gl_WorkGroupID.y);");
  EXPECT_THAT(Run(0, tune_, Fault("clock")), HasSubstr("2 of 2 kernels are left"));
  EXPECT_TRUE(ParseProfile(Get("a.profile")).winners.empty());
}

TEST_F(ReplayTest, AKernelThatDoesNoWorkIsNotEqual) {
  Shader("rec/tight.spv", "dst[i] = 1; if (one != 0) { Tile a; LOAD(a, src, 0); OUTPUT(a, 1); }");
  EXPECT_THAT(Run(1, compare_), HasSubstr("matrix loads never ran"));
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "nothing-compared"));
  EXPECT_THAT(Run(1, "check rec --subgroup-size 8"), HasSubstr("1 with nothing compared"));
}

TEST_F(ReplayTest, CheckDoesNotGuessADevicesSubgroupSize) {
  EXPECT_THAT(Run(1, "check rec"), HasSubstr("give --subgroup-size"));
}

TEST_F(ReplayTest, ComparingTestsTheLayersModuleEvenWhereTheProgramWorksInPlace) {
  io::WriteFile(folder_ / "rec/tight.spv",
                io::AsBytes(CompileFile("tests/cases/keep_in_place.comp")));
  io::WriteFile(folder_ / "rec/tight-x.json",
                R"({"version": 1, "buffers": [{"binding": [0, 1], "bytes": 4096}]})");
  json index = json::parse(Get("rec/index.json"));
  index["kernels"][0]["bindings_alias"] = true;
  io::WriteFile(folder_ / "rec/index.json", index.dump());
  for (const std::string& command : {compare_, std::string("check rec --subgroup-size 8 ")}) {
    Run(0, command);
    Run(2, command + "--assume-bindings-distinct");
  }
}

TEST_F(ReplayTest, ABadRecordingIsRefusedWithItsCause) {
  EXPECT_THAT(Run(1, compare_ + "--groups 2"), HasSubstr("--groups is for one module"));
  EXPECT_THAT(Run(1, "compare data"), HasSubstr("no recording"));
  const json index = json::parse(Get("rec/index.json"));
  const auto refusal = [&](const char* key, const json& value) {
    json changed = index;
    changed[json::json_pointer(key)] = value;
    io::WriteFile(folder_ / "rec/index.json", changed.dump());
    return Run(1, compare_);
  };
  EXPECT_THAT(refusal("/version", 3), HasSubstr("reads only versions 1 and 2"));
  EXPECT_THAT(refusal("/kernels/0/name", "../a"), HasSubstr("expected letters"));
  EXPECT_THAT(refusal("/kernels/0/name", "absent"), HasSubstr("absent.spv"));
}

}  // namespace
}  // namespace coopt::test
