#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "coopt/options.hpp"
#include "src/runner/suite/catalog.hpp"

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
  bool late_spec = false;  // Keep the constants' values from the optimizer.
  TimingOptions timing;
  std::function<void(const std::string& step)> progress;
};

struct WorkloadResult {
  std::string name;
  std::string description;
  std::string size;
  std::string skipped;                   // Why the device cannot run it,
  std::string error;                     // or what went wrong,
  std::optional<Comparison> comparison;  // or: the original, spirv-opt -O and ours.

  // "skipped", "error", or the comparison's outcome.
  std::string Status() const;
};

struct SuiteResult {
  const vulkan::DeviceInfo* device = nullptr;
  std::string target;
  std::vector<WorkloadResult> workloads;
};

// A workload that fails is recorded, and the rest still run.
SuiteResult RunSuite(vulkan::Device& device, const std::vector<SuiteEntry>& entries,
                     const SuiteOptions& options);

}  // namespace coopt::runner
