// Chooses at each dispatch between the program's pipeline and a winner of that very launch.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_set>

#include "src/formats/launch_rule.hpp"
#include "src/layer/tracking/tracker.hpp"

namespace coopt::layer {

struct LaunchChoices {
  struct Choice {
    Profile::LaunchWinner launch;
    std::uint64_t seal;
    VkPipeline pipeline;
  };
  VkPipeline own;
  formats::CallHasher hash_call;
  std::vector<Choice> choices;
  std::vector<VkPipeline> made;  // Several choices may share one.
};

// One for each device. Call its other functions, and use its members, only within Do().
class Switcher {
 public:
  struct State {
    std::shared_ptr<const LaunchChoices> pipeline;  // Null if it has no winners.
    BoundSets sets;
    reflect::Bytes push;
  };

  // `next` gives the functions to call.
  Switcher(VkDevice device, PFN_vkGetDeviceProcAddr next);

  // Once it has missed something, every dispatch gets the program's own pipeline.
  void GiveUp() { has_given_up_ = true; }
  void Do(const auto& work) noexcept try {
    const std::scoped_lock lock(mutex_);
    work();
  } catch (const std::exception&) {
    GiveUp();
  }

  void Add(LaunchChoices choices);
  void Forget(Object pipeline);

  // Two allocations that come from elsewhere may be the same memory.
  void SetImported(VkDeviceMemory memory, bool is_imported);

  // A command buffer has a state from its first command to its end.
  State& BindingsOf(VkCommandBuffer commands) {
    if (commands != latest_.first) latest_ = {commands, &states_[commands]};
    return *latest_.second;
  }
  void Reset(VkCommandBuffer commands);
  void BindPipeline(VkCommandBuffer commands, Object pipeline);

  // Null for the program's own pipeline.
  const LaunchChoices::Choice* Choose(const State& state,
                                      const std::array<std::uint32_t, 3>& groups);

  VkuDeviceDispatchTable driver = {};
  Buffers buffers;
  Descriptors descriptors;

 private:
  bool Place(const BoundSets& sets, std::span<const Profile::Binding> bindings);

  const VkDevice device_;
  std::mutex mutex_;
  std::atomic<bool> has_given_up_ = false;
  std::unordered_map<std::uint64_t, std::shared_ptr<const LaunchChoices>> pipelines_;
  std::unordered_set<VkDeviceMemory> imported_;
  std::unordered_map<VkCommandBuffer, State> states_;
  std::pair<VkCommandBuffer, State*> latest_ = {};
  std::vector<formats::Placement> placements_;  // Of the dispatch at hand.
};

}  // namespace coopt::layer
