#include "tools/spirv-coopt-bench/record.hpp"

#include "src/io/file.hpp"
#include "src/platform/self.hpp"
#include "src/runner/report/program.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/interrupts.hpp"

namespace coopt::bench {

int RecordProgram(const Arguments& arguments, const Environment& environment,
                  const std::string& log) {
  namespace fs = std::filesystem;
  if (arguments.recording.empty()) throw runner::Error("-o needs a folder's name");
  const fs::path folder = fs::absolute(arguments.recording), index = folder / runner::kIndexFile;
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw runner::Error(arguments.recording +
                        " exists and is no empty folder; remove it or choose another");
  }
  const Environment recording =
      environment.WithLayer({{"COOPT_RECORD", folder.string()},
                             {"COOPT_RECORD_MIB", std::to_string(arguments.limit_mebibytes)}});
  std::error_code error;
  const bool is_new = fs::create_directories(folder, error);
  if (error)
    throw runner::Error("cannot create the folder " + arguments.recording + ": " + error.message());

  // Should this process be killed too, the index and the journals still make a recording.
  io::WriteFile(index, runner::FormatRecording({.command = arguments.program}, 2));
  CatchInterrupts();
  int status = 0;
  try {
    status = RunProgram(arguments.program, recording, log);
  } catch (const ExitWith&) {
    fs::remove(index);
    if (is_new) fs::remove(folder);
    throw;
  }
  io::WriteFile(index, FormatRecording(runner::ReadRecording(folder), 2));
  fs::remove_all(folder / runner::kJournalFolder, error);
  return status;
}

int Record(const Arguments& arguments, const Environment& environment) {
  const int status = RecordProgram(arguments, environment);
  const runner::ProgramReport report = {.recording = runner::ReadRecording(arguments.recording)};
  platform::WriteStandardError(ProgramText(report));
  if (!report.recording.kernels.empty())
    Complain("note", arguments.recording + " holds the program's data");
  return status;
}

}  // namespace coopt::bench
