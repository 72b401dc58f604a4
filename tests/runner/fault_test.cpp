// spirv-coopt-bench on a device that fails. faulty_loader.cpp makes it so.
#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/runner/fault_fixture.hpp"

namespace coopt::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class FaultTest : public FaultyDeviceTest {
 protected:
  // The suite's first process only looks at the device, and then each attempt has one.
  static constexpr int kFirstWorkload = 2, kSecondWorkload = 3;
  static constexpr int kKilled = 128 + SIGKILL;
  static constexpr int kOriginal = 1, kStock = 2, kCoopt = 3;

  json Report() const { return json::parse(Get("out/suite.json")); }

  std::vector<std::string> Outcomes() const {
    const json report = Report();
    std::vector<std::string> outcomes;
    for (const json& workload : report["workloads"]) outcomes.push_back(workload["outcome"]);
    return outcomes;
  }

  const std::string one_ = "suite gemm_f16 --device lavapipe --seconds 0.05 -o out ";
  const std::string two_ = one_ + "gemm_int8 ";
};

TEST_F(FaultTest, TheSuiteGoesOnAfterALostDeviceAndRetriesOnRequest) {
  EXPECT_THAT(Run(1, two_, Fault("lose", kFirstWorkload, kOriginal)),
              HasSubstr("gemm_f16: running original: cannot run the kernel: the device was lost"));
  EXPECT_THAT(Outcomes(), ElementsAre("error", "equal"));
  const json kept = Report()["workloads"][1];
  EXPECT_THAT(Run(0, two_ + "--resume"), HasSubstr("1 of 2 workloads are left"));
  EXPECT_THAT(Outcomes(), ElementsAre("equal", "equal"));
  EXPECT_EQ(Report()["workloads"][1], kept);
}

TEST_F(FaultTest, AVariantThatFailsLeavesTheOthersTimed) {
  for (const auto& [kind, culprit] : {std::pair{"crash", kStock}, {"lose", kCoopt}}) {
    fs::remove(folder_ / "counter");
    EXPECT_THAT(Run(1, one_, Fault(kind, kFirstWorkload, culprit)), HasSubstr("failed"));
    EXPECT_THAT(Outcomes(), ElementsAre("error"));
    const json variants = Report()["workloads"][0]["variants"];
    for (const int variant : {kStock, kCoopt}) {
      EXPECT_EQ(variants[variant - 1].contains("ratio"), variant != culprit) << kind;
    }
  }
}

TEST_F(FaultTest, ACandidateThatCrashesTheDriverCostsTuningOnlyItself) {
  Shader("a.spv", "Tile a, b; LOAD(a, src, 0); LOAD(b, src, 0); OUTPUT(a + b, 0);");
  constexpr int kOnlyWorker = 1, kFirstCandidate = 3;  // After the original and its probe.
  EXPECT_THAT(Run(0, "tune a.spv -o best.spv --device lavapipe --seconds 0.02",
                  Fault("crash", kOnlyWorker, kFirstCandidate)),
              AllOf(HasSubstr("'generic' is left out: crashed"),
                    HasSubstr("since it failed on the device: generic."),
                    Not(HasSubstr("No significant win"))));
  EXPECT_TRUE(fs::exists(folder_ / "best.spv"));

  // No second worker could read this module.
  fs::remove(folder_ / "counter");
  EXPECT_THAT(Run(1, "tune - -o piped.spv --device lavapipe --seconds 0.02 <a.spv",
                  Fault("crash", kOnlyWorker, kFirstCandidate)),
              HasSubstr("generic: crashed"));
  EXPECT_FALSE(fs::exists(folder_ / "piped.spv"));
}

TEST_F(FaultTest, AKilledSuiteHasWrittenItsResultsAndResumes) {
  Run(kKilled, two_, Fault("kill", kSecondWorkload, kOriginal));
  EXPECT_THAT(Outcomes(), ElementsAre("equal"));
  EXPECT_EQ(Report()["pending"], json::array({"gemm_int8"}));
  EXPECT_THAT(Get("out/suite.csv"), HasSubstr("gemm_f16"));
  EXPECT_THAT(Get("out/suite.html"), HasSubstr("Yet to run: gemm_int8"));
  const json before = Report();

  EXPECT_THAT(Run(1, two_ + "--fast-math"), HasSubstr("cannot continue; give --restart"));
  EXPECT_EQ(Report(), before);
  EXPECT_THAT(Run(0, two_), AllOf(HasSubstr("[2/2] gemm_int8"), Not(HasSubstr("] gemm_f16"))));
  EXPECT_THAT(Outcomes(), ElementsAre("equal", "equal"));
  EXPECT_EQ(Report()["workloads"][0], before["workloads"][0]);
  EXPECT_TRUE(Report()["pending"].empty());
}

TEST_F(FaultTest, ADeviceThatStaysAwayLeavesTheRestPending) {
  EXPECT_THAT(Run(1, two_, Fault("vanish", kSecondWorkload)), HasSubstr("same command again"));
  EXPECT_THAT(Outcomes(), ElementsAre("equal"));
  EXPECT_EQ(Report()["pending"], json::array({"gemm_int8"}));
}

TEST_F(FaultTest, OnlyAReportIsReplacedUnasked) {
  const std::string skipping = "suite gemm_bf16 --device lavapipe -o out";
  fs::create_directory(folder_ / "out");
  io::WriteFile(folder_ / "out/suite.json", "notes");
  EXPECT_THAT(Run(1, skipping), HasSubstr("--restart"));
  EXPECT_EQ(Get("out/suite.json"), "notes");
  Run(1, skipping + " --restart");
  EXPECT_THAT(Outcomes(), ElementsAre("skipped"));

  io::WriteFile(folder_ / "out/suite.json", R"({"version": 1, "kind": "suite", "workloads": []})");
  EXPECT_THAT(Run(1, skipping + " --resume"), HasSubstr("too old"));
  Run(1, skipping);
  EXPECT_THAT(Outcomes(), ElementsAre("skipped"));
}

TEST_F(FaultTest, PointsOutTheDevicesOwnTarget) {
  Shader("a.spv", "dst[i] = 2.0;");
  const std::string compare = "compare a.spv --device lavapipe --seconds 0";
  EXPECT_THAT(Run(0, compare, Fault("nvidia")),
              AllOf(HasSubstr("Target: generic"), HasSubstr("auto and the layer choose nvidia")));
  EXPECT_THAT(Run(0, compare + " --target auto", Fault("nvidia")),
              AllOf(HasSubstr("Target: nvidia"), Not(HasSubstr("the layer"))));
}

}  // namespace
}  // namespace coopt::test
