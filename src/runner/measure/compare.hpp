// Runs variants of a module on equal inputs: are they the same, and which is faster?
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "coopt/result.hpp"
#include "src/runner/measure/outputs.hpp"
#include "src/runner/measure/progress.hpp"
#include "src/runner/measure/timing.hpp"
#include "src/runner/measure/variant.hpp"
#include "src/vulkan/device.hpp"

namespace coopt::runner {

enum class Outcome {
  kEqual,
  kDifferent,        // From the first variant.
  kWroteNothing,     // So equality proves nothing.
  kUnrepeatable,     // The first variant differs from itself.
  kWrong,            // The first variant disagrees with the host's reference.
  kNothingCompared,  // It wrote something, but equality proves nothing all the same.
};
std::string Name(Outcome outcome);

struct VariantResult {
  std::string name;
  bool identical = false;  // The same words as the first variant.
  bool ran = true;
  std::optional<MadeFor> made_for;
  std::optional<Counts> counts;
  double creation_seconds = 0;
  double first_run_seconds = 0;  // Some drivers compile only then.
  Differences differences;       // From the first run of the first variant.
  bool repeatable = true;

  bool differs() const { return differences.count != 0 || !repeatable; }
  bool agrees() const { return ran && !differs(); }
};

struct Comparison {
  Outcome outcome = Outcome::kEqual;
  std::vector<VariantResult> variants;
  std::uint64_t written = 0;  // Elements that the first variant changed,
  std::uint64_t nans = 0;     // and how many of them are NaN.
  std::string gap;            // Why nothing was compared, and what to give.
  std::string reference_error;
  // Whether the first variant wrote what the program did. Empty unless the workloads are recorded.
  std::optional<bool> matches_program;
  double operations = 0;
  bool restored_inputs = false;    // Before each sample, since the kernel feeds on its own output.
  std::optional<Timing> timing;    // Its candidates are the variants that agree with the first.
  std::vector<std::string> unfit;  // Why launches were left out, one for each.
  double timed_share = 1;          // Of the launches' weight.

  // Null for the first variant, and for any that was not timed.
  const SubjectTiming* TimingOf(std::size_t variant) const;
};

// Says what is wrong with a run's outputs, or nothing.
using Reference =
    std::function<std::string(const std::vector<Bytes>& inputs, const std::vector<Bytes>& outputs)>;

struct CompareOptions {
  TimingOptions timing;  // 0 seconds: do not time.
  Reference reference;
  Progress progress = [](const Step&) {};
  bool is_recorded = false;  // By a program, and so timed with cold caches.
};

// The variants must be valid. Those that agree with the first are timed, if its own outputs hold.
Comparison Compare(vulkan::Device& device, const std::vector<Variant>& variants,
                   const Workload& workload, const CompareOptions& options);

// One of several launches of a pipeline, with the time that a program spent in those like it.
struct WeightedWorkload {
  Workload workload;
  double seconds = 0;
  std::function<void(Plan&)>
      scramble;  // If set, it changes the contents, and the launch is not timed.
};

}  // namespace coopt::runner
