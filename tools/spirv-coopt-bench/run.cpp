#include "tools/spirv-coopt-bench/run.hpp"

#include <filesystem>
#include <functional>

#include "src/driver/hash.hpp"
#include "src/formats/profile_file.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/platform/files.hpp"
#include "src/runner/measure/stopwatch.hpp"
#include "src/runner/program/record.hpp"
#include "src/runner/program/renewal.hpp"
#include "src/runner/program/whole_timing.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/program.hpp"
#include "src/runner/tune/candidates.hpp"
#include "src/runner/worker/interrupts.hpp"
#include "src/runner/worker/temporary_folder.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/exec.hpp"
#include "tools/spirv-coopt-bench/replay.hpp"
#include "tools/spirv-coopt-bench/status.hpp"

namespace coopt::bench {
namespace {

namespace fs = std::filesystem;
using runner::Environment;
using runner::Error;

// Beside the profile, since the folder for temporary files may be memory, and the same command has
// to find it again.
std::string DefaultRecordingFolder(const Arguments& arguments) {
  const std::string all =
      runner::CommandLine(arguments.program) + runner::CommandLine(arguments.variables);
  return arguments.profile + "." + FormatHash(Hash(all)).substr(8) + ".recording";
}

runner::WholeTimingPlan TimingPlanOf(const Arguments& arguments) {
  runner::WholeTimingPlan plan = {.command = arguments.program,
                                  .pairs = arguments.runs,
                                  .progress = LogProgress,
                                  .notify = Complain};
  plan.settings = LayerSettings(arguments);
  plan.variables = UsersVariables(arguments);
  for (const std::string& pattern : arguments.metrics) plan.metrics.emplace_back(pattern);
  return plan;
}

class WholeRun {
 public:
  WholeRun(Arguments arguments, const Environment& environment)
      : arguments_(std::move(arguments)),
        environment_(environment),
        owns_recording_(arguments_.recording.empty()),
        timing_(TimingPlanOf(arguments_)) {}

  runner::ProgramReport Run() {
    if (arguments_.tunes) return Tune();
    const runner::ProgramTiming timing = TimeProgram(timing_, environment_);
    return {.recording = {.command = arguments_.program},
            .profile = arguments_.profile,
            .timing = timing};
  }

 private:
  runner::ProgramReport Tune() {
    if (owns_recording_) arguments_.recording = DefaultRecordingFolder(arguments_);
    if (!fs::exists(fs::path(arguments_.recording) / formats::kIndexFile))
      runner::RequireFreeForRecording(arguments_.recording);
    const bool is_new = !fs::exists(arguments_.recording);
    io::CreatePrivateFolder(arguments_.recording);
    // The same command may be running twice. The layer and the profile lock other folders.
    const bool holds_profile =
        fs::equivalent(arguments_.recording, fs::absolute(arguments_.profile).parent_path());
    const std::shared_ptr<void> lock =
        holds_profile ? nullptr : platform::LockFolder(arguments_.recording);
    try {
      Record();
    } catch (const std::runtime_error&) {
      std::error_code holds_more;
      if (is_new) fs::remove(arguments_.recording, holds_more);
      if (is_new) RemoveOwnRecording();
      throw;
    }
    try {
      runner::ProgramReport report = SearchAndTime();
      report.reuses_recording = is_reused_;
      if (report.CanGoOn()) {
        report.kept_in = arguments_.recording;
      } else {
        fs::remove(timing_.journal);
        RemoveOwnRecording();
      }
      return report;
    } catch (const std::runtime_error&) {
      Complain("note", "the same command goes on from here; until then, " + arguments_.recording +
                           " holds the program's data");
      throw;
    }
  }

  runner::ProgramReport SearchAndTime() {
    timing_.journal =
        formats::PathWithin(arguments_.recording, fs::path(formats::kResultsFolder) / "runs.json");
    if (arguments_.restart) fs::remove(timing_.journal);
    const runner::Stopwatch clock;
    runner::ProgramReport report =
        ReplayKernels(arguments_, /*keeps_finished=*/fs::exists(timing_.journal));
    // With nothing changed, a difference could only be noise.
    const bool has_change = report.Count(runner::KernelStatus::kWinner) != 0 ||
                            (!timing_.variables.empty() && report.recording.devices != 0);
    if (!has_change || report.recording.was_ended_by_user || arguments_.runs == 0U) return report;

    timing_.spare_seconds = arguments_.budget - clock.seconds();
    timing_.key = report.settings + FormatProfile(formats::ReadProfile(arguments_.profile)) +
                  runner::CommandLine(arguments_.variables);
    // So that a run which is cut off in its first pair keeps the search.
    if (!fs::exists(timing_.journal)) io::WritePrivateFile(timing_.journal, "{}");
    report.timing = TimeProgram(timing_, environment_);
    return report;
  }

  void RemoveOwnRecording() const {
    if (!owns_recording_ || !fs::exists(arguments_.recording)) return;
    formats::EmptyRecording(arguments_.recording);
    std::error_code holds_more;
    fs::remove(fs::path(arguments_.recording) / formats::kIndexFile, holds_more);
    fs::remove(arguments_.recording, holds_more);
  }

  void Record() {
    const fs::path folder = arguments_.recording;
    if (!fs::exists(folder / formats::kIndexFile)) return RecordInto(folder);
    const formats::Recording earlier = formats::ReadRecording(folder);
    if (earlier.command != arguments_.program || earlier.variables != arguments_.variables)
      throw Error(arguments_.recording +
                  " is a recording of another command; choose another folder");
    const std::string why = owns_recording_ && arguments_.restart
                                ? "is dropped by --restart"
                                : runner::WhyOutdated(folder, earlier, arguments_.limit_mebibytes);
    is_reused_ = why.empty();
    if (is_reused_) return Complain("note", "using the recording in " + arguments_.recording);
    Complain("note", "the recording in " + arguments_.recording + " " + why +
                         ", so the program is recorded again");
    runner::ReplaceRecording(folder, std::bind_front(&WholeRun::RecordInto, this));
  }

  void RecordInto(const fs::path& folder) const {
    LogRecording(
        {"recording: if the program does not end by itself, press Ctrl-C once it has done its "
         "usual work"});
    // JSON has standard output to itself.
    const runner::TemporaryFolder scratch;
    const std::string log = arguments_.json ? scratch / "output" : "";
    const int status =
        RecordProgram({arguments_.program, folder.string(), arguments_.limit_mebibytes,
                       /*must_succeed=*/true, log, Complain, LogRecording, arguments_.variables},
                      environment_.With(timing_.variables));
    if (formats::ReadRecording(folder).was_ended_by_user) {
      platform::ForgetInterrupt();
    } else {
      runner::RequireSuccess(status, "while it was recorded", log);
    }
  }

  Arguments arguments_;
  const Environment& environment_;
  const bool owns_recording_;
  bool is_reused_ = false;
  runner::WholeTimingPlan timing_;
};

}  // namespace

int RunWholeProgram(const Arguments& given, const Environment& environment) {
  Arguments arguments = given;
  if (arguments.tunes) {
    if (arguments.profile.empty())
      arguments.profile = fs::path(arguments.program[0]).filename().string() + ".profile";
    if (arguments.html.empty()) arguments.html = arguments.profile + ".html";
  } else if (!arguments.profile.empty() && !fs::exists(arguments.profile)) {
    throw Error(arguments.profile + " does not exist; add --tune to make it");
  }
  CheckReplayOutputs(arguments);
  platform::CatchInterrupts();
  const runner::ProgramReport report = WholeRun(arguments, environment).Run();
  Publish(arguments, report);
  if (arguments.tunes && report.recording.devices == 0) throw Error("nothing was recorded");
  return kEqual;
}

int Record(const Arguments& arguments, const Environment& environment) {
  runner::RequireFreeForRecording(arguments.recording);
  const int status =
      runner::RecordProgram({arguments.program, arguments.recording, arguments.limit_mebibytes,
                             false, "", Complain, LogRecording},
                            environment);
  const runner::ProgramReport report = {.recording = formats::ReadRecording(arguments.recording)};
  platform::WriteStandardError(ProgramText(report));
  if (!report.recording.kernels.empty())
    Complain("note", arguments.recording + " holds the program's data");
  return status;
}

}  // namespace coopt::bench
