#include "src/runner/program/record.hpp"

#include "src/formats/recording.hpp"
#include "src/io/file.hpp"
#include "src/platform/files.hpp"
#include "src/runner/worker/interrupts.hpp"

namespace coopt::runner {

namespace fs = std::filesystem;

int RecordProgram(const RecordPlan& plan, const Environment& environment) {
  const fs::path folder = fs::absolute(plan.folder), index = folder / formats::kIndexFile;
  const Environment recording =
      environment.WithLayer({{"COOPT_RECORD", folder.string()},
                             {"COOPT_RECORD_MIB", std::to_string(plan.limit_mebibytes)}});
  const bool is_new = !fs::exists(folder);
  io::CreatePrivateFolder(folder);
  platform::MakePrivate(folder);

  // Should this process be killed too, the index and the journals still make a recording.
  io::WritePrivateFile(
      index, formats::FormatRecording({.command = plan.command, .is_cut_short = true}, 2));
  CatchInterrupts();
  int status = 0;
  try {
    status = RunProgram(plan.command, recording, plan.log);
  } catch (const ExitWith&) {
    fs::remove(index);
    if (is_new) fs::remove(folder);
    throw;
  }
  formats::Recording whole = formats::ReadRecording(folder);
  whole.is_cut_short = plan.must_succeed && (status != 0 || platform::CaughtInterrupt() != 0);
  io::WritePrivateFile(index, FormatRecording(whole, 2));
  std::error_code ignored;
  fs::remove_all(folder / formats::kJournalFolder, ignored);
  return status;
}

void RequireFreeForRecording(const std::string& folder) {
  if (folder.empty()) throw io::Error("-o needs a folder's name");
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw io::Error(folder + " exists and is no empty folder; remove it or choose another");
  }
}

}  // namespace coopt::runner
