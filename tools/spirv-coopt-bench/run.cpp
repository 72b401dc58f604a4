#include "tools/spirv-coopt-bench/run.hpp"

#include "src/driver/pipeline.hpp"
#include "src/formats/recording_files.hpp"
#include "src/platform/files.hpp"
#include "src/runner/program/record.hpp"
#include "src/runner/program/whole_timing.hpp"
#include "src/runner/report/program.hpp"
#include "src/runner/worker/interrupts.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/replay.hpp"
#include "tools/spirv-coopt-bench/status.hpp"

namespace coopt::bench {
namespace {

namespace fs = std::filesystem;
using runner::Environment;
using runner::Error;

// Only its owner can read it, which suits a program's data.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(platform::MakePrivateFolder("spirv-coopt-")) {}
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  fs::path path() const { return fs::absolute(path_); }

 private:
  std::string path_;
};

// A flag overrides the variable that it stands for.
std::map<std::string, std::string> LayerSettings(const Arguments& arguments) {
  const Options& options = arguments.optimizer;
  std::map<std::string, std::string> settings;
  if (options.fast_math) settings["COOPT_FAST_MATH"] = "1";
  if (options.assume_bindings_alias || options.assume_bindings_distinct) {
    settings["COOPT_ASSUME_BINDINGS_ALIAS"] = options.assume_bindings_alias ? "1" : "0";
    settings["COOPT_ASSUME_BINDINGS_DISTINCT"] = options.assume_bindings_distinct ? "1" : "0";
  }
  if (!arguments.profile.empty()) {
    settings["COOPT_PROFILE"] = fs::absolute(arguments.profile).string();
    return settings;
  }
  if (arguments.targets.size() > 1)
    throw Error("the layer takes one --target; add --tune to try several");
  if (arguments.has_given_target) settings["COOPT_TARGET"] = arguments.targets.at(0);
  if (!options.validate) settings["COOPT_VALIDATE"] = "0";
  for (const std::string& flag : options.passes) {
    if (!IsOurs(flag)) throw Error("the layer runs only spirv-coopt's own passes, and not " + flag);
    if (const std::string problem = ProblemWithValue(flag); !problem.empty()) throw Error(problem);
    settings["COOPT_PASSES"] += flag + " ";
  }
  return settings;
}

class WholeRun {
 public:
  WholeRun(Arguments arguments, const Environment& environment)
      : arguments_(std::move(arguments)), environment_(environment) {}

  runner::ProgramReport Run() {
    runner::ProgramReport report = {
        .recording = {.command = arguments_.program},
        .profile = arguments_.profile,
        .allowed = {arguments_.optimizer.fast_math, arguments_.optimizer.assume_bindings_distinct}};
    if (arguments_.tunes) {
      Record();
      report = ReplayKernels(arguments_);
      // With nothing changed, a difference could only be noise.
      if (report.Count(runner::KernelStatus::kWinner) == 0) return report;
    }
    const auto show = [](const runner::Step& step) { ShowProgress(step.text, true); };
    report.timing = runner::TimeProgram(
        {arguments_.program, settings_, arguments_.runs, scratch_.path(), show, Complain},
        environment_);
    return report;
  }

 private:
  void Record() {
    if (arguments_.recording.empty())
      arguments_.recording = (scratch_.path() / "recording").string();
    if (fs::exists(fs::path(arguments_.recording) / formats::kIndexFile)) {
      const formats::Recording earlier = formats::ReadRecording(arguments_.recording);
      if (earlier.command != arguments_.program) {
        throw Error(arguments_.recording +
                    " is a recording of another command; choose another folder");
      }
      if (!earlier.is_cut_short && !earlier.kernels.empty())
        return Complain("note", "using the recording in " + arguments_.recording);
      Complain("note", "the recording in " + arguments_.recording +
                           " is unfinished or empty, so the program is recorded again");
      formats::EmptyRecording(arguments_.recording);
    } else {
      runner::RequireFreeForRecording(arguments_.recording);
    }
    ShowProgress("recording", true);
    ClearProgress();
    // JSON has standard output to itself.
    const std::string log = arguments_.json ? (scratch_.path() / "output").string() : "";
    const runner::RecordPlan plan = {arguments_.program, arguments_.recording,
                                     arguments_.limit_mebibytes, /*must_succeed=*/true, log};
    runner::RequireSuccess(RecordProgram(plan, environment_), "while it was recorded", log);
  }

  Arguments arguments_;
  const Environment& environment_;
  const std::map<std::string, std::string> settings_ = LayerSettings(arguments_);
  const TemporaryFolder scratch_;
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
  const int status = runner::RecordProgram(
      {arguments.program, arguments.recording, arguments.limit_mebibytes}, environment);
  const runner::ProgramReport report = {.recording = formats::ReadRecording(arguments.recording)};
  platform::WriteStandardError(ProgramText(report));
  if (!report.recording.kernels.empty())
    Complain("note", arguments.recording + " holds the program's data");
  return status;
}

}  // namespace coopt::bench
