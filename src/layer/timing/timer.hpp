// Times each run of a device's dispatches, and tells when one is over. It never waits: the
// program may be holding its queue back.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "src/layer/timing/stopwatch.hpp"

namespace coopt::layer {

class DispatchTimer {
 public:
  // Gets the seconds of each dispatch of one run.
  using Listener = std::function<void(const std::vector<double>&)>;

  explicit DispatchTimer(const Driver& driver) : driver_(driver) {}
  ~DispatchTimer();
  DispatchTimer(const DispatchTimer&) = delete;
  DispatchTimer& operator=(const DispatchTimer&) = delete;

  // Only the first can throw. It makes room for the stamps before and after a dispatch.
  void Reserve(const Encoder& encoder);
  void Stamp(const Encoder& encoder) { stopwatches_.at(encoder.own)->Stamp(); }
  void Forget(VkCommandBuffer commands) { stopwatches_.erase(commands); }

  // For the command buffers of one batch that have dispatches. Returns the one that must end it.
  VkCommandBuffer Submit(const std::vector<std::pair<VkCommandBuffer, Listener>>& runs);
  void AfterSubmit(VkQueue queue, std::span<const VkCommandBuffer> endings);

  // Calls the listeners of the runs that are over.
  void Poll();

 private:
  struct TimedRun {
    std::shared_ptr<const Stopwatch> stopwatch;
    Listener listener;
    std::vector<QueryPages::Page> results;
  };

  // It saves a batch's stamps before another run overwrites them, and then sets the event. Only
  // the fence, which may come after the program has ended, allows its reuse.
  struct Ending {
    std::uint32_t queue_family = 0;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkEvent event = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;
    std::vector<TimedRun> runs;
    std::vector<QueryPages::Page> pages;
    bool is_submitted = false;
  };

  void AddFreeEnding(std::uint32_t queue_family);

  const Driver& driver_;
  QueryPages pages_{driver_};
  std::map<VkCommandBuffer, std::shared_ptr<Stopwatch>> stopwatches_;
  std::map<std::uint32_t, VkCommandPool> pools_;  // By queue family.
  std::list<Ending> free_, busy_;
};

}  // namespace coopt::layer
