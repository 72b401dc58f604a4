#include "tools/spirv-coopt-bench/child.hpp"

#include <chrono>
#include <thread>

#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/interrupts.hpp"

namespace coopt::bench {

ChildReport RunInChild(const ChildWork& work, const ChildLimits& limits) {
  struct ProgressClearer {
    ~ProgressClearer() { ClearProgress(); }
  };
  ChildReport report = platform::RunApart(
      [&](const Announce& announce) {
        const ProgressClearer clearer;
        return work(announce);
      },
      limits);
  ThrowIfInterrupted();
  return report;
}

ChildReport RunOnceTheDeviceIsBack(const ChildWork& work, const ChildLimits& limits) {
  ChildReport report;
  for (const unsigned seconds : {0, 1, 2, 4}) {
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    report = RunInChild(work, limits);
    if (!report.last_step.empty() || report.is_out_of_time) break;
  }
  return report;
}

}  // namespace coopt::bench
