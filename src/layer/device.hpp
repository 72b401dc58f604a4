#pragma once

#include <vulkan/utility/vk_dispatch_table.h>

#include <memory>

#include "src/layer/chain.hpp"
#include "src/layer/optimizer.hpp"
#include "src/layer/registry.hpp"
#include "src/layer/robustness.hpp"
#include "src/layer/switching/switcher.hpp"
#include "src/layer/tracking/tracker.hpp"

namespace coopt::layer {

// The calls that the layer intercepts on one VkDevice. They take Vulkan's arguments, never throw,
// and may come from many threads.
class Device {
 public:
  Device(VkDevice handle, PFN_vkGetDeviceProcAddr next, const VkDeviceCreateInfo& info,
         DeviceFacts facts, std::shared_ptr<Optimizer> optimizer, std::shared_ptr<Tracker> tracker);

  Tracker* tracker() const { return tracker_.get(); }     // It may be null.
  Switcher* switcher() const { return switcher_.get(); }  // So may this.
  void Tell(std::shared_ptr<Switcher> switcher) { switcher_ = std::move(switcher); }

  // The next layer's or the driver's function.
  PFN_vkVoidFunction Next(const char* name) const { return next_(handle_, name); }

  VkResult CreateShaderModule(const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* module);
  void DestroyShaderModule(VkShaderModule module, const VkAllocationCallbacks* allocator);
  VkResult CreateComputePipelines(VkPipelineCache cache, std::uint32_t count,
                                  const VkComputePipelineCreateInfo* infos,
                                  const VkAllocationCallbacks* allocator, VkPipeline* pipelines);
  VkResult CreateShaders(std::uint32_t count, const VkShaderCreateInfoEXT* infos,
                         const VkAllocationCallbacks* allocator, VkShaderEXT* shaders);

 private:
  // What the substituted create-infos of one call point to.
  struct Substitutes {
    std::vector<Cache::Value> words;
    std::vector<VkShaderModule> modules;
    ChainCopies chains;
  };

  // Each returns whether it changed `info`, and leaves it alone if it throws.
  bool Substitute(VkComputePipelineCreateInfo& info, Substitutes& substitutes);
  bool Substitute(VkShaderCreateInfoEXT& info, Substitutes& substitutes);

  bool is_recorded() const { return tracker_ && tracker_->follows_data(); }
  // Whether the layer has a use for the module even if it has no matrices.
  bool Wants(std::span<const std::uint32_t> words) const {
    return is_recorded() || (switcher_ && optimizer_->profile()->HasLaunchesOf(words));
  }
  void AddWinners(VkPipelineCache cache, const VkComputePipelineCreateInfo& info, VkPipeline made);
  void MarkAsChanged(Object pipeline);

  // Empty without source, or without matrices unless it is wanted. It lasts as long as the
  // program's call.
  std::optional<Request> RequestFor(const VkComputePipelineCreateInfo& info) const;
  std::optional<Request> RequestFor(const VkShaderCreateInfoEXT& info) const;
  std::optional<Request> RequestFor(std::span<const std::uint32_t> words, const char* entry_point,
                                    const VkSpecializationInfo* constants, const void* stage_chain,
                                    const void* pipeline_chain,
                                    const std::set<std::string>& flags) const;

  // Null for the program's own words.
  const Words* Optimize(const std::optional<Request>& request, Substitutes& substitutes);

  template <typename Info, typename Handle>
  void Track(std::span<const Info> infos, const Handle* handles);

  template <typename Info, typename Handle, typename Create, typename Destroy>
  VkResult CreateAll(std::span<const Info> originals, Handle* handles, Create create,
                     Destroy destroy);

  const VkDevice handle_;
  const PFN_vkGetDeviceProcAddr next_;
  const DeviceFacts facts_;
  const Robustness robustness_;
  const std::shared_ptr<Optimizer> optimizer_;
  const std::shared_ptr<Tracker> tracker_;
  std::shared_ptr<Switcher> switcher_;
  Registry<VkShaderModule, const Words> modules_;  // Those that may become a request.
  VkuDeviceDispatchTable below_ = {};
};

}  // namespace coopt::layer
