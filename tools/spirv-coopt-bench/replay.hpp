// `compare`, `stats` and `tune` on a recording.
#pragma once

#include "src/runner/program/program_report.hpp"
#include "src/runner/worker/messages.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// Throws if a profile or a page could not be written, or would replace something else; or if a
// space has a mistake.
void CheckReplayOutputs(const Arguments& arguments);

// Takes the kernels hottest first, until the budget is spent. Tuning keeps the profile up to date.
runner::ProgramReport ReplayKernels(const Arguments& arguments, bool keeps_finished = false);

// On standard output, and as a page if one is asked for. After a win, the last line is a command.
void Publish(const Arguments& arguments, runner::ProgramReport report);

// The whole command. Returns the exit status.
int Replay(const Arguments& arguments);

// In a worker.
std::string WorkOnKernel(const Arguments& arguments, const runner::Request& request,
                         const runner::Progress& progress, const runner::Send& send);

}  // namespace coopt::bench
