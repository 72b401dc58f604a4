// How tuning chooses, with scripted measurements.
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "coopt/coopt.hpp"
#include "coopt/facts.hpp"
#include "src/runner/tune/search.hpp"
#include "tests/support/compile.hpp"

namespace coopt::runner {
namespace {

using testing::ElementsAre;
using enum Standing;

// The ratio to the original of each candidate in one measurement.
using Ratios = std::map<std::string, double>;
constexpr double kBroken = 0;

std::vector<Candidate> Candidates() {
  return {{.variant = {"original", {0}}}, {.variant = {"a", {1}}}, {.variant = {"b", {2}}}};
}

SearchSpace OneAxis() {
  return {{Candidates().size()}, [](const Choice& choice) { return Candidates().at(choice[0]); }};
}

std::vector<Standing> Standings(const Tuning& tuning) {
  std::vector<Standing> standings;
  standings.reserve(tuning.trials.size());
  for (const Trial& trial : tuning.trials) standings.push_back(trial.standing);
  return standings;
}

// Expects exactly these measurements, of exactly these candidates.
Tuning Timed(const std::vector<Ratios>& script, const SearchLimits& limits = {},
             const Findings& earlier = {}) {
  std::size_t calls = 0;
  const auto compare = [&](const std::vector<Variant>& variants, double) {
    const Ratios& ratios = script.at(calls++);
    EXPECT_EQ(variants.size(), ratios.size() + 1);
    Comparison comparison = {.variants = std::vector<VariantResult>(variants.size())};
    Timing timing;
    for (std::size_t i = 1; i < variants.size(); ++i) {
      const double value = ratios.at(variants[i].name);
      const Ratio ratio = {value, value - 0.05, value + 0.05};
      if (value != kBroken) {
        timing.candidates.push_back({value, ratio, Judge(ratio)});
        continue;
      }
      comparison.variants[i].differences.count = 1;
      comparison.outcome = Outcome::kDifferent;
    }
    if (!timing.candidates.empty()) comparison.timing = timing;
    return comparison;
  };
  Tuning tuning = TuneByTiming(OneAxis(), {compare}, limits, earlier);
  EXPECT_EQ(calls, script.size());
  return tuning;
}

TEST(TuneTest, TheFastestWinsOnceConfirmed) {
  const Tuning tuning = Timed({{{"a", 0.9}, {"b", 0.7}}, {{"b", 0.8}}});
  EXPECT_THAT(Standings(tuning), ElementsAre(kOriginal, kFaster, kWinner));
  EXPECT_EQ(tuning.choice().variant.name, "b");
  EXPECT_EQ(tuning.confirmation.value_or(SubjectTiming()).ratio.estimate, 0.8);
}

TEST(TuneTest, WrongOutputsAreRejected) {
  const Tuning tuning = Timed({{{"a", kBroken}, {"b", 0.9}}, {{"b", 0.9}}});
  EXPECT_THAT(Standings(tuning), ElementsAre(kOriginal, kWrongOutputs, kWinner));
  EXPECT_EQ(tuning.chosen, 2);
  EXPECT_EQ(Timed({{{"a", kBroken}, {"b", kBroken}}}).chosen, 0);
  EXPECT_EQ(Timed({{{"a", 0.5}, {"b", 1.1}}, {{"a", kBroken}}}).chosen, 0);
}

TEST(TuneTest, NoSignificantWinGivesTheOriginal) {
  const Tuning tuning = Timed({{{"a", 1.1}, {"b", 1.3}}});
  EXPECT_THAT(Standings(tuning), ElementsAre(kOriginal, kNoWin, kNoWin));
  EXPECT_EQ(tuning.chosen, 0);
  EXPECT_FALSE(tuning.is_too_noisy());
}

TEST(TuneTest, AGainThatIsNeitherShownNorRuledOutIsTimedAgain) {
  EXPECT_EQ(Timed({{{"a", 0.97}, {"b", 1.3}}, {{"a", 0.97}}, {{"a", 0.9}}, {{"a", 0.9}}}).chosen,
            1);
  EXPECT_FALSE(Timed({{{"a", 0.7}, {"b", 1.3}}, {{"a", 0.97}}, {{"a", 1.1}}}).is_too_noisy());

  std::vector<Ratios> endless(7, {{"a", 0.97}});
  endless[0]["b"] = 1.3;
  const Tuning noisy = Timed(endless);
  EXPECT_TRUE(noisy.is_too_noisy());
  EXPECT_EQ(Timed({{{"a", 0.9}}, {{"a", 0.9}}}, {}, ParseFindings(FormatFindings(noisy))).chosen,
            1);
}

TEST(TuneTest, AfterAnUnconfirmedLeaderTheOthersMustShowTheirGainAgain) {
  const Tuning tuning = Timed({{{"a", 0.7}, {"b", 0.9}}, {{"a", 1.1}}, {{"b", 1.1}}});
  EXPECT_THAT(Standings(tuning), ElementsAre(kOriginal, kUnconfirmed, kNoWin));
  EXPECT_EQ(tuning.chosen, 0);
}

TEST(TuneTest, ASearchGoesOnFromItsFindingsAndMeasuresNothingTwice) {
  const SearchLimits no_time = {.budget = 0};
  const Tuning first = Timed({{{"a", 0.7}}, {{"a", 0.8}}}, no_time);
  EXPECT_TRUE(first.is_out_of_budget);
  EXPECT_EQ(first.chosen, 1);
  const Tuning second = Timed({{{"b", 1.3}}}, no_time, ParseFindings(FormatFindings(first)));
  EXPECT_FALSE(second.is_out_of_budget);
  EXPECT_EQ(second.confirmation.value_or(SubjectTiming()).ratio.estimate, 0.8);

  Findings of_other_bytes = ParseFindings(FormatFindings(second));
  ++of_other_bytes.trials.at(0).second;
  EXPECT_EQ(Timed({{{"a", 1.2}}}, {}, of_other_bytes).chosen, 0);
}

TEST(TuneTest, AnOriginalThatProvesNothingIsAnError) {
  for (const Outcome outcome : {Outcome::kWroteNothing, Outcome::kUnrepeatable}) {
    const auto compare = [&](const std::vector<Variant>&, double) {
      return Comparison{.outcome = outcome};
    };
    EXPECT_THROW(TuneByTiming(OneAxis(), {compare}, {}), Error);
  }
}

// Each candidate's cycles and spills. The original has 1000 and 2.
Tuning Estimated(std::array<double, 2> a, std::array<double, 2> b) {
  return TuneByEstimates(Candidates(), [&](const std::vector<Variant>& variants) {
    std::vector<Estimate> estimates;
    for (const Variant& variant : variants) {
      const auto [cycles, spills] = std::array{std::array{1000.0, 2.0}, a, b}.at(variant.words[0]);
      estimates.push_back({.figures = {100, 32, spills, 16, cycles}});
    }
    return estimates;
  });
}

TEST(TuneTest, EstimatesNeedFewerCyclesAndNoMoreSpills) {
  EXPECT_THAT(Standings(Estimated({500, 3}, {900, 2})),
              ElementsAre(kOriginal, kMoreSpills, kWinner));
  EXPECT_EQ(Estimated({800, 2}, {900, 0}).chosen, 1);
  EXPECT_EQ(Estimated({500, 3}, {995, 0}).chosen, 0);
}

TEST(TuneTest, CandidatesAreDistinctAndCoverEveryRecipe) {
  const Words words = test::CompileFile("tests/cases/attention/shared_past_barrier.comp");
  const auto candidates =
      BuildCandidates(words, {.shared = {.assume_in_bounds = true}, .targets = {"nvidia"}});
  EXPECT_EQ(candidates[0].variant.words, words);
  std::set<Words> distinct;
  std::size_t recipes = 0;
  for (const Candidate& candidate : candidates) {
    distinct.insert(candidate.variant.words);
    recipes += 1 + candidate.twins.size();
  }
  EXPECT_EQ(distinct.size(), candidates.size());
  EXPECT_EQ(recipes, 1 + BuiltInTargets().size() + 5);
  ASSERT_GE(candidates.size(), 3);
  EXPECT_EQ(CommandLine(candidates[1].Flags()), "--target nvidia --assume-in-bounds");
}

TEST(TuneTest, TheSpaceAddsWhatTheDeviceAndTheGridAllow) {
  const Words words = test::CompileFile("tests/passes/cases/pad/chosen_for_the_banks.comp");
  const CandidateOptions options = {.targets = {"nvidia"}};
  const auto space_for = [&](const std::array<std::uint32_t, 3>& groups) {
    LaunchLimits limits = {.shared_memory_bytes = 40000};
    limits.AddGrid(groups);
    return SpaceAround({BuildCandidates(words, options), std::nullopt, options}, limits);
  };
  constexpr std::size_t kBands = 4;
  EXPECT_EQ(space_for({8, 1, 1}).sizes[kBands], 3) << "the kernel may make rows of a linear id";
  EXPECT_EQ(space_for({1, 64, 1}).sizes[kBands], 1);
  EXPECT_EQ(space_for({4, 4, 1}).sizes[kBands], 3);
  EXPECT_EQ(
      CommandLine(space_for({64, 64, 1}).build({1, 1, 2, 1, 1, 2}).value_or(Candidate()).Flags()),
      "--target nvidia --shared-memory 40000 --coopt-hint-dont-unroll --coopt --coopt-widen "
      "--coopt-pad=16 --coopt-prefetch --coopt-swizzle=8");
}

TEST(TuneTest, FlagsAreQuotedForAShell) {
  EXPECT_EQ(CommandLine({"--spec", "1=-0.5", "--x=a b'$"}), R"(--spec 1=-0.5 '--x=a b'\''$')");
}

TEST(TargetForDeviceTest, OnlyRdna3HoldsMoreCopiesInAWiderSubgroup) {
  const auto copies = [](const char* target, std::uint32_t size) {
    return OptionsForPipeline({}, {size, false}, {.target = *FindTarget(target)})
        .target.gpus[0]
        .operand_copies;
  };
  EXPECT_EQ(copies("amd-rdna3", 32), 2U);
  EXPECT_EQ(copies("amd-rdna3", 64), 4U);
  EXPECT_EQ(copies("amd-rdna4", 64), 1U);
}

TEST(TargetForDeviceTest, OnlyMesasDriversGetItsHabits) {
  const auto name = [](std::uint32_t vendor, std::uint32_t device, VkDriverId driver) {
    return TargetForDevice(vendor, device, "", driver).name;
  };
  EXPECT_EQ(name(0x10DE, 0x2684, VK_DRIVER_ID_NVIDIA_PROPRIETARY), "nvidia");
  EXPECT_EQ(name(0x10DE, 0x2684, VK_DRIVER_ID_MESA_NVK), "nvk");
  EXPECT_EQ(name(0x1002, 0x744C, VK_DRIVER_ID_AMD_PROPRIETARY), "amd-rdna3");
  EXPECT_EQ(name(0x1002, 0x744C, VK_DRIVER_ID_AMD_OPEN_SOURCE), "amd-rdna3");
  EXPECT_EQ(name(0x1002, 0x744C, VK_DRIVER_ID_MESA_RADV), "radv-rdna3");
  EXPECT_EQ(name(0x1002, 0x7550, VK_DRIVER_ID_MESA_RADV), "radv-rdna4");
  EXPECT_EQ(name(0x1002, 0x7550, VK_DRIVER_ID_MESA_DOZEN), "amd-rdna4");
}

TEST(TargetForDeviceTest, KnowsChipsByNameOrId) {
  EXPECT_EQ(TargetForDevice(0x10DE, 0x2684, "NVIDIA GeForce RTX 4090").name, "nvidia");
  EXPECT_EQ(TargetForDevice(0x1002, 0, "AMD Radeon Graphics (RADV NAVI31)").name, "amd-rdna3");
  EXPECT_EQ(TargetForDevice(0x1002, 0x744C, "AMD Radeon RX 7900 XTX").name, "amd-rdna3");
  EXPECT_EQ(TargetForDevice(0x1002, 0, "AMD Radeon Graphics (RADV GFX1201)").name, "amd-rdna4");
  EXPECT_EQ(TargetForDevice(0x1002, 0x7550, "AMD Radeon RX 9070 XT").name, "amd-rdna4");
  EXPECT_EQ(TargetForDevice(0x1002, 0x73BF, "AMD Radeon RX 6800 (RADV NAVI21)").name, "generic");
  EXPECT_EQ(TargetForDevice(0x13B5, 0x7550, "Another vendor's GFX12").name, "generic");
  EXPECT_EQ(TargetForDevice(0x8086, 0xE20B, "Intel Arc B580").name, "intel");
  EXPECT_EQ(TargetForDevice(0x5143, 0x44050001, "Adreno 830").name, "qualcomm");
  EXPECT_EQ(TargetForDevice(0x10005, 0, "llvmpipe").name, "generic");
}

}  // namespace
}  // namespace coopt::runner
