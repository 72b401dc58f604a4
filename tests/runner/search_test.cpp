// The search, with the real timing method, on a simulated device and clock.
#include "src/runner/tune/search.hpp"

#include <gmock/gmock.h>

#include <set>

#include "src/runner/worker/agenda.hpp"
#include "tests/runner/noisy_device.hpp"

namespace coopt::runner {
namespace {

constexpr int kRuns = 100;
constexpr double kKernelSeconds = 5e-3;
constexpr double kCompileSeconds = 0.3;

// As many options as SpaceAround gives a large kernel on a large grid: 1,152 candidates.
constexpr std::array<std::size_t, 5> kSizes = {8, 4, 2, 6, 3};

using TimeOf = std::function<double(const Choice&)>;

Choice ChoiceOf(const Variant& variant) { return {variant.words.begin(), variant.words.end()}; }

struct SimulatedRun {
  Tuning tuning;
  double seconds = 0;
  std::set<Choice> timed;

  Choice choice() const { return ChoiceOf(tuning.choice().variant); }
};

SimulatedRun Simulate(int seed, const TimeOf& time_of, const SearchLimits& limits = {},
                      const decltype(Bench::spills)& spills = {}) {
  NoisyDevice device(seed);
  SimulatedRun run;
  // Each pipeline is up to 0.3% off for good, by where its code lies.
  const auto compile = [&](const Variant& variant) {
    device.Wait(kCompileSeconds);
    run.timed.insert(ChoiceOf(variant));
    return device.Kernel(kKernelSeconds * time_of(ChoiceOf(variant)) *
                         (0.997 + 0.006 * device.Uniform()));
  };
  const auto compare = [&](const std::vector<Variant>& variants, double seconds) {
    const Subject baseline = compile(variants[0]), control = compile(variants[0]);
    std::vector<Subject> candidates(variants.size() - 1);
    std::transform(variants.begin() + 1, variants.end(), candidates.begin(), compile);
    return Comparison{.variants = std::vector<VariantResult>(variants.size()),
                      .timing = device.CompareAll(baseline, control, candidates, seconds)};
  };
  const SearchSpace space = {{kSizes.begin(), kSizes.end()}, [](const Choice& choice) {
                               return Candidate{{"", Words(choice.begin(), choice.end())}};
                             }};
  run.tuning = TuneByTiming(space, {compare, spills, [&] { return device.now(); }}, limits);
  run.seconds = device.now();
  return run;
}

// Each option gains up to 12% or loses up to 25%, and each pair of options does so by up to 2%
// more.
class Landscape {
 public:
  explicit Landscape(int seed) {
    NoisyDevice dice(~seed);
    for (std::size_t one = 0; one < kOptions; ++one) {
      factors_[one][one] = 0.88 + 0.37 * dice.Uniform();
      for (std::size_t other = 0; other < one; ++other)
        factors_[one][other] = 0.98 + 0.04 * dice.Uniform();
    }
  }

  double operator()(const Choice& choice) const {
    double time = 1;
    for (std::size_t one = 0; one < choice.size(); ++one) {
      for (std::size_t other = 0; other <= one; ++other) {
        if (choice[one] == 0 || choice[other] == 0) continue;
        time *= factors_[one * kSizes[0] + choice[one]][other * kSizes[0] + choice[other]];
      }
    }
    return time;
  }

  double Optimum(Choice start = {}) const {
    if (start.size() == kSizes.size()) return (*this)(start);
    double least = 1;
    for (start.push_back(0); start.back() < kSizes[start.size() - 1]; ++start.back()) {
      least = std::min(least, Optimum(start));
    }
    return least;
  }

 private:
  static constexpr std::size_t kOptions = kSizes.size() * kSizes[0];
  std::array<std::array<double, kOptions>, kOptions> factors_{};
};

TEST(SearchTest, GetsWithinTwoPercentOfAPlantedOptimumInItsBudget) {
  int close = 0;
  for (int seed = 0; seed < kRuns; ++seed) {
    const Landscape landscape(seed);
    const SimulatedRun run = Simulate(seed, landscape);
    close += landscape(run.choice()) <= 1.02 * landscape.Optimum() ? 1 : 0;
    EXPECT_LE(run.seconds, SearchLimits().budget) << seed;
  }
  RecordProperty("close", close);
  EXPECT_GE(close, 95);
}

TEST(SearchTest, RarelyClaimsAWinnerWhereThereIsNone) {
  int claims = 0;
  for (int seed = 0; seed < kRuns; ++seed) {
    claims += Simulate(seed, [](const Choice&) { return 1; }).tuning.chosen != 0 ? 1 : 0;
  }
  RecordProperty("claims", claims);
  EXPECT_LE(claims, 1);
}

double EachOptionGains(const Choice& choice) {
  return std::pow(0.9, std::ssize(choice) - std::ranges::count(choice, 0U));
}

TEST(SearchTest, ASmallBudgetStillGivesAConfirmedWinner) {
  const SimulatedRun run = Simulate(1, EachOptionGains, {15, SecondsWithin(15)});
  EXPECT_LE(run.seconds, 15);
  EXPECT_TRUE(run.tuning.is_out_of_budget);
  EXPECT_EQ(run.tuning.trials[run.tuning.chosen].standing, Standing::kWinner);
}

TEST(SearchTest, WhatSpillsMoreIsNeverTimed) {
  const auto spills = [](const Variant& variant) { return variant.words[2] != 0 ? 9.0 : 1.0; };
  const SimulatedRun run = Simulate(1, EachOptionGains, {}, spills);
  EXPECT_EQ(std::ranges::count(run.choice(), 0U), 1);
  for (const Choice& choice : run.timed) EXPECT_EQ(choice[2], 0);
}

TEST(SearchTest, AClearLoserIsNotTriedWithOthers) {
  const auto loses = [](const Choice& choice) { return choice[1] == 2; };
  const SimulatedRun run = Simulate(
      1, [&](const Choice& choice) { return loses(choice) ? 1.5 : EachOptionGains(choice); });
  EXPECT_EQ(std::ranges::count_if(run.timed, loses), 1);
}

TEST(AgendaTest, WhatWasNotReachedComesFirstAndMoreTimeOnlyAfterThat) {
  using enum ItemState;
  using Names = std::vector<std::string>;
  EXPECT_EQ(
      WhatIsLeft({{"a", kFailed}, {"b", kUndecided}, {"c", kCutOff}, {"d", kNotReached}}, false),
      (Names{"d", "c", "a"}));
  EXPECT_EQ(WhatIsLeft({{"a", kDone}, {"b", kUndecided}}, false), Names{"b"});
  EXPECT_EQ(WhatIsLeft({{"a", kDone}, {"b", kFailed}}, false), std::nullopt);
  EXPECT_EQ(WhatIsLeft({{"a", kDone}, {"b", kFailed}}, true), Names{"b"});
}

}  // namespace
}  // namespace coopt::runner
