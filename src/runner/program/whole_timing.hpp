// Times the real program, in turns without the layer and with it.
#pragma once

#include "src/runner/measure/progress.hpp"
#include "src/runner/program/environment.hpp"
#include "src/runner/program/program_report.hpp"

namespace coopt::runner {

struct WholeTimingPlan {
  std::vector<std::string> command;
  std::map<std::string, std::string> settings;  // The layer's variables.
  std::optional<std::uint32_t> pairs;           // Empty: as many as it takes.
  std::filesystem::path scratch;                // A private folder.
  Progress progress;
  Notify notify;  // Gets the layer's warnings.
};

// Throws ExitWith if the program fails, or on an interrupt.
ProgramTiming TimeProgram(const WholeTimingPlan& plan, const Environment& environment);

}  // namespace coopt::runner
