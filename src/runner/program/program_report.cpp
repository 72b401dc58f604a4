#include "src/runner/program/program_report.hpp"

#include <algorithm>

namespace coopt::runner {

std::string Name(KernelStatus status) {
  constexpr const char* kNames[] = {"pending",          "not-replayable", "failed",    "unfaithful",
                                    "unchanged",        "compiled",       "equal",     "different",
                                    "nothing-compared", "unfinished",     "too-noisy", "no-gain",
                                    "no-matrices",      "winner"};
  return kNames[static_cast<int>(status)];
}

const KernelResult& ProgramReport::ResultOf(const RecordedKernel& kernel) const {
  static const KernelResult kNone, kLeftAlone = {.status = KernelStatus::kNoMatrices};
  if (!kernel.has_matrices) return kLeftAlone;
  return results.contains(kernel.name) ? results.at(kernel.name) : kNone;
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
    return entry.second.has_matrices && !IsWhole(entry.second);
  });
}

std::size_t ProgramReport::CountUnfinished() const {
  using enum KernelStatus;
  if (task != Task::kTune) return 0;
  return std::ranges::count_if(recording.kernels, [&](const auto& entry) {
    const KernelResult& result = ResultOf(entry.second);
    if (result.status == kNoGain) return !IsWhole(entry.second) || !result.left_out.empty();
    if (result.status == kWinner) return result.has_more_to_try || !result.too_slow.empty();
    return result.status != kUnchanged && result.status != kTooNoisy &&
           result.status != kNoMatrices;
  });
}

bool ProgramReport::CanGoOn() const {
  const auto has_work = [](const auto& entry) {
    return entry.second.CanGoOn() || !entry.second.too_slow.empty();
  };
  return Count(KernelStatus::kPending) != 0 || std::ranges::any_of(results, has_work) ||
         (timing && timing->is_too_noisy());
}

ProgramAnswer ProgramReport::Answer() const {
  using enum ProgramAnswer;
  if (timing && timing->verdict() == Verdict::kFaster) return kFaster;
  if (timing && timing->verdict() == Verdict::kSlower) return kSlower;
  if (timing && timing->is_too_noisy()) return kTooNoisy;
  if (!timing && Count(KernelStatus::kWinner) != 0) return kFaster;
  const bool lacks_kernels = recording.is_cut_short || recording.devices == 0 ||
                             (recording.lacks_children && recording.kernels.empty());
  if (task == Task::kTune && (lacks_kernels || CountUnfinished() != 0)) return kUnfinished;
  return Count(KernelStatus::kTooNoisy) != 0 ? kTooNoisy : kNoGain;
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
