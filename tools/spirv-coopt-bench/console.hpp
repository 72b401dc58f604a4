// Reports on standard output. On standard error: progress, warnings, and a last word after a crash.
#pragma once

#include <string>

namespace coopt::bench {

// On a terminal, each step replaces the last. Elsewhere steps are shown only if `log` is set, and
// then once for each text before a colon.
void ShowProgress(const std::string& step, bool log);
void ClearProgress();

void Print(const std::string& text);

// `severity` is "error", "warning" or "note".
void Complain(const std::string& severity, const std::string& message);

// A kernel that leaves its buffers takes a CPU driver down with it, and drivers and spirv-opt have
// their own faults. From now on such a crash exits with 1 and names the current step.
void ExplainCrashes();

}  // namespace coopt::bench
