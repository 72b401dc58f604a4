#include "src/runner/program/program_report.hpp"

#include <algorithm>
#include <ranges>

namespace coopt::runner {
namespace {

constexpr double kLeastShare = 0.002;  // Of the GPU time, to be worth a search.

}  // namespace

std::string Name(KernelStatus status) {
  constexpr const char* kNames[] = {"pending",          "not-replayable", "failed",    "unfaithful",
                                    "unchanged",        "compiled",       "equal",     "different",
                                    "nothing-compared", "unfinished",     "too-noisy", "no-gain",
                                    "no-matrices",      "winner"};
  return kNames[static_cast<int>(status)];
}

void ProgramReport::SetCoverage(std::map<std::string, Coverage> found) {
  coverage = std::move(found);
  const Usage total = recording.Total();
  for (const auto& [name, covered] : coverage) {
    if (covered.space.empty() || !covered.obstacle.empty()) continue;
    for (const auto& [launch, usage] : covered.launches) {
      if (ShareOf(usage, total) >= kLeastShare) launches[name].push_back(launch);
    }
  }
}

std::vector<Job> ProgramReport::JobsOf(const RecordedKernel& kernel) const {
  std::vector<Job> jobs;
  if (kernel.has_matrices) jobs.push_back({&kernel, "", kernel.Total()});
  if (!launches.contains(kernel.name)) return jobs;
  for (const std::string& launch : launches.at(kernel.name))
    jobs.push_back({&kernel, launch, coverage.at(kernel.name).launches.at(launch)});
  return jobs;
}

std::vector<Job> ProgramReport::Jobs() const {
  std::vector<Job> jobs;
  for (const RecordedKernel* kernel : recording.HottestFirst())
    std::ranges::copy(JobsOf(*kernel), std::back_inserter(jobs));
  std::ranges::stable_sort(jobs, std::greater(), [](const Job& job) {
    return std::pair(job.usage.seconds, job.usage.dispatches);
  });
  return jobs;
}

std::vector<const RecordedKernel*> ProgramReport::KernelsWithJobs() const {
  std::vector<const RecordedKernel*> kernels = recording.HottestFirst();
  std::erase_if(kernels, [&](const RecordedKernel* kernel) { return JobsOf(*kernel).empty(); });
  return kernels;
}

const KernelResult& ProgramReport::ResultOf(const Job& job) const {
  static const KernelResult kNone;
  return results.contains(job.name()) ? results.at(job.name()) : kNone;
}

const KernelResult& ProgramReport::ResultOf(const RecordedKernel& kernel) const {
  using enum KernelStatus;
  static const KernelResult kLeftAlone = {.status = kNoMatrices};
  constexpr KernelStatus kMostTelling[] = {kWinner,        kUnfinished, kTooNoisy,
                                           kFailed,        kUnfaithful, kNothingCompared,
                                           kNotReplayable, kPending,    kNoGain};
  const std::vector<Job> jobs = JobsOf(kernel);
  if (jobs.empty()) return kLeftAlone;
  return ResultOf(std::ranges::min(jobs, {}, [&](const Job& job) {
    const KernelResult& result = ResultOf(job);
    return std::pair(std::ranges::find(kMostTelling, result.status),
                     job.usage.seconds * (result.ratio.estimate - 1));
  }));
}

std::pair<double, double> ProgramReport::CoveredAndSavedShares() const {
  const Usage total = recording.Total();
  double covered = 0, saved = 0;
  for (const auto& [name, kernel] : recording.kernels) {
    double rest = ShareOf(kernel.Total(), total), replayed = ShareOf(kernel.Replayable(), total);
    const std::vector<Job> jobs = JobsOf(kernel);
    // The winner of its passes comes last, and gets what those of its launches leave.
    for (const Job& job : std::views::reverse(jobs)) {
      const KernelResult& result = ResultOf(job);
      if (result.status != KernelStatus::kWinner) continue;
      const double share = ShareOf(job.usage, total);
      covered += std::min(share, rest);
      saved += std::min(share, replayed) * (1 - result.ratio.estimate);
      rest -= share;
      replayed -= share;
    }
  }
  return {covered, saved};
}

std::size_t ProgramReport::Count(KernelStatus status) const {
  return std::ranges::count_if(recording.kernels, [&](const auto& entry) {
    return ResultOf(entry.second).status == status;
  });
}

bool ProgramReport::IsWhole(const RecordedKernel& kernel) const {
  return kernel.IsWhollyReplayable() && ResultOf(kernel).unfit.empty();
}

std::size_t ProgramReport::CountIncomplete() const {
  return std::ranges::count_if(recording.kernels, [&](const auto& entry) {
    return !JobsOf(entry.second).empty() && !IsWhole(entry.second);
  });
}

std::size_t ProgramReport::CountUnfinished() const {
  using enum KernelStatus;
  if (task != Task::kTune) return 0;
  const auto is_unfinished = [&](const Job& job) {
    const KernelResult& result = ResultOf(job);
    if (result.status == kNoGain || result.status == kWinner)
      return !IsWhole(*job.kernel) || !result.left_out.empty() || result.has_more_to_try ||
             !result.too_slow.empty();
    return result.status != kUnchanged && result.status != kTooNoisy;
  };
  return std::ranges::count_if(recording.kernels, [&](const auto& entry) {
    return std::ranges::any_of(JobsOf(entry.second), is_unfinished);
  });
}

bool ProgramReport::IsMissed(const RecordedKernel& kernel) const {
  if (!coverage.contains(kernel.name) || !coverage.at(kernel.name).lacks_launches) return false;
  return ShareOf(kernel.Total(), recording.Total()) >= kLeastShare;
}

std::size_t ProgramReport::CountMissed() const {
  return std::ranges::count_if(recording.kernels,
                               [&](const auto& entry) { return IsMissed(entry.second); });
}

std::size_t ProgramReport::CountNoisy() const {
  const auto is_noisy = [&](const Job& job) {
    return ResultOf(job).status == KernelStatus::kTooNoisy;
  };
  return std::ranges::count_if(recording.kernels, [&](const auto& entry) {
    return std::ranges::any_of(JobsOf(entry.second), is_noisy);
  });
}

bool ProgramReport::CanGoOn() const {
  const auto has_work = [&](const Job& job) {
    const KernelResult& result = ResultOf(job);
    return result.status == KernelStatus::kPending || result.CanGoOn() || !result.too_slow.empty();
  };
  return std::ranges::any_of(Jobs(), has_work) || (timing && timing->is_too_noisy());
}

ProgramAnswer ProgramReport::Answer() const {
  using enum ProgramAnswer;
  if (timing && timing->verdict() == Verdict::kFaster) return kFaster;
  if (timing && timing->verdict() == Verdict::kSlower) return kSlower;
  if (timing && timing->is_too_noisy()) return kTooNoisy;
  if (!timing && Count(KernelStatus::kWinner) != 0) return kFaster;
  const bool lacks_work = recording.is_cut_short || recording.devices == 0 ||
                          recording.lacks_children || CountMissed() != 0;
  if (task == Task::kTune && (lacks_work || CountUnfinished() != 0)) return kUnfinished;
  return CountNoisy() != 0 ? kTooNoisy : kNoGain;
}

std::string Name(ProgramAnswer answer) {
  constexpr const char* kNames[] = {"faster", "slower", "no-gain", "unfinished", "too-noisy"};
  return kNames[static_cast<int>(answer)];
}

// With nothing changed, a gain could only be noise.
Verdict ProgramTiming::verdict() const {
  const bool is_unchanged = changed_pipelines == 0 && !has_own_variables;
  return is_unchanged && decisive().verdict == Verdict::kFaster ? Verdict::kInconclusive
                                                                : decisive().verdict;
}

bool ProgramTiming::is_too_noisy() const {
  return (changed_pipelines != 0 || has_own_variables) && verdict() == Verdict::kInconclusive &&
         decisive().ratio.low < 1 - kNegligible;
}

}  // namespace coopt::runner
