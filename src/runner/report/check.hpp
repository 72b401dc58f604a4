// What the simulator found, for a terminal and as JSON.
#pragma once

#include "src/runner/measure/check.hpp"

namespace coopt::runner {

// One launch of one kernel.
struct CheckedLaunch {
  std::string name;   // Of its workload in a recording, or empty.
  std::string banks;  // The target that the conflicts were counted for.
  std::optional<Simulation> simulation;
  std::string error;  // Why there is none.
};

std::string CheckText(const CheckedLaunch& launch);
// For a recording, after each of its launches.
std::string CheckSummary(const std::vector<CheckedLaunch>& launches);
std::string CheckJson(const std::vector<CheckedLaunch>& launches,
                      const std::vector<Schedule>& schedules);

}  // namespace coopt::runner
