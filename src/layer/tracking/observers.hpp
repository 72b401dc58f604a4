// Follows the calls that decide what a dispatch will use, for an owner that has `buffers`,
// `descriptors`, BindingsOf(), BindPipeline() and Forget().
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "src/layer/tracking/tracker.hpp"

namespace coopt::layer {

// An observer takes its owner and then Vulkan's arguments. It sees a call before the driver
// does, as it must if a handle is about to be reused, or after the call has succeeded.
enum class When { kBefore, kAfter };

inline constexpr auto kBindMemory = [](auto& t, VkDevice, auto... binding) {
  t.buffers.Bind(binding...);
};
inline constexpr auto kBindMemory2 = [](auto& t, VkDevice, std::uint32_t count, auto* infos) {
  for (const auto& info : std::span(infos, count))
    t.buffers.Bind(info.buffer, info.memory, info.memoryOffset);
};

// ---- Descriptors ----

inline constexpr auto kAddToDescriptors = [](auto& t, VkDevice, auto* info, auto, auto* handle) {
  t.descriptors.Add(*handle, *info);
};
inline constexpr auto kRemoveFromDescriptors = [](auto& t, VkDevice, auto handle, auto) {
  t.descriptors.Remove(handle);
};
inline constexpr auto kAllocateSets = [](auto& t, VkDevice, auto* info, auto* sets) {
  t.descriptors.Add(sets, *info);
};
inline constexpr auto kFreeSets = [](auto& t, VkDevice, auto, std::uint32_t count, auto* sets) {
  for (VkDescriptorSet set : std::span(sets, count)) t.descriptors.Remove(set);
};
inline constexpr auto kUpdateSets = [](auto& t, VkDevice, std::uint32_t write_count, auto* writes,
                                       std::uint32_t copy_count, auto* copies) {
  for (const auto& write : std::span(writes, write_count)) t.descriptors.Update(write);
  for (const auto& copy : std::span(copies, copy_count)) t.descriptors.Update(copy);
};
inline constexpr auto kUpdateByTemplate = [](auto& t, VkDevice, auto... update) {
  t.descriptors.Update(update...);
};

// ---- What a dispatch will use ----

inline VkPipelineBindPoint PointOf(VkShaderStageFlags stages) {
  return (stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                     : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

inline constexpr auto kBindSets = [](auto& t, VkCommandBuffer commands, VkPipelineBindPoint point,
                                     auto, std::uint32_t first, std::uint32_t count, auto* sets,
                                     std::uint32_t offset_count, auto* offsets) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  t.descriptors.Bind(t.BindingsOf(commands).sets, first, {sets, count}, {offsets, offset_count});
};
inline constexpr auto kBindSets2 = [](auto& t, VkCommandBuffer commands, auto* info) {
  kBindSets(t, commands, PointOf(info->stageFlags), info->layout, info->firstSet,
            info->descriptorSetCount, info->pDescriptorSets, info->dynamicOffsetCount,
            info->pDynamicOffsets);
};
inline constexpr auto kPushSet = [](auto& t, VkCommandBuffer commands, VkPipelineBindPoint point,
                                    auto layout, std::uint32_t set, std::uint32_t count,
                                    auto* writes) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  t.descriptors.Push(t.BindingsOf(commands).sets, layout, set, {writes, count});
};
inline constexpr auto kPushSet2 = [](auto& t, VkCommandBuffer commands, auto* info) {
  kPushSet(t, commands, PointOf(info->stageFlags), info->layout, info->set,
           info->descriptorWriteCount, info->pDescriptorWrites);
};
inline constexpr auto kPushByTemplate = [](auto& t, VkCommandBuffer commands, auto pattern,
                                           auto layout, std::uint32_t set, const void* data) {
  t.descriptors.Push(t.BindingsOf(commands).sets, layout, set, pattern, data);
};
inline constexpr auto kPushByTemplate2 = [](auto& t, VkCommandBuffer commands, auto* info) {
  kPushByTemplate(t, commands, info->descriptorUpdateTemplate, info->layout, info->set,
                  info->pData);
};
inline constexpr auto kLoseSets = [](auto& t, VkCommandBuffer commands, auto...) {
  t.BindingsOf(commands).sets.Clear();
};
inline constexpr auto kPushConstants = [](auto& t, VkCommandBuffer commands, auto,
                                          VkShaderStageFlags stages, std::uint32_t offset,
                                          std::uint32_t size, const void* values) {
  if (PointOf(stages) != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  reflect::Bytes& push = t.BindingsOf(commands).push;
  if (push.size() < offset + size) push.resize(offset + size);
  std::memcpy(push.data() + offset, values, size);
};
inline constexpr auto kPushConstants2 = [](auto& t, VkCommandBuffer commands, auto* info) {
  kPushConstants(t, commands, info->layout, info->stageFlags, info->offset, info->size,
                 info->pValues);
};
inline constexpr auto kBindPipeline = [](auto& t, VkCommandBuffer commands,
                                         VkPipelineBindPoint point, VkPipeline pipeline) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) t.BindPipeline(commands, ObjectOf(pipeline));
};
inline constexpr auto kBindShaders = [](auto& t, VkCommandBuffer commands, std::uint32_t count,
                                        auto* stages, auto* shaders) {
  for (std::uint32_t i = 0; shaders != nullptr && i < count; ++i) {
    if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) t.BindPipeline(commands, ObjectOf(shaders[i]));
  }
};
inline constexpr auto kForget = [](auto& t, VkDevice, auto handle, auto) {
  t.Forget(ObjectOf(handle));
};

using Hook = std::pair<std::string_view, PFN_vkVoidFunction>;

// Null if no list has it.
inline PFN_vkVoidFunction FindHook(std::string_view name,
                                   std::initializer_list<std::span<const Hook>> lists) {
  for (const std::span<const Hook> hooks : lists) {
    const auto found = std::ranges::find(hooks, name, &Hook::first);
    if (found != hooks.end()) return found->second;
  }
  return nullptr;
}

// These make Hooks. Observed<>::Call is the owner's way to run an observer beside a function.
#define HOOK(name, ...) \
  {"vk" #name, reinterpret_cast<PFN_vkVoidFunction>(PFN_vk##name{__VA_ARGS__})}
#define INSTEAD(name) HOOK(name, name)
#define BEFORE(name, observer) HOOK(name, Observed<&Driver::name, When::kBefore, observer>::Call)
#define AFTER(name, observer) HOOK(name, Observed<&Driver::name, When::kAfter, observer>::Call)
#define INSTEAD_BY(name, ...) HOOK(name, __VA_ARGS__<&Driver::name>)
// A function of the core that an extension has too.
#define PROMOTED(KIND, name, hook) KIND(name, hook), KIND(name##KHR, hook)

template <template <auto, When, auto> class Observed>
std::span<const Hook> BindingHooks() {
  static const Hook kHooks[] = {
      AFTER(BindBufferMemory, kBindMemory),
      PROMOTED(AFTER, BindBufferMemory2, kBindMemory2),

      AFTER(CreateDescriptorSetLayout, kAddToDescriptors),
      AFTER(CreatePipelineLayout, kAddToDescriptors),
      PROMOTED(AFTER, CreateDescriptorUpdateTemplate, kAddToDescriptors),
      BEFORE(DestroyDescriptorSetLayout, kRemoveFromDescriptors),
      BEFORE(DestroyPipelineLayout, kRemoveFromDescriptors),
      PROMOTED(BEFORE, DestroyDescriptorUpdateTemplate, kRemoveFromDescriptors),
      BEFORE(DestroyDescriptorPool, kRemoveFromDescriptors),
      BEFORE(ResetDescriptorPool, kRemoveFromDescriptors),
      AFTER(AllocateDescriptorSets, kAllocateSets),
      BEFORE(FreeDescriptorSets, kFreeSets),
      BEFORE(UpdateDescriptorSets, kUpdateSets),
      PROMOTED(BEFORE, UpdateDescriptorSetWithTemplate, kUpdateByTemplate),

      BEFORE(CmdBindDescriptorSets, kBindSets),
      PROMOTED(BEFORE, CmdBindDescriptorSets2, kBindSets2),
      PROMOTED(BEFORE, CmdPushDescriptorSet, kPushSet),
      PROMOTED(BEFORE, CmdPushDescriptorSet2, kPushSet2),
      PROMOTED(BEFORE, CmdPushDescriptorSetWithTemplate, kPushByTemplate),
      PROMOTED(BEFORE, CmdPushDescriptorSetWithTemplate2, kPushByTemplate2),
      BEFORE(CmdSetDescriptorBufferOffsetsEXT, kLoseSets),
      BEFORE(CmdSetDescriptorBufferOffsets2EXT, kLoseSets),
      BEFORE(CmdPushConstants, kPushConstants),
      PROMOTED(BEFORE, CmdPushConstants2, kPushConstants2),
  };
  return kHooks;
}

template <template <auto, When, auto> class Observed>
std::span<const Hook> PipelineHooks() {
  static const Hook kHooks[] = {
      BEFORE(CmdBindPipeline, kBindPipeline),
      BEFORE(CmdBindShadersEXT, kBindShaders),
      BEFORE(DestroyPipeline, kForget),
  };
  return kHooks;
}

}  // namespace coopt::layer
