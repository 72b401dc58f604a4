// compare and tune on a recording in the format of version 1, on a device that fails on cue or
// keeps a made-up time.
#include <csignal>
#include <nlohmann/json.hpp>

#include "coopt/profile.hpp"
#include "src/io/module.hpp"
#include "tests/runner/fault_fixture.hpp"

namespace coopt::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ReplayTest : public FaultyDeviceTest {
 protected:
  static constexpr int kFirstKernel = 2, kSecondKernel = 3;

  // "hot" loads one tile four times, and has a launch along x and one along y.
  ReplayTest() {
    std::filesystem::create_directory(folder_ / "rec");
    Shader("rec/hot.spv",
           "Tile a, b, c, d; LOAD(a, src, 0); LOAD(b, src, 0); LOAD(c, src, 0); LOAD(d, src, 0);"
           "OUTPUT(a + b + c + d, gl_WorkGroupID.x + 10 * gl_WorkGroupID.y);");
    Shader("rec/tight.spv", "Tile a; LOAD(a, src, 0); OUTPUT(a, gl_WorkGroupID.x);");
    for (const auto& [name, groups] :
         {std::pair{"hot-x", "10, 1"}, {"hot-y", "1, 10"}, {"tight-x", "10, 1"}}) {
      io::WriteFile(folder_ / ("rec/" + std::string(name) + ".json"),
                    R"({"version": 1, "groups": [)" + std::string(groups) + R"(], "buffers": [
                      {"binding": 0, "bytes": 256}, {"binding": 1, "bytes": 65536}]})");
    }
    WriteIndex(9, 1);
  }

  void WriteIndex(double seconds_along_x, double seconds_along_y) const {
    const std::string pipeline = R"(
      "gpu": {"name": "Elsewhere", "vendor_id": 1, "device_id": 2, "driver_version": 3},
      "entry_point": "main", "constants": {}, "subgroup_size": 0, "robustness": [],
      "in_bounds": true, "bindings_alias": false, "dispatch_base": false, )";
    io::WriteFile(folder_ / "rec/index.json", R"({
      "version": 1, "command": ["program"], "devices": 1,
      "other_kernels": {"dispatches": 5, "seconds": 8},
      "kernels": [
        {"name": "tight", "label": "", )" + pipeline +
                                                  R"("launches": [
          {"name": "tight-x", "dispatches": 9000, "seconds": 2, "workload": "tight-x.json"}]},
        {"name": "hot", "label": "attention", )" + pipeline +
                                                  R"("launches": [
          {"name": "hot-x", "dispatches": 1000, "workload": "hot-x.json", "seconds": )" +
                                                  std::to_string(seconds_along_x) + R"(},
          {"name": "hot-y", "dispatches": 1000, "workload": "hot-y.json", "seconds": )" +
                                                  std::to_string(seconds_along_y) + "}]}]}");
  }

  // Hottest first.
  std::vector<std::string> Statuses(const std::string& task) const {
    const json report = json::parse(Get("rec/results/" + task + ".json"));
    std::vector<std::string> statuses;
    for (const json& kernel : report["kernels"]) statuses.push_back(kernel["status"]);
    return statuses;
  }

  const std::string compare_ = "compare rec --device lavapipe --seconds 0 ";
  const std::string tune_ = "tune rec -o a.profile --device lavapipe --seconds 0.05 ";
};

TEST_F(ReplayTest, CheckSimulatesEveryLaunchAndGoesOnPastABadOne) {
  EXPECT_THAT(Run(0, "check rec --subgroup-size 8 --json all.json"),
              HasSubstr("Of 3 launches: 3 equal"));
  const json hot = json::parse(Get("all.json"))["launches"][0];
  EXPECT_EQ(hot["name"], "hot-x");
  EXPECT_EQ(hot["variants"][0]["counts"]["matrix_loads"], 80);
  EXPECT_EQ(hot["variants"][1]["counts"]["matrix_loads"], 20);

  io::WriteFile(folder_ / "rec/hot-x.json", "{");
  EXPECT_THAT(Run(1, "check rec --subgroup-size 8"),
              HasSubstr("2 equal, 0 different, 0 with an added fault, 1 not simulated"));
}

TEST_F(ReplayTest, TuningKeepsTheWinnerAloneAndLeadsWithTheAnswer) {
  EXPECT_THAT(Run(0, tune_ + "--html page.html", Fault("clock")),
              AllOf(testing::StartsWith("1 of 2 matrix kernels got faster"), HasSubstr("50.0%"),
                    HasSubstr("COOPT_PROFILE=a.profile"), HasSubstr("[1/2] hot")));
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
  EXPECT_EQ(Get("a.profile"), "spirv-coopt-profile version 1\n" + foreign);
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

TEST_F(ReplayTest, AKilledRunGoesOnWhereItStopped) {
  Run(128 + SIGKILL, compare_, Fault("kill", kSecondKernel, 1));
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "pending"));
  EXPECT_THAT(Run(0, compare_), AllOf(HasSubstr("[2/2] tight"), Not(HasSubstr("[1/2] hot"))));
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "equal"));
}

TEST_F(ReplayTest, TheBudgetGoesToTheHottestKernelFirst) {
  EXPECT_THAT(Run(0, compare_ + "--budget 1e-9"), HasSubstr("budget ran out with 1 matrix kernel"));
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "pending"));
  Run(0, compare_ + "--budget 1e-9");
  EXPECT_THAT(Statuses("compare"), ElementsAre("equal", "equal"));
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
  EXPECT_THAT(refusal("/version", 2), HasSubstr("reads only version 1"));
  EXPECT_THAT(refusal("/kernels/0/name", "../a"), HasSubstr("expected letters"));
  EXPECT_THAT(refusal("/kernels/0/name", "absent"), HasSubstr("absent.spv"));
}

}  // namespace
}  // namespace coopt::test
