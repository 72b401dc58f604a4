// Runs a program under the layer, to record it.
#pragma once

#include "src/runner/measure/progress.hpp"
#include "src/runner/program/environment.hpp"

namespace coopt::runner {

struct RecordPlan {
  std::vector<std::string> command;
  std::string folder;  // It holds no recording.
  std::uint32_t limit_mebibytes = 0;
  // If so, a program that fails cuts the recording short. Ctrl-C does not, once there is a kernel.
  bool must_succeed = false;
  std::string log;  // As for RunProgram.
  Notify notify;
  Progress progress;                   // It is called from another thread.
  std::vector<std::string> variables;  // Those of --env, for the index.
};

// Returns the program's exit status. Throws Error if the recording could not be written.
int RecordProgram(const RecordPlan& plan, const Environment& environment);

// Throws unless the folder is new or empty.
void RequireFreeForRecording(const std::string& folder);

}  // namespace coopt::runner
