#include "tools/spirv-coopt-bench/console.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "src/io/file.hpp"
#include "src/io/text.hpp"
#include "src/platform/self.hpp"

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

void ShowProgress(const std::string& step, bool log) {
  const std::string text = io::TerminalSafe(step);
  const std::string heading = text.substr(0, text.find(':'));
  const bool is_new = !std::string_view(current_step).starts_with(heading);
  std::snprintf(current_step, sizeof current_step, "%s", text.c_str());
  if (platform::StandardErrorIsTerminal()) {
    Write("\r\x1b[K" + text.substr(0, 78));
    progress_shown = true;
  } else if (log && is_new) {
    Write(heading + "\n");
  }
}

void ClearProgress() {
  if (progress_shown) Write("\r\x1b[K");
  progress_shown = false;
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
