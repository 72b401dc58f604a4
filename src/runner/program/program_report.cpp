#include "src/runner/program/program_report.hpp"

#include <algorithm>

namespace coopt::runner {

std::string Name(KernelStatus status) {
  constexpr const char* kNames[] = {
      "pending",   "not-replayable",   "failed",     "unfaithful", "unchanged", "compiled", "equal",
      "different", "nothing-compared", "unfinished", "too-noisy",  "no-gain",   "winner"};
  return kNames[static_cast<int>(status)];
}

const KernelResult& ProgramReport::ResultOf(const RecordedKernel& kernel) const {
  static const KernelResult kNone;
  return results.contains(kernel.name) ? results.at(kernel.name) : kNone;
}

std::size_t ProgramReport::Count(KernelStatus status) const {
  return std::ranges::count_if(recording.kernels, [&](const auto& entry) {
    return ResultOf(entry.second).status == status;
  });
}

std::size_t ProgramReport::CountIncomplete() const {
  return std::ranges::count_if(
      recording.kernels, [](const auto& kernel) { return !kernel.second.IsWhollyReplayable(); });
}

}  // namespace coopt::runner
