// Reports on standard output. On standard error: progress, warnings, and a last word after a crash.
#pragma once

#include <string>

#include "src/runner/measure/progress.hpp"

namespace coopt::bench {

// On a terminal, each step replaces the last. Elsewhere steps are shown only if `log` is set, and
// then when the text before the colon changes, or ten seconds have passed.
void ShowProgress(const std::string& step, bool log);
// Only for the last word after a crash.
void NoteStep(const std::string& step);
void ClearProgress();
inline void LogProgress(const runner::Step& step) { ShowProgress(step.text, true); }

// In whole lines, since the program may be writing too.
void LogRecording(const runner::Step& step);

void Print(const std::string& text);

// `severity` is "error", "warning" or "note".
void Complain(const std::string& severity, const std::string& message);

// A kernel that leaves its buffers takes a CPU driver down with it, and drivers and spirv-opt have
// their own faults. From now on such a crash exits with 1 and names the current step.
void ExplainCrashes();

}  // namespace coopt::bench
