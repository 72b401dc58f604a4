// Times the dispatches in a device's command buffers, and tells which of those have run.
#pragma once

#include <map>
#include <memory>

#include "src/layer/timing/stopwatch.hpp"

namespace coopt::layer {

class DispatchTimer {
 public:
  struct Finished {
    VkCommandBuffer commands;
    std::uint32_t runs;           // Since it was last reported.
    std::vector<double> seconds;  // Of each dispatch, in the last of those.
  };

  explicit DispatchTimer(const Driver& driver) : driver_(driver) {}

  // Only the first can throw. It makes room for the stamps before and after a dispatch.
  void Reserve(VkCommandBuffer commands, std::uint32_t queue_family);
  void Stamp(VkCommandBuffer commands) { stopwatches_.at(commands).Stamp(); }
  void End(VkCommandBuffer commands);

  void Submit(VkCommandBuffer commands);
  bool IsPending(VkCommandBuffer commands) const { return pending_.contains(commands); }
  std::vector<Finished> TakeFinished();
  void Forget(VkCommandBuffer commands);

 private:
  const Driver& driver_;
  QueryPages pages_{driver_};
  std::map<VkCommandBuffer, Stopwatch> stopwatches_;
  std::map<VkCommandBuffer, std::uint32_t> pending_;  // How often each was submitted.
};

}  // namespace coopt::layer
