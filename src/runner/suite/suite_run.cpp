#include "src/runner/suite/suite_run.hpp"

#include <algorithm>

#include "src/io/file.hpp"
#include "src/io/file_kind.hpp"
#include "src/io/module.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/report.hpp"
#include "src/runner/worker/agenda.hpp"
#include "src/runner/worker/workers.hpp"

namespace coopt::runner {
namespace {

namespace fs = std::filesystem;

void MakeFolder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("cannot create the folder " + folder + ": " + error.message());
}

ItemState StateIn(const SuiteResult& earlier, const std::string& name) {
  const auto result = std::ranges::find(earlier.workloads, name, &WorkloadResult::name);
  if (result != earlier.workloads.end())
    return result->Status() == "error" ? ItemState::kFailed : ItemState::kDone;
  const bool was_running = !earlier.pending.empty() && earlier.pending[0] == name;
  return was_running ? ItemState::kCutOff : ItemState::kNotReached;
}

class SuiteRun {
 public:
  SuiteRun(const SuitePlan& plan, SuiteResult& suite)
      : plan_(plan), suite_(suite), stem_((fs::path(plan.folder) / "suite").string()) {}

  void Run() {
    for (const SuiteEntry& entry : plan_.entries) suite_.pending.push_back(entry.name);
    if (!plan_.folder.empty()) {
      MakeFolder(plan_.folder);
      io::RequireReplaceable(stem_ + ".csv", io::FileKind::kSuiteTable);
      io::RequireReplaceable(stem_ + ".html", io::FileKind::kSuitePage);
      io::RequireReplaceable(stem_ + ".json", io::FileKind::kSuiteReport);
      if (!plan_.restart) Resume();
    }
    Save();
    while (!suite_.pending.empty()) {
      Record(Attempt(*std::ranges::find(plan_.entries, suite_.pending[0], &SuiteEntry::name)));
      Save();
    }
  }

 private:
  void Resume() {
    const std::string path = stem_ + ".json";
    if (!fs::exists(path)) return;
    const std::string advice = "; give --restart to replace it, or choose another folder";
    SuiteResult earlier;
    try {
      earlier = ParseSuiteJson(io::ReadFile(path));
    } catch (const Error& error) {
      throw Error("cannot continue from " + path + ": " + error.what() + advice);
    }
    if (earlier.pending.empty() && !plan_.resume) return;
    if (earlier.settings.empty()) throw Error(path + " is too old to continue from" + advice);
    if (earlier.device != suite_.device || earlier.settings != suite_.settings) {
      throw Error(path + " holds a run on " + DeviceLine(earlier.device) + " with " +
                  earlier.settings + ", which this one cannot continue" + advice);
    }
    std::vector<EarlierItem> items;
    items.reserve(plan_.entries.size());
    for (const SuiteEntry& entry : plan_.entries)
      items.push_back({entry.name, StateIn(earlier, entry.name)});
    suite_.pending = WhatIsLeft(items, /*keeps_finished=*/true).value_or(suite_.pending);
    suite_.workloads = std::move(earlier.workloads);
    plan_.notify("note", "continuing the run in " + plan_.folder + ": " +
                             std::to_string(suite_.pending.size()) + " of " +
                             std::to_string(items.size()) + " workloads are left");
  }

  WorkloadResult Attempt(const SuiteEntry& entry) {
    const std::size_t all = plan_.entries.size();
    heading_ = "[" + std::to_string(all - suite_.pending.size() + 1) + "/" + std::to_string(all) +
               "] " + entry.name;
    try {
      const Attempts attempts = workers_.Attempt({.item = entry.name,

                                                  .device = suite_.device.name});
      WorkloadResult result = attempts.report ? ParseSuiteJson(*attempts.report).workloads.at(0)
                                              : WorkloadResult{entry.name, entry.description};
      result.error = attempts.DescribeBefore(result.error);
      return result;
    } catch (const NeverStarted& error) {
      throw NeverStarted("cannot open " + suite_.device.name + " again: " + error.what() +
                         (plan_.folder.empty() ? "" : "\nRun the same command again to continue."));
    }
  }

  // Reports keep the catalog's order, whatever the order of running.
  void Record(WorkloadResult result) {
    std::erase(suite_.pending, result.name);
    std::erase_if(suite_.workloads, [&](const auto& old) { return old.name == result.name; });
    suite_.workloads.push_back(std::move(result));
    const std::vector<SuiteEntry> all = AllEntries();
    std::ranges::stable_sort(suite_.workloads, {}, [&](const WorkloadResult& each) {
      return std::ranges::find(all, each.name, &SuiteEntry::name);
    });
  }

  // The JSON comes last: once it says that the run is finished, so do the others.
  void Save() const {
    if (plan_.folder.empty()) return;
    io::WriteFile(stem_ + ".csv", SuiteCsv(suite_));
    io::WriteFile(stem_ + ".html", SuiteHtml(suite_));
    io::WriteFile(stem_ + ".json", SuiteJson(suite_));
  }

  const SuitePlan& plan_;
  SuiteResult& suite_;
  const std::string stem_;
  std::string heading_;
  Workers workers_{[this](const Step& step) { plan_.progress({heading_ + ": " + step.text}); }};
};

}  // namespace

void RunSuite(const SuitePlan& plan, SuiteResult& suite) { SuiteRun(plan, suite).Run(); }

bool ExportSuite(const SuitePlan& plan, const Fit& fit) {
  MakeFolder(plan.folder);
  bool has_any = false;
  for (const SuiteEntry& entry : plan.entries) {
    try {
      const FittedWorkload fitted = entry.fit(fit);
      const std::string stem = (fs::path(plan.folder) / entry.name).string();
      io::RequireReplaceable(stem + ".json", io::FileKind::kWorkload);
      io::WriteOutput(stem + ".spv", io::FileKind::kModule, io::AsBytes(LoadShader(fitted.module)));
      io::WriteFile(stem + ".json", FormatWorkload(fitted.workload));
      has_any = true;
    } catch (const vulkan::Unsupported& error) {
      plan.notify("warning", "skipping " + entry.name + ": " + error.what());
    }
  }
  return has_any;
}

}  // namespace coopt::runner
