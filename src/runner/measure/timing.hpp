// Times kernels against a baseline. It knows nothing of Vulkan, so that tests can simulate noise.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "src/runner/measure/ratio.hpp"

namespace coopt::runner {

// Runs so many dispatches and returns the seconds that they took.
using Subject = std::function<double(std::uint32_t dispatches)>;

// By the steady clock.
double HostSeconds();

struct TimingOptions {
  // Measuring ends sooner once every interval is narrow, and later if the fewest rounds need it.
  double seconds = 5;
  std::uint64_t seed = 0;         // For the order within rounds.
  std::function<double()> clock;  // Seconds. Empty means the host's steady clock.
  // Each subject times its dispatches one by one, and chooses their number itself.
  bool is_one_by_one = false;
};

struct SubjectTiming {
  double seconds = 0;  // The median, for one dispatch.
  Ratio ratio;         // To the baseline.
  Verdict verdict = Verdict::kInconclusive;
};

struct Timing {
  double baseline_seconds = 0;
  SubjectTiming control;
  std::vector<SubjectTiming> candidates;
  std::uint32_t rounds = 0;
  std::uint32_t dispatches = 0;  // In one sample.
  bool steady = false;           // Whether the warm-up settled before its time ran out.
  double doubling = 0;           // What twice the dispatches cost, as a ratio.
  std::string doubt;             // If set, the reason why every verdict is inconclusive.
};

// `control` must be the baseline's module in a pipeline of its own.
Timing Measure(const Subject& baseline, const Subject& control,
               const std::vector<Subject>& candidates, const TimingOptions& options);

}  // namespace coopt::runner
