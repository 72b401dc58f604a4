#include "tools/spirv-coopt-bench/replay.hpp"

#include <algorithm>

#include "src/driver/winners.hpp"
#include "src/formats/json_writer.hpp"
#include "src/formats/profile_file.hpp"
#include "src/io/validator_flags.hpp"
#include "src/platform/environment.hpp"
#include "src/platform/libraries.hpp"
#include "src/platform/self.hpp"
#include "src/runner/program/replay.hpp"
#include "src/runner/program/replays.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/program.hpp"
#include "src/runner/tune/search.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/exec.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/outputs.hpp"
#include "tools/spirv-coopt-bench/status.hpp"

namespace coopt::bench {
namespace {

using runner::Error;
using runner::KernelStatus;
using runner::Task;

Task TaskOf(const Arguments& arguments) {
  if (arguments.command == Command::kCompare) return Task::kCompare;
  return arguments.command == Command::kStats ? Task::kStats : Task::kTune;
}

// A pipe can be read only once.
const std::vector<runner::SpaceFile>& SpacesOf(const Arguments& arguments) {
  static const std::vector<runner::SpaceFile> spaces = runner::ReadSpaces(arguments.spaces);
  return spaces;
}

// Whatever changes a kernel's result, beside the devices.
std::string FlagsThatMatter(const Arguments& arguments) {
  const Options& options = arguments.optimizer;
  std::vector<std::string> flags = io::ValidatorFlagsOf(options);
  for (const auto* list : {&arguments.targets, &options.passes})
    flags.insert(flags.end(), list->begin(), list->end());
  if (options.fast_math) flags.emplace_back("--fast-math");
  if (options.assume_bindings_distinct) flags.emplace_back("--assume-bindings-distinct");
  if (arguments.validate) flags.emplace_back("--validate");
  for (const auto& number :
       {arguments.seconds, arguments.absolute_tolerance, arguments.relative_tolerance}) {
    flags.push_back(number ? formats::Json(*number).dump() : "-");
  }
  return runner::CommandLine(flags) + " " + options.target_env;
}

}  // namespace

void CheckReplayOutputs(const Arguments& arguments) {
  if (IsSameFile(arguments.profile, arguments.html))
    throw Error("the profile and the page have one name");
  if (arguments.tunes || arguments.command == Command::kTune) SpacesOf(arguments);
  if (!arguments.profile.empty()) {
    CheckOutputFile(arguments.profile);
    formats::ReadProfile(arguments.profile);
  }
  if (!arguments.html.empty()) CheckOutputFile(arguments.html, io::FileKind::kProgramPage);
}

runner::ProgramReport ReplayKernels(const Arguments& arguments, bool keeps_finished) {
  // If the layer is loaded anyway, it must not change what is measured.
  platform::SetVariable("COOPT_OPTIMIZE", "0");
  platform::UnsetVariable("COOPT_RECORD");
  if (TaskOf(arguments) != Task::kStats && platform::HasNoopShim())
    throw Error("nothing runs under tools/mesa, so a recording takes only stats there");
  const Options& options = arguments.optimizer;
  const Result checked = BuildVariant({}, {}, {.passes = options.passes});
  if (checked.status == Status::kBadOptions) throw Error(checked.error);
  runner::ReplayPlan plan = {.task = TaskOf(arguments),
                             .folder = arguments.recording,
                             .profile = arguments.profile,

                             .flags = FlagsThatMatter(arguments),
                             .budget = arguments.budget,
                             .timeout = arguments.timeout,
                             .resume = arguments.resume,
                             .restart = arguments.restart,
                             .keeps_finished = keeps_finished,
                             .notify = Complain,
                             .progress = LogProgress,
                             .allowed = {options.fast_math, options.assume_bindings_distinct,
                                         ReadWorkload(arguments).tolerance}};
  if (plan.task == Task::kTune) plan.spaces = SpacesOf(arguments);
  return runner::ReplayKernels(plan);
}

std::string WorkOnKernel(const Arguments& arguments, const runner::Request& request,
                         const runner::Progress& progress, const runner::Send& send) {
  const formats::RecordedKernel kernel =
      formats::ParseRecording(request.kernel, request.recording).kernels.at(request.item);
  runner::FitLavapipeTo(kernel);
  runner::DeviceChoice choice = DeviceChoiceOf(arguments, kernel.robustness);
  choice.preferred = request.device;
  choice.preferred_uuid = kernel.device.uuid;
  choice.timeout = request.timeout;
  std::optional<runner::Session> session;
  try {
    session.emplace(choice);
  } catch (const vulkan::Unsupported&) {
    progress({"opening the device"});  // The device is there, and only this kernel fails.
    throw;
  }
  progress({"starting"});

  runner::ReplayOptions replay = {
      .task = TaskOf(arguments),
      .candidates = CandidateOptionsOf(arguments),
      .tolerance = ReadWorkload(arguments).tolerance,
      .comparing = {.timing = TimingOptions(arguments), .progress = progress},
      .budget = request.budget,
      .left_out = request.left_out,
      .findings = request.findings,
      .checkpoint = [&](const runner::KernelResult& so_far) {
        send(runner::Checkpoint{ResultJson(so_far), so_far.findings});
      }};
  if (!request.space.empty()) replay.space.emplace(formats::ParseSpace(request.space, "the space"));
  replay.seeds = ParseProfile(request.seeds);
  replay.comparing.timing.seconds = arguments.seconds.value_or(
      replay.task == Task::kTune ? runner::SecondsWithin(request.budget)
                                 : std::clamp(request.budget / 3, 0.5, 3.0));
  std::ranges::replace(replay.candidates.targets, std::string(kAutoTarget),
                       runner::OwnTarget(session->info()));
  const runner::KernelResult result =
      runner::Replay(session->device(), request.recording, kernel, replay);
  progress({"finishing"});
  if (!session->PassesValidation()) throw Error(kValidationFailed);
  return ResultJson(result);
}

void Publish(const Arguments& arguments, runner::ProgramReport report) {
  const bool has_won = (report.task == Task::kTune || report.timing) &&
                       report.Answer() == runner::ProgramAnswer::kFaster;
  // Reports get passed on, and a program's arguments may hold secrets.
  const std::vector<std::string>& command = report.recording.command;
  const std::string whole = has_won ? ExecCommand(arguments, command) : "";
  if (has_won) report.how_to_use = ExecCommand(arguments, command, /*hides_details=*/true);
  if (!arguments.html.empty()) {
    io::WriteOutput(arguments.html, io::FileKind::kProgramPage, ProgramHtml(report));
    Complain("note", "the full report is " + arguments.html);
  }
  if (!arguments.json && (platform::StandardOutputIsTerminal() || command.size() == 1))
    report.how_to_use = whole;
  const bool is_apart = report.how_to_use != whole;
  if (is_apart && !arguments.json) report.how_to_use.clear();
  Print(arguments.json ? ProgramJson(report) : ProgramText(report));
  if (is_apart) platform::WriteStandardError("\nTo use it:\n" + runner::Line("  " + whole));
}

int Replay(const Arguments& arguments) {
  const bool tunes = arguments.command == Command::kTune;
  if (tunes && arguments.profile.empty()) throw Error("-o needs a file name");
  CheckReplayOutputs(arguments);
  if (tunes) platform::CatchInterrupts();
  runner::ProgramReport report = ReplayKernels(arguments);
  if (tunes && report.CanGoOn()) report.kept_in = arguments.recording;
  Publish(arguments, report);
  if (report.recording.devices == 0) throw Error("nothing was recorded in " + arguments.recording);
  if (tunes) return kEqual;
  if (report.Count(KernelStatus::kDifferent) != 0) return kDifferent;
  if (report.Count(KernelStatus::kFailed) + report.Count(KernelStatus::kUnfaithful) != 0) {
    throw Error("some kernels failed; the report says why");
  }
  if (report.Count(KernelStatus::kNotReplayable) == report.recording.MatrixKernels().size()) {
    throw Error(arguments.recording + " has no kernel that can be replayed");
  }
  if (report.Count(KernelStatus::kPending) != 0) {
    throw Error("some kernels were not reached; run this again to go on, or raise --budget");
  }
  if (report.task == Task::kCompare && report.Count(KernelStatus::kNothingCompared) +
                                               report.Count(KernelStatus::kNotReplayable) +
                                               report.CountIncomplete() !=
                                           0) {
    throw Error("not everything was compared; the report says why");
  }
  return kEqual;
}

}  // namespace coopt::bench
