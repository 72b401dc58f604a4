// What came of choosing among candidates, and the choice by a compiler's estimates.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/runner/machine_code/estimate.hpp"
#include "src/runner/measure/compare.hpp"
#include "src/runner/tune/candidates.hpp"

namespace coopt::runner {

enum class Standing {
  kOriginal,
  kWrongOutputs,
  kMoreSpills,
  kNoWin,
  kFaster,        // Than the original, but another was faster still.
  kUnconfirmed,   // It led, and the fresh measurement did not bear that out.
  kAddsFault,     // In the simulator.
  kNotSimulated,  // So it cannot win.
  kWinner,
};
std::string Name(Standing standing);

struct Trial {
  Candidate candidate;
  Standing standing = Standing::kNoWin;
  std::optional<SubjectTiming> timing;
  std::optional<Estimate> estimate;
  bool is_undecided = false;  // Its timing neither shows a gain nor rules one out.
  // For a search that goes on.
  Choice choice;                              // The first that gave its bytes.
  std::optional<SubjectTiming> confirmation;  // Its latest.
  double seconds = 0;                         // Of its longest measurement.
  bool has_raced = false;
  bool needs_tolerance = false;
  bool is_vetted = false;
  std::string objection;  // The simulator's.

  bool is_rejected() const {
    return standing == Standing::kWrongOutputs || standing == Standing::kAddsFault ||
           standing == Standing::kNotSimulated;
  }
};

inline constexpr const char* kOutOfBudget =
    "the search stopped early; a larger --budget tries more";
inline constexpr const char* kTooNoisyToTell =
    "a timing could neither show a gain nor rule one out; quieten the machine, or give more "
    "--seconds";

struct Tuning {
  bool estimated = false;     // If so, nothing ran and no outputs were checked.
  std::vector<Trial> trials;  // The original comes first.
  std::size_t chosen = 0;
  double original_seconds = 0;  // For one dispatch; 0 if it was not timed.
  // The leader's second timing. Unlike its first, being picked as the best has not biased it.
  std::optional<SubjectTiming> confirmation;
  std::string doubt;                  // Why the timings gave no verdict, if so.
  bool is_out_of_budget = false;      // There was more to try.
  std::vector<std::string> left_out;  // Candidates that took the driver down, and have no trial.
  double pipeline_seconds = 0;        // The most that one candidate has added to a measurement.
  std::vector<Remark> refusals;       // Why padding or prefetch gave nothing to try.
  bool has_open_constants = false;
  std::optional<Point> own_point;              // If a space was searched.
  std::map<std::string, std::string> unbuilt;  // Why points of it were not tried, by their names.

  // Without a winner, whether a quieter machine might find one.
  bool is_too_noisy() const {
    return chosen == 0 && std::ranges::any_of(trials, &Trial::is_undecided);
  }
  const Candidate& choice() const { return trials[chosen].candidate; }
};

using EstimateFunction = std::function<std::vector<Estimate>(const std::vector<Variant>&)>;

// Throws Error if the driver does not estimate cycles.
Tuning TuneByEstimates(const std::vector<Candidate>& candidates, const EstimateFunction& estimate);

}  // namespace coopt::runner
