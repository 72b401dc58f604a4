#include "tools/spirv-coopt-bench/console.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "src/io/file.hpp"
#include "src/io/text.hpp"

namespace coopt::bench {
namespace {

char current_step[256] = "starting";
bool progress_shown = false;

void Write(const char* text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text, std::strlen(text));
}

void OnCrash(int /*signal*/) {
  static std::atomic_flag reported;
  while (reported.test_and_set()) pause();  // Another thread is about to exit.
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
  _exit(1);
}

}  // namespace

void ShowProgress(const std::string& step, bool log) {
  const std::string text = io::TerminalSafe(step);
  const std::string heading = text.substr(0, text.find(':'));
  const bool is_new = !std::string_view(current_step).starts_with(heading);
  std::snprintf(current_step, sizeof current_step, "%s", text.c_str());
  if (isatty(STDERR_FILENO) != 0) {
    Write(("\r\x1b[K" + text.substr(0, 78)).c_str());
    progress_shown = true;
  } else if (log && is_new) {
    Write((heading + "\n").c_str());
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
  Write(("spirv-coopt-bench: " + severity + ": " + io::TerminalSafeLines(text) + "\n").c_str());
}

void ExplainCrashes() {
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(signal, OnCrash);
}

}  // namespace coopt::bench
