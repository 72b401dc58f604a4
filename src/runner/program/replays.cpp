#include "src/runner/program/replays.hpp"

#include <algorithm>

#include "coopt/coopt.hpp"
#include "src/formats/profile_file.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/runner/measure/stopwatch.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/program.hpp"
#include "src/runner/worker/agenda.hpp"
#include "src/runner/worker/workers.hpp"

namespace coopt::runner {
namespace {

namespace fs = std::filesystem;

ItemState StateOf(KernelStatus status, bool retries_failures) {
  using enum KernelStatus;
  if (status == kPending) return ItemState::kNotReached;
  // A kernel that took the GPU down is likely to do so again.
  if (status == kFailed && retries_failures) return ItemState::kFailed;
  return status == kUnfinished || status == kTooNoisy ? ItemState::kUndecided : ItemState::kDone;
}

class Replays {
 public:
  explicit Replays(const ReplayPlan& plan)
      : plan_(plan),
        report_{.task = plan.task,
                .recording = formats::ReadRecording(plan.folder),
                .profile = plan.profile,
                .allowed = plan.allowed},
        order_(report_.recording.HottestFirst()) {
    constexpr const char* kNames[] = {"", "compare.json", "stats.json", "tune.json"};
    results_file_ = formats::PathWithin(
        plan.folder, fs::path(formats::kResultsFolder) / kNames[static_cast<int>(plan.task)]);
    for (const RecordedKernel* kernel : order_) {
      fingerprints_[kernel->name] = FingerprintOf(plan.folder, *kernel);
      left_.push_back(kernel->name);
    }
  }

  ProgramReport Run() && {
    if (!order_.empty()) FindDevice();
    if (!plan_.restart && fs::exists(results_file_)) Resume();
    for (const RecordedKernel* kernel : order_) {
      if (report_.ResultOf(*kernel).status == KernelStatus::kWinner) UpdateProfile(*kernel);
    }
    if (plan_.task == Task::kTune) formats::EditProfile(plan_.profile, [](Profile&) {});
    Save();
    for (const std::string& name : left_) {
      const RecordedKernel& kernel = report_.recording.kernels.at(name);
      KernelResult result;
      if (kernel.Replayable().dispatches == 0 && plan_.task != Task::kStats) {
        result.status = KernelStatus::kNotReplayable;
      } else if (!has_finished_one_ || Left() > 0) {
        result = Attempt(kernel);
      }
      if (result.status == KernelStatus::kPending) continue;
      result.fingerprint = fingerprints_.at(name);
      report_.results[name] = std::move(result);
      UpdateProfile(kernel);
      Save();
    }
    return std::move(report_);
  }

 private:
  double Left() const { return plan_.budget - clock_.seconds(); }

  void FindDevice() {
    const DeviceLabel device =
        ParseDeviceReport(Workers::Ask({.device = order_[0]->pipeline.gpu.name})).label;
    is_cpu_ = device.is_cpu();
    report_.settings = Version() + "; " + DeviceLine(device) + "; " + plan_.flags;
  }

  // Results can be made again, so those that do not fit are simply dropped.
  void Resume() {
    ProgramReport earlier;
    try {
      earlier = ParseProgramJson(io::ReadFile(results_file_));
    } catch (const Error&) {
      return;
    }
    if (earlier.settings != report_.settings) return;
    std::vector<EarlierItem> items;
    items.reserve(order_.size());
    for (const RecordedKernel* kernel : order_) {
      const KernelResult& result = earlier.ResultOf(*kernel);
      const bool is_outdated = result.fingerprint != fingerprints_.at(kernel->name);
      items.push_back({kernel->name, is_outdated ? ItemState::kNotReached
                                                 : StateOf(result.status, plan_.resume)});
    }
    const auto left = WhatIsLeft(items, plan_.resume);
    if (!left) return;
    left_ = *left;
    for (const EarlierItem& item : items) {
      if (std::ranges::count(left_, item.name) == 0)
        report_.results[item.name] = earlier.results.at(item.name);
    }
    plan_.notify("note", "continuing the earlier run: " + std::to_string(left_.size()) + " of " +
                             std::to_string(order_.size()) + " kernels are left");
  }

  KernelResult Attempt(const RecordedKernel& kernel) {
    const auto place = std::ranges::find(order_, &kernel) - order_.begin() + 1;
    const Request request = {.item = kernel.name,
                             .heading = "[" + std::to_string(place) + "/" +
                                        std::to_string(order_.size()) + "] " + kernel.name + ", " +
                                        Percent(report_.recording.ShareOf(kernel.Total())) +
                                        " of the time",
                             .device = kernel.pipeline.gpu.name,
                             .recording = plan_.folder.string(),
                             .budget = BudgetFor(kernel),
                             .timeout = TimeoutFor(kernel)};
    Attempts attempts;
    try {
      // However small the budget, each run gets further than the last.
      attempts = workers_.Attempt(request, {Left(), 60 + 4 * request.timeout, !has_finished_one_});
    } catch (const NeverStarted& error) {
      throw Error("cannot open the device: " + std::string(error.what()) +
                  "\nRun the same command again to continue.");
    }
    if (!attempts.report && attempts.failures.empty()) return {};
    has_finished_one_ = true;
    KernelResult result = {.status = KernelStatus::kFailed};
    if (attempts.report) result = ParseProgramJson(*attempts.report).results.at(kernel.name);
    result.note = attempts.DescribeBefore(result.note);
    if (!attempts.failures.empty() && result.status == KernelStatus::kUnchanged)
      result.status = KernelStatus::kFailed;
    return result;
  }

  // The recording tells how long a dispatch should take. A CPU driver compiles during the first.
  double TimeoutFor(const RecordedKernel& kernel) const {
    double longest = 0;
    for (const auto& [name, launch] : kernel.launches) {
      longest = std::max(longest, launch.usage.seconds /
                                      std::max(1.0, static_cast<double>(launch.usage.dispatches)));
    }
    return plan_.timeout.value_or((is_cpu_ ? 60 : 10) + 100 * longest);
  }

  // What is left goes to the kernels by their time.
  double BudgetFor(const RecordedKernel& kernel) const {
    double waiting = 0;
    for (const RecordedKernel* other : order_) {
      if (report_.ResultOf(*other).status == KernelStatus::kPending)
        waiting += report_.recording.ShareOf(other->Total());
    }
    const double share = report_.recording.ShareOf(kernel.Total()) / std::max(waiting, 1e-12);
    return kUsableShare * Left() * share;
  }

  void Save() {
    if (!can_save_) return;
    try {
      io::CreatePrivateFolder(results_file_.parent_path());
      io::WritePrivateFile(results_file_, ProgramJson(report_));
    } catch (const std::runtime_error& error) {
      can_save_ = false;
      plan_.notify("warning", std::string("this run cannot be resumed: ") + error.what());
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
    formats::EditProfile(plan_.profile, [&](Profile& profile) {
      profile.winners.erase(key);
      profile.winners.merge(ParseProfile(result.profile).winners);
    });
  }

  const ReplayPlan& plan_;
  ProgramReport report_;
  const std::vector<const RecordedKernel*> order_;
  std::vector<std::string> left_;
  fs::path results_file_;
  std::map<std::string, std::uint64_t> fingerprints_;  // By kernel.
  Workers workers_;
  const Stopwatch clock_;
  bool is_cpu_ = false;
  bool has_finished_one_ = false;
  bool can_save_ = true;
};

}  // namespace

ProgramReport ReplayKernels(const ReplayPlan& plan) { return Replays(plan).Run(); }

}  // namespace coopt::runner
