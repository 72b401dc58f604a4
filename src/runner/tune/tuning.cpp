#include "src/runner/tune/tuning.hpp"

namespace coopt::runner {
namespace {

double Cycles(const Estimate& estimate) {
  const std::optional<double> cycles = estimate.Figure("cycles");
  if (!cycles) throw Error("the driver gives no statistics on cycles, so nothing can be ranked");
  return *cycles;
}

Standing Weigh(const Estimate& candidate, const Estimate& original) {
  if (candidate.Figure("spills").value_or(0) > original.Figure("spills").value_or(0)) {
    return Standing::kMoreSpills;
  }
  return Cycles(candidate) < (1 - kNegligible) * Cycles(original) ? Standing::kFaster
                                                                  : Standing::kNoWin;
}

}  // namespace

std::string Name(Standing standing) {
  constexpr const char* kNames[] = {"original",   "wrong-outputs", "more-spills",
                                    "no-win",     "faster",        "unconfirmed",
                                    "adds-fault", "not-simulated", "winner"};
  return kNames[static_cast<int>(standing)];
}

Tuning TuneByEstimates(const std::vector<Candidate>& candidates, const EstimateFunction& estimate) {
  std::vector<Variant> variants;
  variants.reserve(candidates.size());
  for (const Candidate& candidate : candidates) variants.push_back(candidate.variant);
  const std::vector<Estimate> estimates = estimate(variants);
  Tuning tuning = {.estimated = true};
  std::size_t leader = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Standing standing = i == 0 ? Standing::kOriginal : Weigh(estimates[i], estimates[0]);
    tuning.trials.push_back(
        {.candidate = candidates[i], .standing = standing, .estimate = estimates[i]});
    if (standing == Standing::kFaster && Cycles(estimates[i]) < Cycles(estimates[leader]))
      leader = i;
  }
  if (leader == 0) return tuning;
  const std::vector<Estimate> again = estimate({variants[0], variants[leader]});
  const bool wins = Weigh(again[1], again[0]) == Standing::kFaster;
  tuning.trials[leader].standing = wins ? Standing::kWinner : Standing::kUnconfirmed;
  if (wins) tuning.chosen = leader;
  return tuning;
}

}  // namespace coopt::runner
