#include "tools/spirv-coopt-bench/check.hpp"

#include <algorithm>

#include "src/io/file.hpp"
#include "src/io/module.hpp"
#include "src/runner/replay.hpp"
#include "src/runner/report/check.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/session.hpp"
#include "tools/spirv-coopt-bench/tune.hpp"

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

CheckedLaunch Simulate(const Arguments& arguments, const std::vector<runner::Variant>& variants,
                       const runner::Workload& workload, const std::string& target,
                       const std::string& name) {
  using simulator::Banks;
  const std::map<std::string, Banks> known = {{"amd-rdna3", Banks::kRdna3},
                                              {"amd-rdna4", Banks::kRdna4}};
  const runner::CheckOptions options = {
      .schedules = SchedulesOf(arguments),
      .settings = {.banks = known.contains(target) ? known.at(target) : Banks::kNvidia,
                   .sample = arguments.sample,
                   .step_limit = arguments.step_limit,
                   .matrices_keep_order = !arguments.strict,
                   .implies_coherence = !arguments.strict},
      .progress = [&](const std::string& step) {
        ShowProgress(name + (name.empty() ? "" : ", ") + step, false);
      }};
  return {name, known.contains(target) ? target : "nvidia",
          runner::Check(variants, workload, options)};
}

CheckedLaunch CheckModule(const Arguments& arguments) {
  if (std::ranges::count(arguments.targets, kAutoTarget) != 0) {
    throw runner::Error("check has no device for --target auto; name the target");
  }
  const runner::Workload workload = ReadWorkload(arguments);
  const auto variants = ReadVariants(arguments, workload, [&](const runner::Words& original) {
    return OptimizeForTargets(original, arguments, workload,
                              SubgroupSizeToSimulate(original, workload));
  });
  return Simulate(arguments, variants, workload, arguments.targets[0], "");
}

// Each launch sets what the layer makes of the pipeline beside the program's module.
void CheckKernel(const Arguments& arguments, const runner::RecordedKernel& kernel,
                 const std::function<void(CheckedLaunch)>& report) {
  const std::filesystem::path folder = arguments.recording;
  const GpuIdentity& gpu = kernel.pipeline.gpu;
  runner::CandidateOptions wanted = CandidateOptionsOf(arguments);
  std::ranges::replace(wanted.targets, std::string(kAutoTarget),
                       TargetForDevice(gpu.vendor_id, gpu.device_id, gpu.name).name);
  for (const auto& [name, launch] : kernel.launches) {
    CheckedLaunch checked = {.name = name, .error = launch.obstacle};
    try {
      if (!launch.has_workload) throw runner::Error("it was not recorded: " + launch.obstacle);
      const std::filesystem::path path = folder / (name + ".json");
      runner::Workload workload = runner::ParseWorkload(io::ReadFile(path), path);
      workload.subgroup_size = arguments.subgroup_size.value_or(workload.subgroup_size);
      workload.tolerance = ReadWorkload(arguments).tolerance;
      const runner::Words original = io::ReadModule((folder / (kernel.name + ".spv")).string());
      const auto candidates = BuildRecordedCandidates(
          original, kernel, wanted, SubgroupSizeToSimulate(original, workload), true);
      checked = Simulate(arguments,
                         {candidates.front().variant,
                          {runner::kCooptName, candidates.back().variant.words,
                           candidates.back().variant.made_for}},
                         workload, wanted.targets[0], name);
    } catch (const std::runtime_error& error) {
      checked.error = error.what();
    }
    report(std::move(checked));
  }
}

void CheckReportFile(const Arguments& arguments) {
  const std::string& path = arguments.json_file;
  if (path.empty() || io::IsStandardOutput(path)) return;
  CheckOutputFile(path);
  const std::filesystem::path file = path;
  const bool is_input = std::ranges::any_of(
      std::array{arguments.first_module, arguments.second_module, arguments.workload},
      [&](const std::string& input) { return IsSameFile(input, path); });
  const bool is_recorded =
      !arguments.recording.empty() && std::filesystem::exists(file) &&
      IsSameFile(std::filesystem::absolute(file).parent_path().string(), arguments.recording);
  if (is_input || is_recorded || file.extension() == ".spv" || file.extension() == ".spvasm") {
    throw runner::Error(
        "--json takes a file for the report, or - for standard output; it would replace " + path);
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
    const runner::Recording recording = runner::ReadRecording(arguments.recording);
    for (const runner::RecordedKernel* kernel : recording.HottestFirst())
      CheckKernel(arguments, *kernel, report);
    if (launches.empty()) throw runner::Error(arguments.recording + " has no matrix kernel");
    if (!prints_json) Print("\n" + CheckSummary(launches));
  }
  ClearProgress();
  if (!arguments.json_file.empty())
    io::WriteFile(arguments.json_file, CheckJson(launches, SchedulesOf(arguments)));

  const auto is_worse = [](const CheckedLaunch& each) {
    return each.simulation && (each.simulation->differs() || each.simulation->adds_faults());
  };
  if (std::ranges::any_of(launches, is_worse)) return kDifferent;
  if (std::ranges::all_of(launches, [](const CheckedLaunch& each) { return each.error.empty(); }))
    return kEqual;
  throw runner::Error("some launches were not simulated; the report says why");
}

}  // namespace coopt::bench
