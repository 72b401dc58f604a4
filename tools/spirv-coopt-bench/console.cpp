#include "tools/spirv-coopt-bench/console.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "src/io/file.hpp"
#include "src/io/text.hpp"
#include "src/platform/self.hpp"
#include "src/runner/measure/stopwatch.hpp"
#include "src/runner/report/format.hpp"

namespace coopt::bench {
namespace {

char current_step[256] = "starting";
bool progress_shown = false;

void Write(std::string_view text) { platform::WriteStandardError(text); }

void OnCrash() {
  static std::atomic_flag reported;
  while (reported.test_and_set()) reported.wait(true);  // Another thread is about to exit.
  Write(progress_shown ? "\n" : "");
  Write("spirv-coopt-bench: error: crashed at \"");
  Write(current_step);
  Write("\"");
  if (std::strstr(current_step, "optimizing") == nullptr) {
    Write(
        "; the kernel may have left its buffers (check their sizes, the push constants and the "
        "group counts), or else the driver is at fault");
  }
  Write("\n");
  std::_Exit(1);
}

}  // namespace

void NoteStep(const std::string& step) {
  std::snprintf(current_step, sizeof current_step, "%s", io::TerminalSafe(step).c_str());
}

void ShowProgress(const std::string& step, bool log) {
  static std::string last_shown;
  static runner::Stopwatch since_shown;
  NoteStep(step);
  const std::string text = io::TerminalSafe(step);
  if (platform::StandardErrorIsTerminal()) {
    // Without wrapping, so that it stays one line in any width.
    if (text != last_shown || !progress_shown) Write("\r\x1b[K\x1b[?7l" + text + "\x1b[?7h");
    progress_shown = true;
  } else if (log && (!last_shown.starts_with(text.substr(0, text.find(':'))) ||
                     since_shown.seconds() > 10)) {
    Write(text + "\n");
  } else {
    return;
  }
  last_shown = text;
  since_shown = {};
}

void ClearProgress() {
  if (progress_shown) Write("\r\x1b[K");
  progress_shown = false;
}

void LogRecording(const runner::Step& step) {
  platform::WriteStandardError(runner::Line(step.text));
}

void Print(const std::string& text) {
  ClearProgress();
  io::WriteFile("-", text);
}

void Complain(const std::string& severity, const std::string& message) {
  ClearProgress();
  const std::string text = message.substr(0, message.find_last_not_of('\n') + 1);
  Write("spirv-coopt-bench: " + severity + ": " + io::TerminalSafeLines(text) + "\n");
}

void ExplainCrashes() { platform::HandleCrashes(OnCrash); }

}  // namespace coopt::bench
