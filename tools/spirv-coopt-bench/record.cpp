#include "tools/spirv-coopt-bench/record.hpp"

#include "src/io/file.hpp"
#include "src/platform/files.hpp"
#include "src/platform/self.hpp"
#include "src/runner/report/program.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/interrupts.hpp"

namespace coopt::bench {

namespace fs = std::filesystem;

int RecordProgram(const Arguments& arguments, const Environment& environment,
                  const std::string& log) {
  const fs::path folder = fs::absolute(arguments.recording), index = folder / runner::kIndexFile;
  const Environment recording =
      environment.WithLayer({{"COOPT_RECORD", folder.string()},
                             {"COOPT_RECORD_MIB", std::to_string(arguments.limit_mebibytes)}});
  const bool is_new = !fs::exists(folder);
  io::CreatePrivateFolder(folder);
  platform::MakePrivate(folder);

  // Should this process be killed too, the index and the journals still make a recording.
  io::WritePrivateFile(
      index, runner::FormatRecording({.command = arguments.program, .is_cut_short = true}, 2));
  CatchInterrupts();
  int status = 0;
  try {
    status = RunProgram(arguments.program, recording, log);
  } catch (const ExitWith&) {
    fs::remove(index);
    if (is_new) fs::remove(folder);
    throw;
  }
  runner::Recording whole = runner::ReadRecording(folder);
  // For `record`, ending the program is the way to end the recording.
  whole.is_cut_short =
      arguments.command == Command::kRun && (status != 0 || platform::CaughtInterrupt() != 0);
  io::WritePrivateFile(index, FormatRecording(whole, 2));
  std::error_code ignored;
  fs::remove_all(folder / runner::kJournalFolder, ignored);
  return status;
}

void RequireFreeForRecording(const std::string& folder) {
  if (folder.empty()) throw runner::Error("-o needs a folder's name");
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw runner::Error(folder + " exists and is no empty folder; remove it or choose another");
  }
}

int Record(const Arguments& arguments, const Environment& environment) {
  RequireFreeForRecording(arguments.recording);
  const int status = RecordProgram(arguments, environment);
  const runner::ProgramReport report = {.recording = runner::ReadRecording(arguments.recording)};
  platform::WriteStandardError(ProgramText(report));
  if (!report.recording.kernels.empty())
    Complain("note", arguments.recording + " holds the program's data");
  return status;
}

}  // namespace coopt::bench
