// Looks for the fastest candidate within a budget. Measuring is left to functions, so that tests
// can simulate a device. docs/runner.md has the method.
#pragma once

#include <algorithm>

#include "src/runner/tune/findings.hpp"

namespace coopt::runner {

struct Objection {
  Standing standing;
  std::string text;
};

struct Bench {
  // Each call is a fresh measurement of about so many seconds. The original is the first variant.
  std::function<Comparison(const std::vector<Variant>&, double seconds)> compare;
  // May be empty, or give nothing if the driver does not say.
  std::function<std::optional<double>(const Variant&)> spills;
  std::function<double()> clock;  // Seconds. Empty means the host's steady clock.

  // The next comparison is to have pipelines of its own.
  std::function<void()> forget_pipelines = [] {};
  // What one candidate is likely to add to a measurement, or 0. It is asked once, before the first.
  std::function<double()> pipeline_seconds = [] { return 0.0; };
  // Gets the result that would stand if the search ended now: at the start, and after each
  // measurement.
  std::function<void(const Tuning&)> checkpoint = [](const Tuning&) {};
  // Sees each leader before it is confirmed.
  std::function<std::optional<Objection>(const Candidate&)> vet = [](const Candidate&) {
    return std::nullopt;
  };
};

struct SearchLimits {
  // One measurement and the confirmation are started however small it is.
  double budget = 120;
  double seconds = 5;     // For a measurement that decides. One that only sorts out takes half.
  double least_gain = 0;  // The share of the time that a winner must save.
};

// A length of measurements that leaves the budget room for a whole search.
inline double SecondsWithin(double budget) { return std::clamp(budget / 16, 0.5, 5.0); }

// Throws Error if the original differs from itself, or its outputs prove nothing.
Tuning TuneByTiming(const SearchSpace& space, const Bench& bench, const SearchLimits& limits,
                    const Findings& earlier = {});

}  // namespace coopt::runner
