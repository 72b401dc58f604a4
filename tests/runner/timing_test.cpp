// The device and the clock are simulated, so these tests give the same answer on any machine.
#include "src/runner/measure/timing.hpp"

#include <gmock/gmock.h>

#include <map>

#include "tests/runner/noisy_device.hpp"

namespace coopt::runner {
namespace {

using testing::HasSubstr;

struct Trials {
  std::map<Verdict, int> verdicts;
  int covered = 0;  // Intervals that hold the true ratio.
};

Trials RunTrials(double ratio, double disturbed) {
  Trials trials;
  for (int seed = 0; seed < 100; ++seed) {
    NoisyDevice device(seed, disturbed);
    const SubjectTiming result =
        device.Compare(device.Kernel(3e-4), device.Kernel(3e-4), device.Kernel(3e-4 * ratio), 2)
            .candidates[0];
    ++trials.verdicts[result.verdict];
    trials.covered += result.ratio.low <= ratio && ratio <= result.ratio.high ? 1 : 0;
  }
  return trials;
}

TEST(Timing, EqualKernelsRarelyGetAFalseVerdict) {
  for (const double disturbed : {0.1, 0.5, 0.9}) {
    Trials trials = RunTrials(1, disturbed);
    EXPECT_LE(trials.verdicts[Verdict::kFaster] + trials.verdicts[Verdict::kSlower], 2)
        << disturbed;
    EXPECT_GE(trials.covered, 95) << disturbed;
  }
}

TEST(Timing, FindsAPlantedSlowdownOfThreePercent) {
  for (const double disturbed : {0.1, 0.4}) {
    Trials trials = RunTrials(1.03, disturbed);
    EXPECT_GE(trials.verdicts[Verdict::kSlower], 90) << disturbed;
    EXPECT_GE(trials.covered, 95) << disturbed;
  }
}

TEST(Timing, DroppingDisturbedRoundsDoesNotBiasALargeRatio) {
  EXPECT_GE(RunTrials(0.5, 0.4).covered, 95);
}

TEST(Timing, GivenTimeTellsTwoPercentFromNone) {
  NoisyDevice device(1);
  const Subject kernel = device.Kernel(1e-5);
  EXPECT_EQ(device.Compare(kernel, kernel, kernel, 5).candidates[0].verdict, Verdict::kSame);
  const Timing timing = device.Compare(kernel, kernel, device.Kernel(0.98e-5), 5);
  EXPECT_EQ(timing.candidates[0].verdict, Verdict::kFaster);
  EXPECT_NEAR(timing.baseline_seconds, 1e-5, 2e-7);
  EXPECT_TRUE(timing.steady);
}

TEST(Timing, ABiasedControlVoidsSmallEffectsOnly) {
  NoisyDevice device(2);
  const auto verdict = [&](double seconds) {
    return device.Compare(device.Kernel(1e-3), device.Kernel(1.04e-3), device.Kernel(seconds), 3)
        .candidates[0]
        .verdict;
  };
  EXPECT_EQ(verdict(0.975e-3), Verdict::kInconclusive);
  EXPECT_EQ(verdict(1e-3), Verdict::kInconclusive);
  EXPECT_EQ(verdict(0.8e-3), Verdict::kFaster);
}

TEST(Timing, LengthensSamplesUntilOverheadVanishes) {
  NoisyDevice device(3);
  const Subject kernel = device.Kernel(1e-4, 1e-3);
  const Timing timing = device.Compare(kernel, kernel, kernel, 5);
  EXPECT_EQ(timing.doubt, "");
  EXPECT_GE(timing.dispatches, 32);
}

TEST(Timing, GivesNoVerdictIfTimeIgnoresTheWork) {
  NoisyDevice device(4);
  const Subject kernel = device.Kernel(0, 2e-3);
  const Timing timing = device.Compare(kernel, kernel, device.Kernel(0, 1e-3));
  EXPECT_THAT(timing.doubt, HasSubstr("twice the dispatches"));
  EXPECT_EQ(timing.candidates[0].verdict, Verdict::kInconclusive);
}

TEST(Ratio, MatchesWilcoxonsTable) {
  // With 10 pairs, the 99% interval drops at most 3 of the 55 averages at each end.
  std::vector<double> times;
  for (const double logarithm : {1, 2, 4, 8, 16, 32, 64, 128, 256, 512}) {
    times.push_back(std::exp(logarithm / 1000));
  }
  const Ratio ratio = EstimateRatio(times, std::vector<double>(10, 1));
  EXPECT_NEAR(std::log(ratio.low), 0.001 + 0.0005, 1e-9);
  EXPECT_NEAR(std::log(ratio.estimate), 0.064, 1e-9);
  EXPECT_NEAR(std::log(ratio.high), 0.384, 1e-9);
}

}  // namespace
}  // namespace coopt::runner
