// Copies of all that a dispatch reaches, made by the device just before it and just after.
#pragma once

#include "src/formats/workload.hpp"
#include "src/layer/recording/folder.hpp"
#include "src/layer/tracking/dispatch.hpp"
#include "src/layer/tracking/driver.hpp"

namespace coopt::layer {

class Snapshot {
 public:
  // Only plans. `module` must outlive it.
  Snapshot(const reflect::ModuleInfo& module, Dispatch dispatch, BoundSets sets,
           const Buffers& buffers, std::uint64_t limit);

  // Of the contents before the dispatch.
  std::uint64_t bytes() const;
  // What Allocate() takes: those, and the contents afterwards.
  std::uint64_t HostBytes() const;
  void Allocate(const Driver& driver);

  void CopyBefore(const Driver& driver, VkCommandBuffer commands) const;
  void CopyAfter(const Driver& driver, VkCommandBuffer commands) const;

  // Call it at each submission: descriptors may be updated after binding.
  void CheckDescriptors();

  // These two are for when the copies have run.
  std::uint64_t CountChangedPages() const;
  // Stores them, and completes the pipeline's workload. Empty if the dispatch had no workgroups.
  // Throws the reason if it cannot be replayed.
  std::optional<formats::Workload> Describe(formats::Workload workload, const Buffers& buffers,
                                            RecordingFolder& folder);

 private:
  // What is reached of overlapping spans, which become one buffer of the workload.
  struct Region {
    std::vector<BufferSpan> spans;  // By their beginnings.
    VkDeviceSize end = 0;
    bool may_change = false;
    reflect::ByteRange bound;  // In the memory: all that the bindings hold, reached or not.
    // No replay needs what it held, and it is not known how much of it the kernel writes.
    bool is_blind_output = true;
    std::unique_ptr<HostBuffer> before, after;

    VkDeviceSize begin() const { return spans[0].begin(); }
    VkDeviceSize size() const { return end - begin(); }
  };
  class Describer;

  void Plan(const std::vector<BufferSpan>& addressable);
  void Copy(const Driver& driver, VkCommandBuffer commands,
            std::unique_ptr<HostBuffer> Region::* target) const;

  const reflect::ModuleInfo& module_;
  Dispatch dispatch_;
  const BoundSets sets_;
  std::vector<Region> regions_;
  std::unique_ptr<HostBuffer> groups_;
};

}  // namespace coopt::layer
