#include "src/runner/program/record.hpp"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

#include "src/formats/recording.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/platform/children.hpp"
#include "src/platform/files.hpp"
#include "src/runner/measure/stopwatch.hpp"
#include "src/runner/program/known_programs.hpp"
#include "src/runner/worker/interrupts.hpp"
#include "src/runner/worker/temporary_folder.hpp"

namespace coopt::runner {
namespace {

// Empty while the journals cannot be read.
std::string TallyOfRecording(const std::filesystem::path& folder) {
  try {
    const Recording so_far = formats::ReadRecording(folder);
    if (so_far.kernels.empty()) return "";
    return std::to_string(so_far.kernels.size()) + " kernels and " +
           std::to_string(so_far.Total().dispatches) + " dispatches so far";
  } catch (const std::runtime_error&) {
    return "";
  }
}

// Seldom, and only while there is news, since the program shares the terminal.
void ReportWhileRecording(const std::stop_token& stop, const RecordPlan& plan) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  std::string last;
  while (!never.wait_for(lock, stop, std::chrono::seconds(10),
                         [&] { return stop.stop_requested(); })) {
    const std::string tally = TallyOfRecording(plan.folder);
    if (!tally.empty() && tally != std::exchange(last, tally))
      plan.progress({"recording: " + tally});
  }
}

// A script may start the real program and end. Returns whether some process is still there.
bool AwaitOrphans(const RecordPlan& plan) {
  constexpr double kSecondsToNotice = 1, kQuietSeconds = 10;
  std::string last;
  bool has_said_so = false;
  for (Stopwatch in_all, quiet; platform::HasChildren();
       std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    if (platform::CaughtInterrupt() != 0) return false;
    if (const std::string tally = TallyOfRecording(plan.folder);
        tally != std::exchange(last, tally))
      quiet = {};
    if (quiet.seconds() > kQuietSeconds) return true;
    if (in_all.seconds() > kSecondsToNotice && !std::exchange(has_said_so, true))
      plan.notify("note",
                  "the program has left processes running; recording goes on until they end, or "
                  "dispatch nothing for 10 s");
  }
  return false;
}

// What was under way at that moment has neither a time nor a copy. A kernel with no other launch
// stays, so that the report knows what it lacks.
void DropUnfinishedLaunches(Recording& recording) {
  for (auto& [name, kernel] : recording.kernels) {
    if (kernel.Replayable().dispatches == 0) continue;
    std::erase_if(kernel.launches, [](const auto& entry) {
      return entry.second.usage.seconds == 0 && entry.second.obstacle == formats::kNotSeenToFinish;
    });
  }
}

// By path, the files that the words name, here or in a folder of PATH.
std::map<std::string, std::string> StampsOf(const std::vector<std::string>& command) {
  std::map<std::string, std::string> stamps;
  std::istringstream folders(platform::ListSeparator() +
                             platform::GetVariable("PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, platform::ListSeparator());) {
    for (const std::string& word : command) {
      const std::filesystem::path file = std::filesystem::path(folder) / word;
      if (const std::string stamp = formats::StampOf(file); !stamp.empty())
        stamps[std::filesystem::absolute(file).string()] = stamp;
    }
  }
  return stamps;
}

}  // namespace

namespace fs = std::filesystem;

int RecordProgram(const RecordPlan& plan, const Environment& environment) {
  const fs::path folder = fs::absolute(plan.folder), index = folder / formats::kIndexFile;
  platform::Variables settings = {{"COOPT_RECORD", folder.string()},
                                  {"COOPT_RECORD_MIB", std::to_string(plan.limit_mebibytes)}};
  for (const auto& variable : NamingVariables()) {
    if (!environment.variables().contains(variable.first)) settings.insert(variable);
  }
  const Environment recording = environment.WithLayer(settings);
  const TemporaryFolder scratch;
  const bool is_new = !fs::exists(folder);
  io::CreatePrivateFolder(folder);
  platform::MakePrivate(folder);
  // Should this process be killed too, the index and the journals still make a recording.
  io::WritePrivateFile(
      index, formats::FormatRecording(
                 {.command = plan.command, .variables = plan.variables, .is_cut_short = true}, 2));

  const std::map<std::string, std::string> named_files = StampsOf(plan.command);
  CatchInterrupts();
  platform::AdoptOrphans();
  LayerRun run;
  bool has_orphans = false;
  try {
    const std::jthread reporter(ReportWhileRecording, std::cref(plan));
    run = RunWithEvents(plan.command, recording, plan.log, scratch / "events");
    has_orphans = AwaitOrphans(plan);
  } catch (const ExitWith&) {
    fs::remove(index);
    if (is_new) fs::remove(folder);
    throw;
  }

  formats::Recording whole = formats::ReadRecording(folder);
  const std::vector<std::string> warnings =
      formats::SummarizeEvents(io::ReadFile(scratch / "events")).warnings;
  if (fs::exists(folder / formats::kJournalFolder / formats::kWriteFailureFile) ||
      (whole.devices == 0 && !warnings.empty())) {
    throw io::Error("the layer could not write the recording to " + plan.folder +
                    (warnings.empty() ? "; is its disk full?" : ": " + warnings[0]));
  }
  const int interrupt = platform::CaughtInterrupt();
  if (interrupt == SIGINT || (interrupt == 0 && run.status == 128 + SIGINT)) {
    DropUnfinishedLaunches(whole);
    whole.was_ended_by_user = !whole.kernels.empty();
  }
  whole.is_cut_short =
      plan.must_succeed && (run.status != 0 || interrupt != 0) && !whole.was_ended_by_user;
  whole.is_cut_short |= std::ranges::any_of(warnings, [](const std::string& warning) {
    return warning.find(formats::kIncomplete) != std::string::npos;
  });
  whole.lacks_children = has_orphans;
  whole.limit_mebibytes = plan.limit_mebibytes;
  // One that the program has changed is an output.
  for (const auto& [path, stamp] : named_files) {
    if (formats::StampOf(path) == stamp) whole.files[path] = stamp;
  }
  if (whole.devices == 0 && !run.layer.was_loaded && interrupt == 0)
    plan.notify("warning", WhyNotLoaded(plan.command, recording));
  io::WritePrivateFile(index, FormatRecording(whole, 2));
  std::error_code ignored;
  fs::remove_all(folder / formats::kJournalFolder, ignored);
  return run.status;
}

void RequireFreeForRecording(const std::string& folder) {
  if (folder.empty()) throw io::Error("-o needs a folder's name");
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw io::Error(folder + " exists and is no empty folder; remove it or choose another");
  }
}

}  // namespace coopt::runner
