#include "src/runner/tune.hpp"

#include <algorithm>

namespace coopt::runner {
namespace {

Tuning Start(const std::vector<Candidate>& candidates) {
  Tuning tuning;
  for (const Candidate& candidate : candidates) tuning.trials.push_back({.candidate = candidate});
  tuning.trials.at(0).standing = Standing::kOriginal;
  return tuning;
}

std::vector<Trial*> Contenders(Tuning& tuning) {
  std::vector<Trial*> trials;
  for (Trial& trial : tuning.trials) {
    if (trial.standing != Standing::kWrongOutputs) trials.push_back(&trial);
  }
  return trials;
}

std::vector<Variant> VariantsOf(const std::vector<Trial*>& trials) {
  std::vector<Variant> variants;
  variants.reserve(trials.size());
  for (const Trial* trial : trials) variants.push_back(trial->candidate.variant);
  return variants;
}

// The cheapest of those that beat the original, or null.
Trial* Leader(Tuning& tuning, const std::function<double(const Trial&)>& cost) {
  Trial* leader = nullptr;
  for (Trial& trial : tuning.trials) {
    if (trial.standing != Standing::kFaster) continue;
    if (leader == nullptr || cost(trial) < cost(*leader)) leader = &trial;
  }
  return leader;
}

void Conclude(Tuning& tuning, Trial& leader, bool confirmed) {
  leader.standing = confirmed ? Standing::kWinner : Standing::kUnconfirmed;
  if (confirmed) tuning.chosen = static_cast<std::size_t>(&leader - tuning.trials.data());
}

// Compares the trials, and marks those with wrong outputs. The timing is of the rest.
std::optional<Timing> CheckAndTime(const std::vector<Trial*>& trials,
                                   const CompareFunction& compare) {
  const Comparison comparison = compare(VariantsOf(trials));
  if (comparison.outcome == Outcome::kWroteNothing) {
    throw Error("the kernel wrote nothing, so no candidate can be checked; describe its launch");
  }
  if (comparison.outcome == Outcome::kUnrepeatable || comparison.outcome == Outcome::kWrong) {
    throw Error("the original's own outputs are unreliable, so no candidate can be checked");
  }
  for (std::size_t i = 1; i < trials.size(); ++i) {
    if (comparison.variants[i].differs()) trials[i]->standing = Standing::kWrongOutputs;
  }
  return comparison.timing;
}

std::optional<double> Figure(const Estimate& estimate, std::string_view name) {
  return estimate.figures.at(std::ranges::find(kFigures, name) - kFigures.begin());
}

double Cycles(const Estimate& estimate) {
  const std::optional<double> cycles = Figure(estimate, "cycles");
  if (!cycles) throw Error("the driver gives no statistics on cycles, so nothing can be ranked");
  return *cycles;
}

Standing Weigh(const Estimate& candidate, const Estimate& original) {
  if (Figure(candidate, "spills").value_or(0) > Figure(original, "spills").value_or(0)) {
    return Standing::kMoreSpills;
  }
  return Cycles(candidate) < (1 - kNegligible) * Cycles(original) ? Standing::kFaster
                                                                  : Standing::kNoWin;
}

}  // namespace

std::string Name(Standing standing) {
  constexpr const char* kNames[] = {"original", "wrong-outputs", "more-spills", "no-win",
                                    "faster",   "unconfirmed",   "winner"};
  return kNames[static_cast<int>(standing)];
}

Tuning TuneByTiming(const std::vector<Candidate>& candidates, const CompareFunction& compare,
                    double least_gain) {
  const auto wins = [&](const SubjectTiming& measured) {
    return measured.verdict == Verdict::kFaster && measured.ratio.estimate < 1 - least_gain;
  };
  Tuning tuning = Start(candidates);
  if (candidates.size() == 1) return tuning;
  std::optional<Timing> timing = CheckAndTime(Contenders(tuning), compare);
  if (!timing) return tuning;
  const std::vector<Trial*> trials = Contenders(tuning);
  tuning.original_seconds = timing->baseline_seconds;
  tuning.doubt = timing->doubt;
  for (std::size_t i = 1; i < trials.size(); ++i) {
    const SubjectTiming& measured = timing->candidates[i - 1];
    trials[i]->timing = measured;
    if (wins(measured)) trials[i]->standing = Standing::kFaster;
  }

  // Only the leader gets a second chance: each further one would be a chance for noise to win.
  Trial* leader = Leader(tuning, [](const Trial& trial) {
    return trial.timing.value_or(SubjectTiming()).ratio.estimate;
  });
  if (leader == nullptr) return tuning;
  timing = CheckAndTime({trials[0], leader}, compare);
  if (!timing) return tuning;
  tuning.doubt = timing->doubt;
  tuning.confirmation = timing->candidates[0];
  Conclude(tuning, *leader, wins(timing->candidates[0]));
  return tuning;
}

Tuning TuneByEstimates(const std::vector<Candidate>& candidates, const EstimateFunction& estimate) {
  Tuning tuning = Start(candidates);
  tuning.estimated = true;
  const std::vector<Trial*> trials = Contenders(tuning);
  const std::vector<Estimate> estimates = estimate(VariantsOf(trials));
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i]->estimate = estimates[i];
    if (i != 0) trials[i]->standing = Weigh(estimates[i], estimates[0]);
  }
  Trial* leader = Leader(
      tuning, [](const Trial& trial) { return Cycles(trial.estimate.value_or(Estimate())); });
  if (leader == nullptr) return tuning;
  const std::vector<Estimate> again = estimate(VariantsOf({trials[0], leader}));
  Conclude(tuning, *leader, Weigh(again[1], again[0]) == Standing::kFaster);
  return tuning;
}

}  // namespace coopt::runner
