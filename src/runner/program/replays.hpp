// Has workers replay a recording's kernels, within one budget, and keeps the results and the
// profile up to date.
#pragma once

#include "src/runner/measure/progress.hpp"
#include "src/runner/program/program_report.hpp"
#include "src/runner/space/shelf.hpp"

namespace coopt::runner {

struct ReplayPlan {
  Task task = Task::kCompare;
  std::filesystem::path folder;
  std::string profile;

  std::string flags;  // Whatever changes a kernel's result, beside the device.
  double budget = 120;
  std::optional<double> timeout;  // For a dispatch.
  bool resume = false;
  bool restart = false;
  bool keeps_finished = false;  // As `resume`, but what has failed is not tried again.
  Notify notify;
  Progress progress;
  std::vector<SpaceFile> spaces;
  Allowances allowed;
};

ProgramReport ReplayKernels(const ReplayPlan& plan);

}  // namespace coopt::runner
