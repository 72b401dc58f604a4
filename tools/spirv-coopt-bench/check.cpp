#include "tools/spirv-coopt-bench/check.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "coopt/coopt.hpp"
#include "src/io/file.hpp"
#include "src/io/parallel.hpp"
#include "src/runner/check/recorded.hpp"
#include "src/runner/check/targets.hpp"
#include "src/runner/program/record.hpp"
#include "src/runner/report/check.hpp"
#include "src/runner/worker/interrupts.hpp"
#include "src/runner/worker/temporary_folder.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/outputs.hpp"
#include "tools/spirv-coopt-bench/status.hpp"

namespace coopt::bench {
namespace {

using runner::CheckedLaunch;
using simulator::Mapping;

// The first and the last, since a program's launches are of real size.
constexpr std::uint64_t kWorkgroupsOfProgram = 2;
constexpr std::size_t kProfiledKernels = 10;

// Where a flag or the target leaves the choice open, one schedule takes each side.
std::vector<runner::Schedule> SchedulesOf(const Arguments& arguments,
                                          std::optional<Mapping> mapping) {
  using simulator::Order;
  for (const Mapping each : {Mapping::kStrided, Mapping::kBlocked, Mapping::kRdna4}) {
    if (runner::Name(each) == arguments.mapping) mapping = each;
  }
  const auto schedule = [&](bool is_second) {
    const bool descends = arguments.order.empty() ? is_second : arguments.order == "descending";
    return runner::Schedule{mapping.value_or(is_second ? Mapping::kBlocked : Mapping::kStrided),
                            descends ? Order::kDescending : Order::kAscending};
  };
  if (mapping && !arguments.order.empty()) return {schedule(false)};
  return {schedule(false), schedule(true)};
}

runner::CheckOptions CheckOptionsOf(const Arguments& arguments, const runner::SimulatedGpu& gpu) {
  runner::CheckOptions options = {
      .schedules = SchedulesOf(arguments, gpu.mapping),
      .settings = {.banks = gpu.banks,
                   .sample = arguments.sample,
                   .step_limit = arguments.step_limit,
                   .matrices_keep_order = !arguments.strict,
                   .implies_coherence = !arguments.strict,
                   .profiles = true},
      .progress = [](const std::string& step) { ShowProgress(step, false); },
      .other_sizes = arguments.subgroup_sizes,
      .save_folder = arguments.save_folder};
  if (arguments.has_given_target) options.settings.limits = gpu.limits;
  if (gpu.mapping && arguments.mapping.empty()) options.other_mapping = Mapping::kBlocked;
  options.expected = ExpectedFiles(arguments);
  return options;
}

runner::CheckReport CheckModule(const Arguments& arguments) {
  if (std::ranges::count(arguments.targets, kAutoTarget) != 0)
    throw runner::Error("check has no device for --target auto; name the target");
  const formats::Workload workload = ReadWorkload(arguments);
  const auto optimize = [&](const runner::Words& original, const Arguments& given) {
    return OptimizeForTargets(original, given, workload,
                              runner::SubgroupSizeToSimulate(original, workload));
  };
  const auto variants = ReadVariants(arguments, workload, [&](const runner::Words& original) {
    return optimize(original, arguments);
  });
  const runner::SimulatedGpu gpu = runner::SimulatedGpuOf(arguments.targets[0]);
  runner::CheckOptions options = CheckOptionsOf(arguments, gpu);
  options.with_pass = [&](const std::string& pass) -> runner::Words {
    if (std::ranges::count(Passes(), pass, &PassInfo::flag) == 0) return {};
    Arguments alone = arguments;
    alone.optimizer.passes = {pass};
    return optimize(variants[0].words, alone)[0].words;
  };
  runner::Simulation simulation = runner::Check(variants, workload, options);
  return {{{"", gpu.banks_of, std::move(simulation)}}, options.schedules};
}

runner::CheckReport CheckRecording(const Arguments& arguments) {
  const formats::Recording recording = formats::ReadRecording(arguments.recording);
  if (recording.is_cut_short) Complain("warning", formats::kCutShort);
  runner::CheckReport report;
  std::vector<std::pair<const formats::RecordedKernel*, runner::RecordedCheck>> jobs;
  for (std::size_t rank = 0; const formats::RecordedKernel* kernel : recording.HottestFirst()) {
    const GpuIdentity& identity = kernel->pipeline.gpu;
    runner::RecordedCheck options = {.candidates = CandidateOptionsOf(arguments),
                                     .subgroup_size = arguments.subgroup_size.value_or(0),
                                     .tolerance = ReadWorkload(arguments).tolerance};
    std::ranges::replace(options.candidates.targets, std::string(kAutoTarget),
                         TargetForDevice(identity.vendor_id, identity.device_id, identity.name,
                                         kernel->device.driver_id)
                             .name);
    const runner::SimulatedGpu gpu = runner::SimulatedGpuOf(options.candidates.targets[0]);
    bool profiles = rank++ < kProfiledKernels;
    for (const auto& [name, launch] : kernel->launches) {
      options.simulating = CheckOptionsOf(arguments, gpu);
      options.simulating.settings.profiles = std::exchange(profiles, false);
      report.schedules = options.simulating.schedules;
      report.launches.push_back(
          {.name = name, .banks = gpu.banks_of, .kernel = kernel->name, .label = kernel->label});
      jobs.emplace_back(kernel, options);
    }
  }
  if (jobs.empty())
    throw runner::Error(arguments.program.empty() ? arguments.recording + " has no kernel"
                                                  : "the program dispatched no compute kernel");
  // Each holds several copies of a launch's buffers.
  constexpr unsigned kMostThreads = 4;
  std::atomic<std::size_t> done = 0;
  std::mutex console;
  io::ForEachInParallel(jobs.size(), std::min(io::CoreCount(), kMostThreads), [&](std::size_t i) {
    auto& [kernel, options] = jobs[i];
    CheckedLaunch& checked = report.launches[i];
    options.simulating.progress = [&](const std::string&) {
      runner::ThrowIfInterrupted();
      const std::scoped_lock lock(console);
      ShowProgress("simulating: " + std::to_string(done) + " of " + std::to_string(jobs.size()) +
                       " launches",
                   !arguments.program.empty());
    };
    try {
      const formats::RecordedLaunch& launch = kernel->launches.at(checked.name);
      if (!launch.has_workload) throw runner::Error("it was not recorded: " + launch.obstacle);
      checked.simulation = CheckRecorded(arguments.recording, *kernel, checked.name, options);
    } catch (const runner::ExitWith&) {
      throw;
    } catch (const std::runtime_error& error) {
      checked.error = error.what();
    }
    ++done;
  });
  return report;
}

runner::CheckReport CheckProgram(Arguments arguments, const runner::Environment& environment,
                                 bool is_quiet) {
  const runner::TemporaryFolder scratch;
  if (arguments.recording.empty()) arguments.recording = scratch / "recording";
  if (arguments.sample == 0) arguments.sample = kWorkgroupsOfProgram;
  runner::RequireFreeForRecording(arguments.recording);
  const std::string log = is_quiet ? scratch / "output" : "";
  // A program that fails may be doing so because of a kernel, so what it ran is still checked.
  const int status =
      RecordProgram({arguments.program, arguments.recording, arguments.limit_mebibytes,
                     /*must_succeed=*/false, log, Complain, LogRecording},
                    environment);
  if (formats::ReadRecording(arguments.recording).was_ended_by_user) {
    platform::ForgetInterrupt();
  } else if (status != 0) {
    runner::ThrowIfInterrupted();
    Complain("warning", "the program ended with status " + std::to_string(status) +
                            ", so it may not have run all of its kernels");
  }
  return CheckRecording(arguments);
}

void CheckReportFiles(const Arguments& arguments) {
  if (IsSameFile(arguments.json_file, arguments.html))
    throw runner::Error("the report and the page have one name");
  for (const auto& [path, kind] : {std::pair{arguments.json_file, io::FileKind::kCheckReport},
                                   {arguments.html, io::FileKind::kCheckPage}}) {
    if (path.empty() || (kind == io::FileKind::kCheckReport && io::IsStandardOutput(path)))
      continue;
    CheckOutputFile(path, kind);
    for (const std::string& input :
         {arguments.first_module, arguments.second_module, arguments.workload}) {
      if (IsSameFile(input, path)) throw runner::Error(path + " is an input; choose another name");
    }
  }
}

}  // namespace

int Check(const Arguments& arguments, const runner::Environment& environment) {
  CheckReportFiles(arguments);
  const bool prints_json =
      !arguments.json_file.empty() && io::IsStandardOutput(arguments.json_file);
  const bool is_module = arguments.program.empty() && arguments.recording.empty();
  runner::CheckReport report = is_module ? CheckModule(arguments)
                               : arguments.program.empty()
                                   ? CheckRecording(arguments)
                                   : CheckProgram(arguments, environment, prints_json);
  report.only_added = arguments.only_added;
  ClearProgress();
  Print(prints_json ? CheckJson(report) : CheckText(report));
  // A difference shows a buffer's values, which in a recording are the user's data.
  const auto write = is_module ? io::WriteFile : io::WritePrivateFile;
  if (!arguments.json_file.empty() && !prints_json) write(arguments.json_file, CheckJson(report));
  if (!arguments.html.empty()) write(arguments.html, CheckHtml(report));
  using runner::CheckOutcome;
  const CheckOutcome outcome = OutcomeOf(report.launches, report.only_added);
  if (outcome == CheckOutcome::kFailed)
    throw runner::Error("some launches were not simulated; the report says why");
  if (outcome == CheckOutcome::kNothingCompared)
    throw runner::Error("a launch compared nothing; the report says what to give");
  if (outcome == CheckOutcome::kOwnFault) return kOwnFault;
  return outcome == CheckOutcome::kEqual ? kEqual : kDifferent;
}

}  // namespace coopt::bench
