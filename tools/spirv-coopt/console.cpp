#include "tools/spirv-coopt/console.hpp"

#include "src/io/text.hpp"
#include "src/platform/environment.hpp"
#include "src/platform/self.hpp"

namespace coopt::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

bool CanRedraw() {
  return platform::StandardErrorIsTerminal() && platform::GetVariable("TERM") != "dumb";
}

}  // namespace

std::string Diagnostic(std::string_view severity, std::string_view message) {
  while (message.ends_with('\n')) message.remove_suffix(1);
  return "spirv-coopt: " + std::string(severity) + ": " + io::TerminalSafeLines(message) + "\n";
}

void PrintToStandardError(std::string_view text) { platform::WriteStandardError(text); }

Console::Console(std::size_t job_count)
    : total_(job_count), shows_progress_(job_count > 1 && CanRedraw()) {
  if (shows_progress_) PrintToStandardError(ProgressLine());
}

std::string Console::ProgressLine() const {
  return "[" + std::to_string(ended_) + "/" + std::to_string(total_) + "] " +
         std::to_string(changed_) + " changed, " + std::to_string(failed_) + " failed";
}

void Console::JobEnded(const Job& job) {
  const std::scoped_lock lock(mutex_);
  ++ended_;
  std::string text(shows_progress_ ? kEraseLine : "");
  for (const std::string& warning : job.warnings) text += Diagnostic("warning", warning);
  if (!job.ok()) {
    ++failed_;
    text += Diagnostic("error", job.error);
  } else if (job.result.changed) {
    ++changed_;
  }
  if (shows_progress_) text += ProgressLine();
  PrintToStandardError(text);
}

void Console::AllEnded() const {
  if (shows_progress_) {
    PrintToStandardError("\n");
  } else if (total_ > 1 && failed_ > 0) {
    PrintToStandardError(Diagnostic(
        "error", std::to_string(failed_) + " of " + std::to_string(total_) + " files failed"));
  }
}

}  // namespace coopt::cli
