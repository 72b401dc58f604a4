// Times the real program, in turns as it is and with the layer's changes.
#pragma once

#include "src/runner/measure/progress.hpp"
#include "src/runner/program/environment.hpp"
#include "src/runner/program/metric.hpp"
#include "src/runner/program/program_report.hpp"

namespace coopt::runner {

struct WholeTimingPlan {
  std::vector<std::string> command;
  platform::Variables settings;   // The layer's variables.
  platform::Variables variables;  // The user's, which are a part of the change.
  std::vector<Metric> metrics;
  std::optional<std::uint32_t> pairs;  // Empty: as many as it takes.
  double spare_seconds = 0;            // For more pairs, if the first are too noisy.
  // If set, the runs are kept in this file. Those that are there count too, if they have this key.
  std::filesystem::path journal;
  std::string key;
  Progress progress;
  Notify notify;  // Gets the layer's warnings.
};

// Throws ExitWith if the program fails, or on an interrupt.
ProgramTiming TimeProgram(const WholeTimingPlan& plan, const Environment& environment);

}  // namespace coopt::runner
