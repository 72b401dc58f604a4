#include "tools/spirv-coopt-bench/check.hpp"

#include <algorithm>

#include "src/io/file.hpp"
#include "src/runner/program/check_recorded.hpp"
#include "src/runner/report/check.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/outputs.hpp"
#include "tools/spirv-coopt-bench/status.hpp"

namespace coopt::bench {
namespace {

using runner::CheckedLaunch;

// Where a flag leaves the choice open, one schedule takes each side.
std::vector<runner::Schedule> SchedulesOf(const Arguments& arguments) {
  using simulator::Mapping;
  using simulator::Order;
  const auto schedule = [&](bool is_second) {
    const bool is_blocked = arguments.mapping.empty() ? is_second : arguments.mapping == "blocked";
    const bool descends = arguments.order.empty() ? is_second : arguments.order == "descending";
    return runner::Schedule{is_blocked ? Mapping::kBlocked : Mapping::kStrided,
                            descends ? Order::kDescending : Order::kAscending};
  };
  if (!arguments.mapping.empty() && !arguments.order.empty()) return {schedule(false)};
  return {schedule(false), schedule(true)};
}

// The GPU whose pattern of accesses is counted, by its vendor's target.
std::pair<std::string, simulator::Banks> BanksOf(const std::string& target) {
  if (target.ends_with("rdna3")) return {"amd-rdna3", simulator::Banks::kRdna3};
  if (target.ends_with("rdna4")) return {"amd-rdna4", simulator::Banks::kRdna4};
  return {"nvidia", simulator::Banks::kNvidia};
}

runner::CheckOptions CheckOptionsOf(const Arguments& arguments, simulator::Banks banks,
                                    const std::string& launch) {
  return {.schedules = SchedulesOf(arguments),
          .settings = {.banks = banks,
                       .sample = arguments.sample,
                       .step_limit = arguments.step_limit,
                       .matrices_keep_order = !arguments.strict,
                       .implies_coherence = !arguments.strict},
          .progress = [launch](const std::string& step) {
            ShowProgress(launch + (launch.empty() ? "" : ", ") + step, false);
          }};
}

CheckedLaunch CheckModule(const Arguments& arguments) {
  if (std::ranges::count(arguments.targets, kAutoTarget) != 0) {
    throw runner::Error("check has no device for --target auto; name the target");
  }
  const formats::Workload workload = ReadWorkload(arguments);
  const auto variants = ReadVariants(arguments, workload, [&](const runner::Words& original) {
    return OptimizeForTargets(original, arguments, workload,
                              runner::SubgroupSizeToSimulate(original, workload));
  });
  const auto [gpu, banks] = BanksOf(arguments.targets[0]);
  return {"", gpu, runner::Check(variants, workload, CheckOptionsOf(arguments, banks, ""))};
}

void CheckKernel(const Arguments& arguments, const formats::RecordedKernel& kernel,
                 const std::function<void(CheckedLaunch)>& report) {
  const GpuIdentity& identity = kernel.pipeline.gpu;
  runner::RecordedCheck options = {.candidates = CandidateOptionsOf(arguments),
                                   .subgroup_size = arguments.subgroup_size.value_or(0),
                                   .tolerance = ReadWorkload(arguments).tolerance};
  const Target own = TargetForDevice(identity.vendor_id, identity.device_id, identity.name,
                                     kernel.device.driver_id);
  std::ranges::replace(options.candidates.targets, std::string(kAutoTarget), own.name);
  const auto [gpu, banks] = BanksOf(options.candidates.targets[0]);
  for (const auto& [name, launch] : kernel.launches) {
    CheckedLaunch checked = {name, gpu};
    try {
      if (!launch.has_workload) throw runner::Error("it was not recorded: " + launch.obstacle);
      options.simulating = CheckOptionsOf(arguments, banks, name);
      checked.simulation = CheckRecorded(arguments.recording, kernel, name, options);
    } catch (const std::runtime_error& error) {
      checked.error = error.what();
    }
    report(std::move(checked));
  }
}

void CheckReportFile(const Arguments& arguments) {
  const std::string& path = arguments.json_file;
  if (path.empty() || io::IsStandardOutput(path)) return;
  CheckOutputFile(path, io::FileKind::kCheckReport);
  for (const std::string& input :
       {arguments.first_module, arguments.second_module, arguments.workload}) {
    if (IsSameFile(input, path)) throw runner::Error(path + " is an input; choose another name");
  }
}

}  // namespace

int Check(const Arguments& arguments) {
  CheckReportFile(arguments);
  const bool prints_json =
      !arguments.json_file.empty() && io::IsStandardOutput(arguments.json_file);
  std::vector<CheckedLaunch> launches;
  const auto report = [&](CheckedLaunch launch) {
    if (!prints_json) Print((launches.empty() ? "" : "\n") + CheckText(launch));
    launches.push_back(std::move(launch));
  };
  if (arguments.recording.empty()) {
    report(CheckModule(arguments));
  } else {
    const formats::Recording recording = formats::ReadRecording(arguments.recording);
    if (recording.is_cut_short) Complain("warning", formats::kCutShort);
    for (const formats::RecordedKernel* kernel : recording.MatrixKernels())
      CheckKernel(arguments, *kernel, report);
    if (launches.empty()) throw runner::Error(arguments.recording + " has no matrix kernel");
    if (!prints_json) Print("\n" + CheckSummary(launches));
  }
  ClearProgress();
  if (const std::string& path = arguments.json_file; !path.empty()) {
    // A difference shows a buffer's values, which in a recording are the user's data.
    const std::string json = CheckJson(launches, SchedulesOf(arguments));
    arguments.recording.empty() || prints_json ? io::WriteFile(path, json)
                                               : io::WritePrivateFile(path, json);
  }

  const auto is_worse = [](const CheckedLaunch& each) {
    return each.simulation && (each.simulation->differs() || each.simulation->adds_faults());
  };
  if (std::ranges::any_of(launches, is_worse)) return kDifferent;
  for (const CheckedLaunch& each : launches) {
    if (!each.simulation)
      throw runner::Error("some launches were not simulated; the report says why");
    if (each.simulation->has_gap())
      throw runner::Error("a launch compared nothing; the report says what to give");
  }
  return kEqual;
}

}  // namespace coopt::bench
