// The search, with the real timing method, on a simulated device and clock.
#include "src/runner/tune/search.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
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
  std::size_t timings = 0;  // Of candidates, each time that one was measured.

  Choice choice() const { return ChoiceOf(tuning.choice().variant); }
};

SimulatedRun Simulate(int seed, const TimeOf& time_of, const SearchLimits& limits = {},
                      const decltype(Bench::spills)& spills = {},
                      SearchSpace space = {{kSizes.begin(), kSizes.end()}},
                      const decltype(Bench::vet)& vet = Bench().vet) {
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
    run.timings += variants.size() - 1;
    std::vector<Subject> candidates(variants.size() - 1);
    std::transform(variants.begin() + 1, variants.end(), candidates.begin(), compile);
    return Comparison{.variants = std::vector<VariantResult>(variants.size()),
                      .timing = device.CompareAll(baseline, control, candidates, seconds)};
  };
  space.build = [](const Choice& choice) {
    return Candidate{{"", Words(choice.begin(), choice.end())}};
  };
  run.tuning = TuneByTiming(
      space,
      {.compare = compare, .spills = spills, .clock = [&] { return device.now(); }, .vet = vet},
      limits);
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

// Constants with ten values each. Time rises to all sides of one point, in valleys that run askew.
// Each point is also up to 2% off by itself, and past a cliff it spills.
class Terrain {
 public:
  static constexpr std::size_t kValues = 10;

  Terrain(int seed, std::size_t axes) : seed_(seed) {
    NoisyDevice dice(~seed);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      best_.push_back(1 + 7 * dice.Uniform());
      slopes_.push_back(0.01 + 0.03 * dice.Uniform());
      skews_.push_back(dice.Uniform() - 0.5);
      std::vector<std::size_t>& order = orders_.emplace_back(kValues - 1);
      std::iota(order.begin(), order.end(), 1);
      order.insert(order.begin() + static_cast<int>(kValues * dice.Uniform()), 0);
    }
  }

  SearchSpace Space() const {
    return {std::vector(orders_.size(), kValues), {}, Lattice(orders_, [](const Choice&) {
              return true;
            })};
  }

  double operator()(const Choice& choice) const {
    return Time(choice) / Time(Choice(choice.size()));
  }

  double Optimum(Choice start = {}) const {
    if (start.size() == orders_.size()) return (*this)(start);
    double least = 1;
    for (start.push_back(0); start.back() < kValues; ++start.back())
      least = std::min(least, Optimum(start));
    return least;
  }

 private:
  double Time(const Choice& choice) const {
    const auto off = [&](std::size_t axis) {
      return static_cast<double>(std::ranges::find(orders_[axis], choice[axis]) -
                                 orders_[axis].begin()) -
             best_[axis];
    };
    double time = off(0) + off(1) > 3 ? 1.5 : 1;
    std::uint64_t hash = seed_;
    for (std::size_t axis = 0; axis < choice.size(); ++axis) {
      time +=
          slopes_[axis] * std::pow(off(axis) + skews_[axis] * off((axis + 1) % choice.size()), 2);
      hash = (hash + choice[axis]) * 0x9E3779B97F4A7C15;
      hash ^= hash >> 29;
    }
    return time * (1 + 0.02 * static_cast<double>(hash % 1024) / 1024);
  }

  int seed_;
  std::vector<double> best_, slopes_, skews_;
  std::vector<std::vector<std::size_t>> orders_;
};

constexpr SearchLimits kAmple = {3600, 1};

TEST(SearchTest, GetsWithinThreePercentAmongTenThousandPointsInTwoHundredTimings) {
  int close = 0;
  std::size_t timings = 0;
  for (int seed = 0; seed < kRuns; ++seed) {
    const Terrain terrain(seed, 4);
    const SimulatedRun run = Simulate(seed, terrain, kAmple, {}, terrain.Space());
    close += run.timings <= 200 && terrain(run.choice()) <= 1.03 * terrain.Optimum() ? 1 : 0;
    timings += run.timings;
  }
  RecordProperty("close", close);
  RecordProperty("mean_timings", static_cast<int>(timings / kRuns));
  EXPECT_GE(close, 90);
}

TEST(SearchTest, RarelyClaimsAWinnerAmongConstantsThatAreAllAlike) {
  int claims = 0;
  for (int seed = 0; seed < kRuns; ++seed)
    claims += Simulate(
                  seed, [](const Choice&) { return 1; }, kAmple, {}, Terrain(seed, 4).Space())
                          .tuning.chosen != 0
                  ? 1
                  : 0;
  RecordProperty("claims", claims);
  EXPECT_LE(claims, 1);
}

TEST(SearchTest, AMillionPointsAreNotWalked) {
  const Terrain terrain(1, 6);
  const SimulatedRun run = Simulate(1, terrain, kAmple, {}, terrain.Space());
  EXPECT_FALSE(run.tuning.is_out_of_budget);
  EXPECT_LT(run.timings, 500U);
  EXPECT_LT(terrain(run.choice()), 0.9);
}

TEST(SearchTest, ALeaderThatTheSimulatorRejectsGivesWayToTheNext) {
  const Terrain terrain(1, 2);
  const Choice best = Simulate(1, terrain, kAmple, {}, terrain.Space()).choice();
  const SimulatedRun run =
      Simulate(1, terrain, kAmple, {}, terrain.Space(), [&](const Candidate& leader) {
        return ChoiceOf(leader.variant) == best
                   ? std::optional(Objection{Standing::kAddsFault, "a race"})
                   : std::nullopt;
      });
  EXPECT_NE(run.choice(), best);
  EXPECT_LT(terrain(run.choice()), 1);
}

TEST(LatticeTest, OtherAxesGiveWayToARequirement) {
  const Lattice lattice({{0, 1, 2}, {0, 1, 2}, {0, 1, 2}}, [](const Choice& each) {
    return each[0] == each[1] && each[1] == each[2];
  });
  EXPECT_THAT(lattice.Steps({0, 0, 0}), testing::Each(Choice{1, 1, 1}));
  EXPECT_THAT(lattice.Scattered({0, 0, 0}), testing::SizeIs(3));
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
