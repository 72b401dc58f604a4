// Has workers run the suite's workloads, and keeps the reports up to date.
#pragma once

#include "src/runner/suite/suite.hpp"

namespace coopt::runner {

struct SuitePlan {
  std::vector<SuiteEntry> entries;
  std::string folder;  // For the reports. It may be empty.
  bool resume = false;
  bool restart = false;
  Notify notify;
  Progress progress;
};

// `suite` comes with its device, target and settings. If this throws, it has the results so far.
void RunSuite(const SuitePlan& plan, SuiteResult& suite);

// Writes each module and its workload. Returns whether the device can run any.
bool ExportSuite(const SuitePlan& plan, const Fit& fit);

}  // namespace coopt::runner
