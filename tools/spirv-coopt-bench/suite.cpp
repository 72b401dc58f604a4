#include "tools/spirv-coopt-bench/suite.hpp"

#include <algorithm>

#include "coopt/coopt.hpp"
#include "src/io/text.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/report.hpp"
#include "src/runner/suite/suite_run.hpp"
#include "src/runner/worker/workers.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/status.hpp"

namespace coopt::bench {
namespace {

using runner::Error;
using runner::SuiteEntry;
using runner::SuiteResult;
using runner::WorkloadResult;

bool IsSmall(const Arguments& arguments, bool on_cpu) {
  return arguments.size.empty() ? on_cpu : arguments.size == "small";
}

// Whatever changes a workload's result, beside the device.
std::string SettingsOf(const Arguments& arguments, const SuiteResult& suite) {
  std::vector<std::string> flags = {
      "--target",  suite.target,
      "--size",    IsSmall(arguments, suite.device.is_cpu()) ? "small" : "large",
      "--seconds", runner::Fixed(TimingOptions(arguments).seconds, 3)};
  const Options& options = arguments.optimizer;
  for (const std::string& pass : options.passes) flags.push_back("--pass=" + pass);
  for (const auto& [flag, is_on] :
       {std::pair{"--assume-in-bounds", options.assume_in_bounds},
        {"--assume-bindings-distinct", options.assume_bindings_distinct},
        {"--fast-math", options.fast_math},
        {"--late-spec", arguments.late_spec},
        {"--validate", arguments.validate}}) {
    if (is_on) flags.emplace_back(flag);
  }
  return "version " + Version() + ", " + runner::CommandLine(flags);
}

int StatusOfSuite(const SuiteResult& suite) {
  int status = kEqual;
  bool ran = false;
  for (const WorkloadResult& result : suite.workloads) {
    if (!result.skipped.empty()) continue;
    ran = true;
    if (result.Status() == "equal") continue;
    Complain("error", result.name + ": " + NoteOn(result));
    status = std::max(status, result.Status() == "different" ? kDifferent : kFailed);
  }
  if (!ran) throw Error(suite.device.name + " can run none of these workloads");
  return status;
}

}  // namespace

int Suite(const Arguments& arguments) {
  if (arguments.targets.size() > 1) throw Error("suite takes one --target");
  const auto entries =
      runner::SelectEntries({arguments.names, arguments.algorithms, arguments.short_suite});
  if (arguments.list) {
    std::vector<std::vector<std::string>> rows;
    rows.reserve(entries.size());
    for (const SuiteEntry& entry : entries) rows.push_back({entry.name, entry.description});
    Print(runner::Table(rows));
    return kEqual;
  }
  if (arguments.size != "large") runner::RunLavapipeOnOneThread();
  runner::SuitePlan plan = {entries,           arguments.output, arguments.resume,
                            arguments.restart, Complain,         LogProgress};
  if (!arguments.export_folder.empty()) {
    const runner::Session session(DeviceChoiceOf(arguments));
    plan.folder = arguments.export_folder;
    const runner::Fit fit = {session.info(), IsSmall(arguments, session.info().is_cpu())};
    return ExportSuite(plan, fit) ? kEqual : kFailed;
  }
  // Options are checked before the module, and a mistake in them is no workload's failure.
  const Result checked = Optimize({}, arguments.optimizer);
  if (checked.status == Status::kBadOptions) throw Error(checked.error);
  const runner::DeviceReport device = runner::ParseDeviceReport(runner::Workers::Ask({}));
  SuiteResult suite = {device.label, ResolveTargets(arguments, device).targets[0]};
  suite.settings = SettingsOf(arguments, suite);
  try {
    RunSuite(plan, suite);
  } catch (const runner::NeverStarted&) {
    Print(SuiteText(suite));
    throw;
  }
  Print(SuiteText(suite));
  return StatusOfSuite(suite);
}

std::string WorkOnSuite(const Arguments& arguments, const runner::Request& request,
                        const runner::Progress& progress) {
  runner::Session session(DeviceChoiceOf(arguments));
  const vulkan::DeviceInfo& device = session.info();
  if (io::ValidUtf8(device.name) != request.device)
    throw Error(device.name + " has taken its place");
  progress({"starting"});
  const std::string& given = arguments.targets[0];
  WorkloadResult result = RunWorkload(
      session.device(), runner::SelectEntries({{request.item}}).at(0),
      {.small = IsSmall(arguments, device.is_cpu()),
       .optimizer =
           OptimizerOptions(arguments, given == kAutoTarget ? runner::OwnTarget(device) : given),
       .constants = arguments.late_spec ? runner::Constants::kNone : runner::Constants::kAll,
       .timing = TimingOptions(arguments),
       .left_out = request.left_out,
       .progress = progress});
  if (!session.PassesValidation()) result.error = kValidationFailed;
  return runner::SuiteJson({.workloads = {std::move(result)}});
}

}  // namespace coopt::bench
