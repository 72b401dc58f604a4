// What the simulator found: for a terminal, as JSON and as a page.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/runner/check/check.hpp"

namespace coopt::runner {

// One launch of one kernel.
struct CheckedLaunch {
  std::string name;   // Of its workload in a recording, or empty.
  std::string banks;  // The target that the conflicts were counted for.
  std::optional<Simulation> simulation;
  std::string error;   // Why there is none.
  std::string kernel;  // In a recording, its name,
  std::string label;   // and what the program calls it.
};

struct CheckReport {
  std::vector<CheckedLaunch> launches;  // Of a recording, those of the hottest kernel first.
  std::vector<Schedule> schedules;
  bool only_added = false;  // A module's own faults do not decide the outcome.
};

// From the best to the worst.
enum class CheckOutcome {
  kEqual,
  kNothingCompared,
  kFailed,
  kOwnFault,
  kAddsFault,
  kUnexpected,
  kDifferent
};

CheckOutcome OutcomeOf(std::span<const CheckedLaunch> launches, bool only_added);
std::string Name(CheckOutcome outcome);

std::string CheckText(const CheckReport& report);
std::string CheckJson(const CheckReport& report);
std::string CheckHtml(const CheckReport& report);

}  // namespace coopt::runner
