// Runs a program under the layer, to record it.
#pragma once

#include "src/runner/program/environment.hpp"

namespace coopt::runner {

struct RecordPlan {
  std::vector<std::string> command;
  std::string folder;  // It holds no recording.
  std::uint32_t limit_mebibytes = 0;
  // If not, ending the program is the way to end the recording, and does not cut it short.
  bool must_succeed = false;
  std::string log;  // As for RunProgram.
};

// Returns the program's exit status.
int RecordProgram(const RecordPlan& plan, const Environment& environment);

// Throws unless the folder is new or empty.
void RequireFreeForRecording(const std::string& folder);

}  // namespace coopt::runner
