#include "src/runner/program/replays.hpp"

#include <algorithm>

#include "coopt/coopt.hpp"
#include "src/driver/hash.hpp"
#include "src/driver/winners.hpp"
#include "src/formats/profile_file.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/runner/measure/stopwatch.hpp"
#include "src/runner/program/coverage.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/program.hpp"
#include "src/runner/worker/agenda.hpp"
#include "src/runner/worker/interrupts.hpp"
#include "src/runner/worker/workers.hpp"

namespace coopt::runner {
namespace {

namespace fs = std::filesystem;

// A variant that was stopped after so long is taken to hang, and no budget tries it again.
constexpr double kEndlessStep = 60;
constexpr std::size_t kFewKernels = 16;

ItemState StateOf(const KernelResult& result, bool retries_failures) {
  if (result.status == KernelStatus::kPending) return ItemState::kNotReached;
  // A kernel that took the GPU down is likely to do so again.
  if (result.status == KernelStatus::kFailed && retries_failures) return ItemState::kFailed;
  return result.CanGoOn() || !result.too_slow.empty() ? ItemState::kUndecided : ItemState::kDone;
}

// All that a worker needs of the index, which may be long.
std::string IndexOf(const Job& job) {
  RecordedKernel kernel = *job.kernel;
  constexpr std::size_t kLongestLabel = 200;
  kernel.label.resize(std::min(kernel.label.size(), kLongestLabel));
  std::erase_if(kernel.launches, [&](const auto& launch) {
    return !launch.second.has_workload || (!job.launch.empty() && launch.first != job.launch);
  });
  return formats::FormatRecording({.kernels = {{kernel.name, kernel}}}, -1);
}

class Replays {
 public:
  explicit Replays(const ReplayPlan& plan)
      : plan_(plan),
        report_{.task = plan.task,
                .recording = formats::ReadRecording(plan.folder),
                .profile = plan.profile},
        total_(report_.recording.Total()) {
    constexpr const char* kNames[] = {"", "compare.json", "stats.json", "tune.json"};
    results_file_ = formats::PathWithin(
        plan.folder, fs::path(formats::kResultsFolder) / kNames[static_cast<int>(plan.task)]);
    if (plan.task == Task::kTune)
      report_.SetCoverage(FindCoverage(plan.folder, report_.recording, plan.spaces,
                                       plan.allowed.tolerance, plan.notify));
    order_ = report_.Jobs();
    for (const RecordedKernel* kernel : report_.KernelsWithJobs())
      fingerprints_[kernel->name] = FingerprintOf(plan.folder, *kernel);
    for (const Job& job : order_) {
      places_[job.name()] = left_.size();
      left_.push_back(job.name());
    }
  }

  ProgramReport Run() && {
    if (plan_.task == Task::kTune && !report_.recording.kernels.empty())
      plan_.notify("note", ScopeSentence(report_));
    if (!order_.empty()) FindDevice();
    if (!plan_.restart && fs::exists(results_file_)) Resume();
    for (const Job& job : order_) {
      if (report_.ResultOf(job).status == KernelStatus::kWinner) UpdateProfile(job);
    }
    if (plan_.task == Task::kTune) formats::EditProfile(plan_.profile, [](Profile&) {});
    Save();
    // What one kernel leaves of its share goes to the next, and then to those that can use more.
    for (; !left_.empty(); left_ = ThoseThatCanGoOn()) RunRound();
    Save();
    return std::move(report_);
  }

 private:
  double Left() const { return plan_.budget - clock_.seconds(); }

  void RunRound() {
    double waiting = 0;
    for (const std::string& name : left_) waiting += ShareOf(order_[places_.at(name)]);
    for (const std::string& name : left_) {
      const Job& job = order_[places_.at(name)];
      const double share = std::min(1.0, ShareOf(job) / std::max(waiting, 1e-12));
      waiting -= ShareOf(job);
      KernelResult result = {.status = KernelStatus::kNotReplayable};
      if (job.kernel->Replayable().dispatches != 0 || plan_.task == Task::kStats) {
        if (has_had_turn_ && Left() <= 0) continue;
        result = Attempt(job, share * Left());
      }
      if (result.status == KernelStatus::kPending) continue;
      Keep(job, std::move(result));
      // The report grows with the kernels, so with many it is not written after each.
      constexpr double kWorkForEachSave = 20;
      if (since_save_.seconds() > kWorkForEachSave * save_seconds_) Save();
    }
  }

  double ShareOf(const Job& job) const { return formats::ShareOf(job.usage, total_); }

  // A turn starts with the original and its control, and has to measure a candidate.
  std::vector<std::string> ThoseThatCanGoOn() const {
    constexpr double kPipelinesOfTurn = 3;
    std::vector<std::string> names;
    for (const Job& job : order_) {
      const KernelResult& result = report_.ResultOf(job);
      if (result.CanGoOn() && !has_crashed_.contains(job.name()) &&
          Left() > 1 + kPipelinesOfTurn * result.pipeline_seconds)
        names.push_back(job.name());
    }
    return names;
  }

  void FindDevice() {
    const DeviceLabel device =
        ParseDeviceReport(Workers::Ask({.device = order_[0].kernel->pipeline.gpu.name})).label;
    is_cpu_ = device.is_cpu();
    report_.settings = Version() + "; " + DeviceLine(device) + "; " + plan_.flags;
    std::string spaces;
    for (const SpaceFile& each : plan_.spaces) spaces += each.text;
    if (!spaces.empty()) report_.settings += "; spaces " + FormatHash(Hash(spaces));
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
    for (const Job& job : order_) {
      const KernelResult& result = earlier.ResultOf(job);
      const bool is_outdated = result.fingerprint != fingerprints_.at(job.kernel->name);
      items.push_back(
          {job.name(), is_outdated ? ItemState::kNotReached : StateOf(result, plan_.resume)});
    }
    const auto left = WhatIsLeft(items, plan_.resume || plan_.keeps_finished);
    if (!left) return;
    left_ = *left;
    for (const auto& [name, state] : items) {
      if (state != ItemState::kDone && state != ItemState::kUndecided) continue;
      KernelResult& result = report_.results[name] = earlier.results.at(name);
      if (result.too_slow.empty() || plan_.budget <= result.too_slow_for) continue;
      result.too_slow.clear();
      result.has_more_to_try = true;
    }
    plan_.notify("note",
                 "continuing the earlier run: " + std::to_string(left_.size()) + " of " +
                     std::to_string(order_.size()) +
                     (report_.launches.empty() ? " kernels are left" : " searches are left"));
  }

  // The kernel's winners in the profile, for any GPU, and stale or not.
  std::string SeedsOf(const Job& job) const {
    constexpr std::size_t kMostOfOtherLaunches = 3;
    const std::uint64_t module = Hash(formats::ReadRecordedModule(plan_.folder, *job.kernel));
    const auto is_foreign = [&](const auto& entry) {
      Profile::Key key = entry.first;
      key.pipeline.gpu = job.kernel->pipeline.gpu;
      return key != Profile::Key{job.kernel->pipeline, module};
    };
    Profile seeds = formats::ReadProfile(plan_.profile);
    seeds.comments.clear();
    std::erase_if(seeds.winners, [&](const auto& entry) {
      return is_foreign(entry) || !Tolerates(plan_.allowed.tolerance, entry.second);
    });
    std::erase_if(seeds.launches,
                  [&](const auto& entry) { return job.launch.empty() || is_foreign(entry); });
    std::size_t others = 0;
    for (auto& [key, launches] : seeds.launches) {
      std::erase_if(launches, [&](const auto& entry) {
        return !Tolerates(plan_.allowed.tolerance, entry.second.winner) ||
               (entry.first != Hash(job.launch) && ++others > kMostOfOtherLaunches);
      });
    }
    return FormatProfile(seeds);
  }

  KernelResult Attempt(const Job& job, double seconds) {
    const RecordedKernel& kernel = *job.kernel;
    KernelResult earlier = report_.ResultOf(job);
    const bool tunes = plan_.task == Task::kTune;
    // Findings know candidates by their places, which other seeds would shift.
    if (tunes && earlier.seeds.empty()) earlier.seeds = SeedsOf(job);
    Request request = {.item = kernel.name,
                       .device = kernel.pipeline.gpu.name,
                       .recording = plan_.folder.string(),
                       .budget = seconds,
                       .timeout = TimeoutFor(kernel),
                       .left_out = earlier.left_out,
                       .kernel = IndexOf(job),
                       .findings = earlier.findings,
                       .seeds = earlier.seeds};
    if (!job.launch.empty())
      request.space = plan_.spaces[report_.coverage.at(kernel.name).index].text;
    request.left_out.insert(earlier.too_slow.begin(), earlier.too_slow.end());
    // A search keeps what it has found when it is cut off. Other work has to finish to get further.
    Patience patience = {.in_all = has_had_turn_ ? Left() : std::max(Left(), kLeastPatience),
                         .for_a_step = 60 + 4 * request.timeout,
                         .first_may_overrun = !tunes && !has_had_turn_};
    if (tunes) patience.for_a_variant = std::max(plan_.budget, kLeastPatience) / 2;
    heading_ = "[" + std::to_string(places_.at(job.name()) + 1) + "/" +
               std::to_string(order_.size()) + "] " + ShortTitle(job);
    Attempts attempts;
    try {
      attempts = workers_.Attempt(request, patience);
    } catch (const NeverStarted& error) {
      throw Error("cannot open the device: " + std::string(error.what()) +
                  "\nRun the same command again to continue.");
    } catch (const ExitWith&) {
      if (const auto& so_far = workers_.latest_checkpoint()) {
        Keep(job, ResultOf({.report = so_far}, earlier, patience));
      }
      Save();
      throw;
    }
    has_had_turn_ = true;
    if (!attempts.report && attempts.failures.empty()) return earlier;
    // With no variant to blame, what was found stands, and another run may go on from there.
    if (tunes && !attempts.report && workers_.latest_checkpoint()) {
      attempts.report = workers_.latest_checkpoint();
      has_crashed_.insert(job.name());
    }
    return ResultOf(attempts, earlier, patience);
  }

  void Keep(const Job& job, KernelResult result) {
    result.fingerprint = fingerprints_.at(job.kernel->name);
    report_.results[job.name()] = std::move(result);
    UpdateProfile(job);
  }

  KernelResult ResultOf(const Attempts& attempts, const KernelResult& earlier,
                        const Patience& patience) const {
    KernelResult result = {.status = KernelStatus::kFailed};
    if (attempts.report) result = ParseResultJson(*attempts.report);
    result.seeds = earlier.seeds;
    result.note = attempts.DescribeBefore(result.note);
    if (!attempts.failures.empty() && result.status == KernelStatus::kUnchanged)
      result.status = KernelStatus::kFailed;
    if (plan_.task != Task::kTune) return result;
    if (!attempts.report) {
      std::tie(result.findings, result.left_out) = std::tie(earlier.findings, earlier.left_out);
      return result;
    }

    // A turn that had nothing left to measure has not looked at the launches.
    if (result.written == 0) {
      std::tie(result.matches_program, result.written, result.nans, result.unfit) =
          std::tie(earlier.matches_program, earlier.written, earlier.nans, earlier.unfit);
    }
    // What an earlier turn measured was not compared on the launches that did not fit then.
    if (earlier.unfit.size() > result.unfit.size()) result.unfit = earlier.unfit;
    std::tie(result.left_out, result.too_slow) = std::tie(earlier.left_out, earlier.too_slow);
    for (const Attempts::Failure& failure : attempts.failures) {
      if (failure.step.variant.empty()) continue;
      (failure.is_slow && patience.for_a_variant < kEndlessStep ? result.too_slow : result.left_out)
          .insert(failure.step.variant);
    }
    result.too_slow_for = plan_.budget;
    const bool has_none = result.status == KernelStatus::kUnchanged ||
                          result.status == KernelStatus::kNoGain ||
                          result.status == KernelStatus::kFailed;
    if (result.status == KernelStatus::kUnchanged && !result.left_out.empty())
      result.status = KernelStatus::kFailed;
    if (has_none && !result.too_slow.empty()) result.status = KernelStatus::kUnfinished;
    return result;
  }

  void Show(const Step& step) const {
    const std::string left = Fixed(std::max(Left(), 0.0), 0) + " s left";
    plan_.progress({heading_ + ": " + left + (step.tally.empty() ? "" : ", " + step.tally) + "; " +
                    step.text});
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

  void Save() {
    if (!can_save_) return;
    const Stopwatch clock;
    try {
      io::CreatePrivateFolder(results_file_.parent_path());
      io::WritePrivateFile(results_file_, ProgramJson(report_));
    } catch (const std::runtime_error& error) {
      can_save_ = false;
      plan_.notify("warning", std::string("this run cannot be resumed: ") + error.what());
    }
    if (order_.size() > kFewKernels) save_seconds_ = clock.seconds();
    since_save_ = {};
  }

  // An earlier winner goes only if a whole search has found none, or a variant has gone wrong.
  void UpdateProfile(const Job& job) const {
    if (report_.task != Task::kTune) return;
    const RecordedKernel& kernel = *job.kernel;
    const KernelResult& result = report_.ResultOf(job);
    const bool is_settled =
        result.status == KernelStatus::kWinner ||
        (result.status == KernelStatus::kNoGain &&
         (!job.launch.empty() || report_.IsWhole(kernel)) && result.left_out.empty()) ||
        result.status == KernelStatus::kUnchanged;
    if (!is_settled && result.wrong_variants.empty()) return;
    Profile::Key key = {kernel.pipeline, result.module_hash};
    key.pipeline.gpu = result.gpu;
    formats::EditProfile(plan_.profile, [&](Profile& profile) {
      Profile won = ParseProfile(result.profile);
      // One that needs what this run does not allow has not been tried.
      const auto goes = [&](const Profile::Winner& earlier) {
        return won.has_winners() || Allows(plan_.allowed, earlier);
      };
      if (job.launch.empty()) {
        std::erase_if(profile.winners,
                      [&](const auto& entry) { return entry.first == key && goes(entry.second); });
        return profile.winners.merge(won.winners);
      }
      std::erase_if(profile.launches[key], [&](const auto& entry) {
        return entry.first == Hash(job.launch) && goes(entry.second.winner);
      });
      profile.launches[key].merge(won.launches[key]);
    });
  }

  const ReplayPlan& plan_;
  ProgramReport report_;
  std::vector<Job> order_;
  const Usage total_;
  std::map<std::string, std::size_t> places_;  // In that order.
  std::vector<std::string> left_;
  fs::path results_file_;
  std::map<std::string, std::uint64_t> fingerprints_;  // By kernel.
  std::set<std::string> has_crashed_;
  std::string heading_;
  Workers workers_{std::bind_front(&Replays::Show, this)};
  Stopwatch since_save_;
  double save_seconds_ = 0;
  const Stopwatch clock_;
  bool is_cpu_ = false;
  bool has_had_turn_ = false;
  bool can_save_ = true;
};

}  // namespace

ProgramReport ReplayKernels(const ReplayPlan& plan) { return Replays(plan).Run(); }

}  // namespace coopt::runner
