#include "tools/spirv-coopt-bench/replay.hpp"

#include <algorithm>
#include <cstdlib>

#include "coopt/coopt.hpp"
#include "src/driver/winners.hpp"
#include "src/io/file.hpp"
#include "src/io/text.hpp"
#include "src/io/validator_flags.hpp"
#include "src/platform/environment.hpp"
#include "src/runner/profile_file.hpp"
#include "src/runner/recording_files.hpp"
#include "src/runner/replay.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/program.hpp"
#include "src/runner/search.hpp"
#include "tools/spirv-coopt-bench/child.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/session.hpp"
#include "tools/spirv-coopt-bench/stopwatch.hpp"
#include "tools/spirv-coopt-bench/tune.hpp"

namespace coopt::bench {
namespace {

namespace fs = std::filesystem;
using runner::Error;
using runner::KernelResult;
using runner::KernelStatus;
using runner::RecordedKernel;
using runner::Task;

constexpr std::string_view kRunningStep = "running ";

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
    flags.push_back(number ? runner::Fixed(*number, 12) : "-");
  }
  return runner::CommandLine(flags) + " " + options.target_env;
}

// Each kernel runs in a process of its own. This one never starts Vulkan, so nothing that a kernel
// or a driver does can cost the results so far.
class Replays {
 public:
  Replays(const Arguments& arguments, Task task)
      : arguments_(arguments),
        folder_(arguments.recording),
        report_{.task = task,
                .recording = runner::ReadRecording(folder_),
                .profile = arguments.profile,
                .allowed = {arguments.optimizer.fast_math,
                            arguments.optimizer.assume_bindings_distinct}},
        order_(report_.recording.HottestFirst()) {
    constexpr const char* kNames[] = {"", "compare.json", "stats.json", "tune.json"};
    results_file_ = runner::PathWithin(
        folder_, fs::path(runner::kResultsFolder) / kNames[static_cast<int>(task)]);
    for (const RecordedKernel* kernel : order_)
      fingerprints_[kernel->name] = FingerprintOf(folder_, *kernel);
  }

  runner::ProgramReport Run() && {
    if (!order_.empty()) Begin();
    if (!arguments_.restart && fs::exists(results_file_)) Resume();
    for (const RecordedKernel* kernel : order_) {
      if (report_.ResultOf(*kernel).status == KernelStatus::kWinner) UpdateProfile(*kernel);
    }
    if (report_.task == Task::kTune) runner::EditProfile(arguments_.profile, [](Profile&) {});
    Save();
    for (const RecordedKernel* kernel : order_) {
      if (report_.ResultOf(*kernel).status != KernelStatus::kPending) continue;
      KernelResult result;
      if (std::ranges::none_of(kernel->launches,
                               [](const auto& each) { return each.second.has_workload; }) &&
          report_.task != Task::kStats) {
        result.status = KernelStatus::kNotReplayable;
      } else if (!has_finished_one_ || Left() > 0) {
        result = Attempt(*kernel);
      }
      if (result.status == KernelStatus::kPending) continue;
      result.fingerprint = fingerprints_.at(kernel->name);
      report_.results[kernel->name] = std::move(result);
      UpdateProfile(*kernel);
      Save();
    }
    return std::move(report_);
  }

 private:
  double Left() const { return arguments_.budget - clock_.seconds(); }

  void Begin() {
    // If the layer is loaded anyway, it must not change what is measured.
    platform::SetVariable("COOPT_OPTIMIZE", "0");
    platform::UnsetVariable("COOPT_RECORD");
    if (report_.task != Task::kStats && HasNoopShim()) {
      throw Error("nothing runs under tools/mesa, so a recording takes only stats there");
    }
    const Result checked = BuildVariant({}, {}, arguments_.optimizer.passes);
    if (checked.status == Status::kBadOptions) throw Error(checked.error);
    const ChildReport probe = RunInChild([&](const Announce&) {
      const Session session(arguments_, {}, order_[0]->pipeline.gpu.name);
      return (session.info().is_cpu() ? "cpu " : "gpu ") +
             DeviceLine(runner::LabelOf(session.info()));
    });
    if (!probe.result) throw Error(probe.failure);
    is_cpu_ = probe.result->starts_with("cpu");
    report_.settings =
        Version() + "; " + io::ValidUtf8(*probe.result) + "; " + FlagsThatMatter(arguments_);
  }

  // Results can be made again, so those that do not fit are simply dropped.
  void Resume() {
    runner::ProgramReport earlier;
    try {
      earlier = runner::ParseProgramJson(io::ReadFile(results_file_));
    } catch (const Error&) {
      return;
    }
    if (earlier.settings != report_.settings) return;
    earlier.recording = report_.recording;
    const bool has_reached_all = earlier.Count(KernelStatus::kPending) == 0;
    const auto is_open = [](const auto& each) {
      return each.second.status == KernelStatus::kUnfinished ||
             each.second.status == KernelStatus::kTooNoisy;
    };
    if (has_reached_all && std::ranges::none_of(earlier.results, is_open) && !arguments_.resume)
      return;
    report_.results = std::move(earlier.results);
    // No kernel gets a second turn before all have had their first.
    std::erase_if(report_.results, [&](const auto& each) {
      const auto& [name, result] = each;
      return !fingerprints_.contains(name) || fingerprints_.at(name) != result.fingerprint ||
             (has_reached_all && is_open(each)) ||
             (arguments_.resume && result.status == KernelStatus::kFailed);
    });
    Complain("note", "continuing the earlier run: " +
                         std::to_string(report_.Count(KernelStatus::kPending)) + " of " +
                         std::to_string(order_.size()) + " kernels are left");
  }

  // A variant that takes the device down is left out of another attempt, if there is time for one.
  KernelResult Attempt(const RecordedKernel& kernel) {
    std::set<std::string> left_out;
    std::string failures;
    while (true) {
      ChildLimits limits = {.for_a_step = 60 + 4 * TimeoutFor(kernel)};
      // However small the budget, each run gets further than the last.
      if (has_finished_one_) limits.in_all = Left();
      const ChildReport child = RunOnceTheDeviceIsBack(
          [&](const Announce& announce) { return Work(kernel, left_out, announce); }, limits);
      if (child.result) {
        has_finished_one_ = true;
        KernelResult result = runner::ParseProgramJson(*child.result).results.at(kernel.name);
        if (failures.empty()) return result;
        result.note = failures + (result.note.empty() ? "" : "; ") + result.note;
        if (result.status == KernelStatus::kUnchanged) result.status = KernelStatus::kFailed;
        return result;
      }
      if (child.is_out_of_time && failures.empty()) return {};
      if (child.is_out_of_time) return {.status = KernelStatus::kFailed, .note = failures};
      if (child.last_step.empty()) {
        throw Error("cannot open the device: " + child.failure +
                    "\nRun the same command again to continue.");
      }
      has_finished_one_ = true;
      failures += (failures.empty() ? "" : "; ") + child.last_step + ": " + child.failure;
      const bool names_variant =
          child.last_step.starts_with(kRunningStep) && !child.last_step.ends_with(" original");
      if (Left() <= 0 || !names_variant ||
          !left_out.insert(child.last_step.substr(kRunningStep.size())).second) {
        return {.status = KernelStatus::kFailed, .note = failures};
      }
    }
  }

  // The recording tells how long a dispatch should take. A CPU driver compiles during the first.
  double TimeoutFor(const RecordedKernel& kernel) const {
    double longest = 0;
    for (const auto& [name, launch] : kernel.launches) {
      longest = std::max(longest, launch.usage.seconds /
                                      std::max(1.0, static_cast<double>(launch.usage.dispatches)));
    }
    return arguments_.timeout.value_or((is_cpu_ ? 60 : 10) + 100 * longest);
  }

  // What is left goes to the kernels by their time, less a margin: one that overruns it all is
  // lost.
  double BudgetFor(const RecordedKernel& kernel) const {
    double waiting = 0;
    for (const RecordedKernel* other : order_) {
      if (report_.ResultOf(*other).status == KernelStatus::kPending)
        waiting += report_.recording.ShareOf(other->Total());
    }
    const double share = report_.recording.ShareOf(kernel.Total()) / std::max(waiting, 1e-12);
    return 0.8 * Left() * share;
  }

  // In the child. It announces nothing until it has reached the driver.
  std::string Work(const RecordedKernel& kernel, const std::set<std::string>& left_out,
                   const Announce& announce) const {
    const std::string heading =
        "[" + std::to_string(std::ranges::find(order_, &kernel) - order_.begin() + 1) + "/" +
        std::to_string(order_.size()) + "] " + kernel.name + ", " +
        runner::Percent(report_.recording.ShareOf(kernel.Total())) + " of the time: ";
    const auto progress = [&](const std::string& step) {
      announce(step);
      ShowProgress(heading + step, /*log=*/true);
    };
    Arguments own = arguments_;
    own.timeout = TimeoutFor(kernel);
    const double budget = BudgetFor(kernel);
    own.seconds =
        arguments_.seconds.value_or(report_.task == Task::kTune ? runner::SecondsWithin(budget)
                                                                : std::clamp(budget / 3, 0.5, 3.0));
    std::optional<Session> session;
    try {
      session.emplace(own, kernel.robustness, kernel.pipeline.gpu.name);
    } catch (const vulkan::Unsupported&) {
      progress("opening the device");
      throw;
    }
    progress("starting");

    runner::ReplayOptions replay = {
        .task = report_.task,
        .candidates = CandidateOptionsOf(own),
        .tolerance = ReadWorkload(own).tolerance,
        .comparing = {.timing = TimingOptions(own), .progress = progress},
        .budget = budget,
        .left_out = left_out};
    std::ranges::replace(replay.candidates.targets, std::string(kAutoTarget),
                         OwnTarget(session->info()).name);
    runner::ProgramReport one = {.recording = {.kernels = {{kernel.name, kernel}}}};
    one.results[kernel.name] = runner::Replay(session->device(), folder_, kernel, replay);
    progress("finishing");
    if (session->Finish(kEqual) != kEqual) throw Error("the validation layer complained");
    return ProgramJson(one);
  }

  void Save() {
    if (!can_save_) return;
    try {
      io::CreatePrivateFolder(results_file_.parent_path());
      io::WritePrivateFile(results_file_, ProgramJson(report_));
    } catch (const std::runtime_error& error) {
      can_save_ = false;
      Complain("warning", std::string("this run cannot be resumed: ") + error.what());
    }
  }

  // An earlier winner goes only if a whole search has found none, or a variant has gone wrong.
  void UpdateProfile(const RecordedKernel& kernel) const {
    if (report_.task != Task::kTune) return;
    const KernelResult& result = report_.ResultOf(kernel);
    const bool is_settled =
        result.status == KernelStatus::kWinner ||
        (result.status == KernelStatus::kNoGain && kernel.IsWhollyReplayable()) ||
        result.status == KernelStatus::kUnchanged;
    if (!is_settled && result.wrong_variants.empty()) return;
    Profile::Key key = {kernel.pipeline, result.module_hash};
    key.pipeline.gpu = result.gpu;
    runner::EditProfile(arguments_.profile, [&](Profile& profile) {
      profile.winners.erase(key);
      profile.winners.merge(ParseProfile(result.profile).winners);
    });
  }

  const Arguments& arguments_;
  const fs::path folder_;
  runner::ProgramReport report_;
  const std::vector<const RecordedKernel*> order_;
  fs::path results_file_;
  std::map<std::string, std::uint64_t> fingerprints_;  // By kernel.
  const Stopwatch clock_;
  bool is_cpu_ = false;
  bool has_finished_one_ = false;
  bool can_save_ = true;
};

}  // namespace

void CheckReplayOutputs(const Arguments& arguments) {
  if (IsSameFile(arguments.profile, arguments.html))
    throw Error("the profile and the page have one name");
  if (!arguments.profile.empty()) {
    CheckOutputFile(arguments.profile);
    runner::ReadProfile(arguments.profile);
  }
  if (!arguments.html.empty()) CheckOutputFile(arguments.html, io::FileKind::kProgramPage);
}

runner::ProgramReport ReplayKernels(const Arguments& arguments, Task task) {
  return Replays(arguments, task).Run();
}

void Publish(const Arguments& arguments, const runner::ProgramReport& report) {
  Print(arguments.json ? ProgramJson(report) : ProgramText(report));
  if (arguments.html.empty()) return;
  io::WriteOutput(arguments.html, io::FileKind::kProgramPage, ProgramHtml(report));
  Complain("note", "the full report is " + arguments.html);
}

int Replay(const Arguments& arguments) {
  const bool tunes = arguments.command == Command::kTune;
  if (tunes && arguments.profile.empty()) throw Error("-o needs a file name");
  CheckReplayOutputs(arguments);
  const Task other = arguments.command == Command::kStats ? Task::kStats : Task::kCompare;
  const runner::ProgramReport report = ReplayKernels(arguments, tunes ? Task::kTune : other);
  Publish(arguments, report);
  if (report.recording.devices == 0) throw Error("nothing was recorded in " + arguments.recording);
  if (tunes) return kEqual;
  if (report.Count(KernelStatus::kDifferent) != 0) return kDifferent;
  if (report.Count(KernelStatus::kFailed) + report.Count(KernelStatus::kUnfaithful) != 0) {
    throw Error("some kernels failed; the report says why");
  }
  if (report.Count(KernelStatus::kNotReplayable) == report.recording.kernels.size()) {
    throw Error(arguments.recording + " has no kernel that can be replayed");
  }
  if (report.Count(KernelStatus::kPending) != 0) {
    throw Error("some kernels were not reached; run this again to go on, or raise --budget");
  }
  if (report.task == Task::kCompare &&
      report.Count(KernelStatus::kNothingCompared) + report.CountIncomplete() != 0) {
    throw Error("not everything was compared; the report says why");
  }
  return kEqual;
}

}  // namespace coopt::bench
