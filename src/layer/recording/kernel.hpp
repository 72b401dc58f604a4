// A pipeline that is being recorded, and the choice of which dispatches to copy.
#pragma once

#include <set>

#include "src/formats/launch_rule.hpp"
#include "src/layer/recording/snapshot.hpp"
#include "src/layer/request.hpp"

namespace coopt::layer {

// Shared by all pipelines with the same module, constants and settings.
class Kernel {
 public:
  // A snapshot in a command buffer, or in its twin.
  struct Copy {
    Snapshot snapshot;
    VkCommandBuffer commands;
    bool is_retake = false;
    bool is_spent = false;         // It has been saved, or has failed for good.
    std::uint32_t under_way = 0;   // Its runs that are submitted and not over.
    std::shared_ptr<void> charge;  // Of its memory, against the room for all copies.
  };

  struct Launch {
    std::string name;
    bool is_settled = false;  // It has its workload, or will never have one.
    std::string obstacle;
    std::vector<std::weak_ptr<Copy>> copies;
    std::uint32_t attempts = 0;
    // A first dispatch is often untypical, as attention is with one key. So a small launch is
    // copied again each time that its dispatches have grown eightfold.
    std::uint64_t encoded = 0;
    std::optional<std::uint64_t> next_retake;
    std::uint64_t changed_pages = 0;  // By the copy that was saved, in these files.
    std::vector<std::string> files;
    std::set<std::uint64_t> calls;

    bool WantsCopyIn(VkCommandBuffer commands);
    bool Wants(const Copy& copy) const { return !copy.is_spent && (copy.is_retake || !is_settled); }
  };

  explicit Kernel(const Request& request);

  // With no launches.
  const formats::RecordedKernel& description() const { return description_; }
  std::span<const std::uint32_t> words() const { return words_; }
  // Once there has been a dispatch.
  const reflect::ModuleInfo& module() const { return *module_; }

  Dispatch Resolve(const DispatchCall& call, const BoundSets& sets, const reflect::Bytes& push,
                   const Buffers& buffers);
  Launch& LaunchOf(Dispatch& dispatch);
  // Empty for a dispatch that no winner of a launch would take, or one of too many kinds.
  std::optional<std::uint64_t> CallOf(const Dispatch& dispatch, const BoundSets& sets,
                                      Launch& launch) const;
  // Cuts its bindings down to what it can touch, where that can be told.
  void Narrow(Dispatch& dispatch);

 private:
  void Reflect();

  formats::RecordedKernel description_;
  const Words words_;
  std::optional<reflect::ModuleInfo> module_;
  std::optional<formats::CallHasher> hash_call_;
  std::string obstacle_;
  std::map<std::string, Launch> launches_;  // By shape or size class.
  std::map<std::string, Launch*> exact_;    // By the shape of their first dispatch, with its ends.
  // By group counts and push constants.
  using Reaches = std::optional<std::map<reflect::Slot, reflect::Reach>>;
  std::map<std::pair<std::array<std::uint32_t, 3>, reflect::Bytes>, Reaches> reaches_;
};

}  // namespace coopt::layer
