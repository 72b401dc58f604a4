#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "coopt/options.hpp"
#include "src/runner/suite/catalog.hpp"
#include "src/runner/worker/session.hpp"

namespace coopt::runner {

struct SuiteSelection {
  std::vector<std::string> names;       // Whole names, or patterns with * and ?.
  std::vector<std::string> algorithms;  // Of kStagingAlgorithms.
  bool short_suite = false;
};

// Everything if nothing is chosen. Throws Error for a name that matches nothing.
std::vector<SuiteEntry> SelectEntries(const SuiteSelection& selection);

struct SuiteOptions {
  bool small = false;
  Options optimizer;
  Constants constants = Constants::kAll;
  TimingOptions timing;
  std::set<std::string> left_out;  // Variants that failed in an earlier attempt.
  Progress progress = [](const Step&) {};
};

struct WorkloadResult {
  std::string name;
  std::string description;
  std::string size;
  std::string skipped;                   // Why the device cannot run it.
  std::string error;                     // What went wrong, perhaps with one variant only.
  std::optional<Comparison> comparison;  // The original, spirv-opt -O and ours.

  // "skipped", "error", or the comparison's outcome.
  std::string Status() const;
};

struct SuiteResult {
  DeviceLabel device;
  std::string target;
  std::vector<WorkloadResult> workloads;
  std::vector<std::string> pending;  // Workloads that have yet to run, in that order.
  std::string settings;              // All else that must be equal for two runs to be joined.
};

// Throws if a variant fails. After that, the device may take no more work.
WorkloadResult RunWorkload(vulkan::Device& device, const SuiteEntry& entry,
                           const SuiteOptions& options);

}  // namespace coopt::runner
