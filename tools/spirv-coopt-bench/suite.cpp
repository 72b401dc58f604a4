#include "tools/spirv-coopt-bench/suite.hpp"

#include <algorithm>
#include <filesystem>

#include "coopt/coopt.hpp"
#include "src/io/file.hpp"
#include "src/io/file_kind.hpp"
#include "src/io/module.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/report.hpp"
#include "tools/spirv-coopt-bench/child.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/session.hpp"

namespace coopt::bench {
namespace {

namespace fs = std::filesystem;
using runner::Error;
using runner::SuiteEntry;
using runner::SuiteResult;
using runner::WorkloadResult;

void MakeFolder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("cannot create the folder " + folder + ": " + error.message());
}

int Export(const std::vector<SuiteEntry>& entries, const runner::Fit& fit,
           const std::string& folder) {
  MakeFolder(folder);
  int status = kFailed;
  for (const SuiteEntry& entry : entries) {
    try {
      const runner::FittedWorkload fitted = entry.fit(fit);
      const std::string stem = (fs::path(folder) / entry.name).string();
      io::RequireReplaceable(stem + ".json", io::FileKind::kWorkload);
      io::WriteOutput(stem + ".spv", io::FileKind::kModule,
                      io::AsBytes(runner::LoadShader(fitted.module)));
      io::WriteFile(stem + ".json", FormatWorkload(fitted.workload));
      status = kEqual;
    } catch (const vulkan::Unsupported& error) {
      Complain("warning", "skipping " + entry.name + ": " + error.what());
    }
  }
  return status;
}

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

// Runs each workload in a process of its own, and keeps the reports up to date. This process never
// starts Vulkan, so nothing that a kernel or a driver does can cost the results so far.
class SuiteRun {
 public:
  SuiteRun(const Arguments& arguments, std::vector<SuiteEntry> entries)
      : arguments_(arguments),
        entries_(std::move(entries)),
        stem_((fs::path(arguments.output) / "suite").string()) {}

  const SuiteResult& Run() {
    Begin();
    if (!arguments_.output.empty()) {
      MakeFolder(arguments_.output);
      io::RequireReplaceable(stem_ + ".csv", io::FileKind::kSuiteTable);
      io::RequireReplaceable(stem_ + ".html", io::FileKind::kSuitePage);
      io::RequireReplaceable(stem_ + ".json", io::FileKind::kSuiteReport);
      if (!arguments_.restart) Resume();
    }
    Save();
    while (!suite_.pending.empty()) {
      const SuiteEntry& entry = *std::ranges::find(entries_, suite_.pending[0], &SuiteEntry::name);
      Record(Attempt(entry));
      Save();
    }
    return suite_;
  }

 private:
  void Begin() {
    const ChildReport report = RunInChild([&](const Announce&) {
      const Session session(arguments_);
      return runner::SuiteJson(
          {runner::LabelOf(session.info()), ResolveTargets(arguments_, session.info()).targets[0]});
    });
    if (!report.result) throw Error(report.failure);
    suite_ = runner::ParseSuiteJson(*report.result);
    suite_.settings = SettingsOf(arguments_, suite_);
    for (const SuiteEntry& entry : entries_) suite_.pending.push_back(entry.name);
  }

  void Resume() {
    const std::string path = stem_ + ".json";
    if (!fs::exists(path)) return;
    const std::string advice = "; give --restart to replace it, or choose another folder";
    SuiteResult earlier;
    try {
      earlier = runner::ParseSuiteJson(io::ReadFile(path));
    } catch (const Error& error) {
      throw Error("cannot continue from " + path + ": " + error.what() + advice);
    }
    if (earlier.pending.empty() && !arguments_.resume) return;
    if (earlier.settings.empty()) throw Error(path + " is too old to continue from" + advice);
    if (earlier.device != suite_.device || earlier.settings != suite_.settings) {
      throw Error(path + " holds a run on " + DeviceLine(earlier.device) + " with " +
                  earlier.settings + ", which this one cannot continue" + advice);
    }
    suite_.workloads = std::move(earlier.workloads);
    const auto status_of = [&](const std::string& name) {
      const auto result = std::ranges::find(suite_.workloads, name, &WorkloadResult::name);
      return result == suite_.workloads.end() ? "" : result->Status();
    };
    std::erase_if(suite_.pending, [&](const std::string& name) {
      return !status_of(name).empty() && status_of(name) != "error";
    });
    // What failed, or was running when the run ended, may do the same again: it goes last.
    std::ranges::stable_partition(suite_.pending, [&](const std::string& name) {
      return status_of(name).empty() && (earlier.pending.empty() || name != earlier.pending[0]);
    });
    Complain("note", "continuing the run in " + arguments_.output + ": " +
                         std::to_string(suite_.pending.size()) + " of " +
                         std::to_string(entries_.size()) + " workloads are left");
  }

  // A variant that fails is left out of another attempt, so that the others are still timed.
  WorkloadResult Attempt(const SuiteEntry& entry) const {
    std::set<std::string> left_out;
    std::string errors;
    while (true) {
      const ChildReport report = RunOnDevice(entry, left_out);
      WorkloadResult result = report.result ? runner::ParseSuiteJson(*report.result).workloads.at(0)
                                            : WorkloadResult{.name = entry.name,
                                                             .description = entry.description,
                                                             .error = report.failure};
      const bool has_failed = !result.error.empty() && !result.comparison;
      if (!result.error.empty()) {
        errors += (errors.empty() ? "" : "; ") + (has_failed ? report.last_step + ": " : "");
        errors += result.error;
      }
      result.error = errors;
      const auto is_to_blame = [&](const char* variant) {
        return report.last_step.ends_with(variant) && left_out.insert(variant).second;
      };
      if (!has_failed || !(is_to_blame(runner::kStockName) || is_to_blame(runner::kCooptName))) {
        return result;
      }
    }
  }

  ChildReport RunOnDevice(const SuiteEntry& entry, const std::set<std::string>& left_out) const {
    ChildReport report = RunOnceTheDeviceIsBack(
        [&](const Announce& announce) { return Work(entry, left_out, announce); });
    if (!report.last_step.empty()) return report;
    Print(SuiteText(suite_));
    throw Error("cannot open " + suite_.device.name + " again: " + report.failure +
                (arguments_.output.empty() ? "" : "\nRun the same command again to continue."));
  }

  // In the child. It announces nothing until it has the device.
  std::string Work(const SuiteEntry& entry, const std::set<std::string>& left_out,
                   const Announce& announce) const {
    Session session(arguments_);
    if (runner::LabelOf(session.info()) != suite_.device) {
      throw Error(session.info().name + " has taken its place");
    }
    const std::string heading = "[" + std::to_string(entries_.size() - suite_.pending.size() + 1) +
                                "/" + std::to_string(entries_.size()) + "] " + entry.name + ": ";
    const auto progress = [&](const std::string& step) {
      announce(step);
      ShowProgress(heading + step, /*log=*/true);
    };
    progress("starting");
    WorkloadResult result = RunWorkload(
        session.device(), entry,
        {.small = IsSmall(arguments_, session.info().is_cpu()),
         .optimizer = OptimizerOptions(arguments_, suite_.target),
         .constants = arguments_.late_spec ? runner::Constants::kNone : runner::Constants::kAll,
         .timing = TimingOptions(arguments_),
         .left_out = left_out,
         .progress = progress});
    if (session.Finish(kEqual) != kEqual && result.error.empty()) {
      result.error = "the validation layer complained";
    }
    return runner::SuiteJson({.workloads = {std::move(result)}});
  }

  // Reports keep the catalog's order, whatever the order of running.
  void Record(WorkloadResult result) {
    std::erase(suite_.pending, result.name);
    std::erase_if(suite_.workloads, [&](const auto& old) { return old.name == result.name; });
    suite_.workloads.push_back(std::move(result));
    const std::vector<SuiteEntry> all = runner::AllEntries();
    std::ranges::stable_sort(suite_.workloads, {}, [&](const WorkloadResult& each) {
      return std::ranges::find(all, each.name, &SuiteEntry::name);
    });
  }

  // The JSON comes last: once it says that the run is finished, so do the others.
  void Save() const {
    if (arguments_.output.empty()) return;
    io::WriteFile(stem_ + ".csv", SuiteCsv(suite_));
    io::WriteFile(stem_ + ".html", SuiteHtml(suite_));
    io::WriteFile(stem_ + ".json", SuiteJson(suite_));
  }

  const Arguments& arguments_;
  const std::vector<SuiteEntry> entries_;
  const std::string stem_;
  SuiteResult suite_;
};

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
  if (arguments.size != "large") RunLavapipeOnOneThread();
  if (!arguments.export_folder.empty()) {
    const Session session(arguments);
    return Export(entries, {session.info(), IsSmall(arguments, session.info().is_cpu())},
                  arguments.export_folder);
  }
  // Options are checked before the module, and a mistake in them is no workload's failure.
  const Result checked = Optimize({}, arguments.optimizer);
  if (checked.status == Status::kBadOptions) throw Error(checked.error);
  SuiteRun run(arguments, entries);
  const SuiteResult& suite = run.Run();
  Print(SuiteText(suite));
  return StatusOfSuite(suite);
}

}  // namespace coopt::bench
