#include "tools/layer/record/hooks.hpp"

#include <algorithm>
#include <cstring>

#include "tools/layer/chain.hpp"

namespace coopt::layer {
namespace {

// An observer takes the recorder and then Vulkan's arguments. It sees a call before the driver
// does, as it must if a handle is about to be reused, or after the call has succeeded.
enum class When { kBefore, kAfter };

template <auto kFunction, When kWhen, auto kObserver>
struct Observed;

template <typename Return, typename Handle, typename... Arguments,
          Return (*Driver::*kFunction)(Handle, Arguments...), When kWhen, auto kObserver>
struct Observed<kFunction, kWhen, kObserver> {
  static VKAPI_ATTR Return VKAPI_CALL Call(Handle handle, Arguments... arguments) {
    const std::shared_ptr<Recorder> recorder = Recorders().Find(KeyOf(handle));
    const auto observe = [&] { recorder->Do([&] { kObserver(*recorder, handle, arguments...); }); };
    const auto call = [&] { return (recorder->driver.*kFunction)(handle, arguments...); };
    if constexpr (kWhen == When::kBefore) {
      observe();
      return call();
    } else {
      const VkResult result = call();
      if (result == VK_SUCCESS) observe();
      return result;
    }
  }
};

// ---- Buffers ----

// The program's create-info, with the right to copy from the buffer.
class Copyable {
 public:
  explicit Copyable(const VkBufferCreateInfo& given) : info_(given) {
    info_.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    const auto* wide = FindInChain<VkBufferUsageFlags2CreateInfoKHR>(
        given.pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
    if (wide == nullptr) return;
    wide_ = *wide;
    // Links before it may be of any type, so only the first can be replaced.
    if (wide != given.pNext) return;
    wide_->usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    info_.pNext = &*wide_;
  }
  Copyable(const Copyable&) = delete;
  Copyable& operator=(const Copyable&) = delete;

  const VkBufferCreateInfo* get() const { return &info_; }
  bool can_be_copied() const {
    return (!wide_ || (wide_->usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) != 0) &&
           (info_.flags & VK_BUFFER_CREATE_PROTECTED_BIT) == 0;
  }

 private:
  VkBufferCreateInfo info_;
  std::optional<VkBufferUsageFlags2CreateInfoKHR> wide_;
};

VKAPI_ATTR VkResult VKAPI_CALL CreateBuffer(VkDevice device, const VkBufferCreateInfo* given,
                                            const VkAllocationCallbacks* allocator,
                                            VkBuffer* buffer) {
  const auto recorder = Recorders().Find(KeyOf(device));
  const Copyable info(*given);
  const VkResult result = recorder->driver.CreateBuffer(device, info.get(), allocator, buffer);
  if (result != VK_SUCCESS) return result;
  recorder->Do([&] { recorder->buffers.Add(*buffer, given->size, info.can_be_copied()); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL GetDeviceBufferMemoryRequirementsKHR(
    VkDevice device, const VkDeviceBufferMemoryRequirements* given, VkMemoryRequirements2* needs) {
  const Copyable info(*given->pCreateInfo);
  const VkDeviceBufferMemoryRequirements query = {given->sType, given->pNext, info.get()};
  Recorders()
      .Find(KeyOf(device))
      ->driver.GetDeviceBufferMemoryRequirementsKHR(device, &query, needs);
}

VKAPI_ATTR VkDeviceAddress VKAPI_CALL
GetBufferDeviceAddressKHR(VkDevice device, const VkBufferDeviceAddressInfo* info) {
  const auto recorder = Recorders().Find(KeyOf(device));
  const VkDeviceAddress address = recorder->driver.GetBufferDeviceAddressKHR(device, info);
  recorder->Do([&] { recorder->buffers.SetAddress(info->buffer, address); });
  return address;
}

std::function<void()> Later(auto destroy, VkDevice device, auto handle,
                            const VkAllocationCallbacks* given) {
  return [=, allocator = given ? std::optional(*given) : std::nullopt] {
    destroy(device, handle, allocator ? &*allocator : nullptr);
  };
}

VKAPI_ATTR void VKAPI_CALL DestroyBuffer(VkDevice device, VkBuffer buffer,
                                         const VkAllocationCallbacks* allocator) {
  const auto recorder = Recorders().Find(KeyOf(device));
  recorder->Do([&] {
    recorder->buffers.Destroy(buffer,
                              Later(recorder->driver.DestroyBuffer, device, buffer, allocator));
  });
}

VKAPI_ATTR void VKAPI_CALL FreeMemory(VkDevice device, VkDeviceMemory memory,
                                      const VkAllocationCallbacks* allocator) {
  const auto recorder = Recorders().Find(KeyOf(device));
  recorder->Do([&] {
    recorder->buffers.Free(memory, Later(recorder->driver.FreeMemory, device, memory, allocator));
  });
}

constexpr auto kBindMemory = [](Recorder& r, VkDevice, auto... binding) {
  r.buffers.Bind(binding...);
};
constexpr auto kBindMemory2 = [](Recorder& r, VkDevice, std::uint32_t count, auto* infos) {
  for (const auto& info : std::span(infos, count))
    r.buffers.Bind(info.buffer, info.memory, info.memoryOffset);
};

// ---- Descriptors ----

constexpr auto kAddToDescriptors = [](Recorder& r, VkDevice, auto* info, auto, auto* handle) {
  r.descriptors.Add(*handle, *info);
};
constexpr auto kRemoveFromDescriptors = [](Recorder& r, VkDevice, auto handle, auto) {
  r.descriptors.Remove(handle);
};
constexpr auto kAllocateSets = [](Recorder& r, VkDevice, auto* info, auto* sets) {
  r.descriptors.Add(sets, *info);
};
constexpr auto kFreeSets = [](Recorder& r, VkDevice, auto, std::uint32_t count, auto* sets) {
  for (VkDescriptorSet set : std::span(sets, count)) r.descriptors.Remove(set);
};
constexpr auto kUpdateSets = [](Recorder& r, VkDevice, std::uint32_t write_count, auto* writes,
                                std::uint32_t copy_count, auto* copies) {
  for (const auto& write : std::span(writes, write_count)) r.descriptors.Update(write);
  for (const auto& copy : std::span(copies, copy_count)) r.descriptors.Update(copy);
};
constexpr auto kUpdateByTemplate = [](Recorder& r, VkDevice, auto... update) {
  r.descriptors.Update(update...);
};

// ---- What a dispatch will use ----

VkPipelineBindPoint PointOf(VkShaderStageFlags stages) {
  return (stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                     : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

constexpr auto kBindSets = [](Recorder& r, VkCommandBuffer commands, VkPipelineBindPoint point,
                              auto, std::uint32_t first, std::uint32_t count, auto* sets,
                              std::uint32_t offset_count, auto* offsets) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  r.descriptors.Bind(r.BindingsOf(commands).sets, first, {sets, count}, {offsets, offset_count});
};
constexpr auto kBindSets2 = [](Recorder& r, VkCommandBuffer commands, auto* info) {
  kBindSets(r, commands, PointOf(info->stageFlags), info->layout, info->firstSet,
            info->descriptorSetCount, info->pDescriptorSets, info->dynamicOffsetCount,
            info->pDynamicOffsets);
};
constexpr auto kPushSet = [](Recorder& r, VkCommandBuffer commands, VkPipelineBindPoint point,
                             auto layout, std::uint32_t set, std::uint32_t count, auto* writes) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  r.descriptors.Push(r.BindingsOf(commands).sets, layout, set, {writes, count});
};
constexpr auto kPushSet2 = [](Recorder& r, VkCommandBuffer commands, auto* info) {
  kPushSet(r, commands, PointOf(info->stageFlags), info->layout, info->set,
           info->descriptorWriteCount, info->pDescriptorWrites);
};
constexpr auto kPushByTemplate = [](Recorder& r, VkCommandBuffer commands, auto pattern,
                                    auto layout, std::uint32_t set, const void* data) {
  r.descriptors.Push(r.BindingsOf(commands).sets, layout, set, pattern, data);
};
constexpr auto kPushByTemplate2 = [](Recorder& r, VkCommandBuffer commands, auto* info) {
  kPushByTemplate(r, commands, info->descriptorUpdateTemplate, info->layout, info->set,
                  info->pData);
};
constexpr auto kLoseSets = [](Recorder& r, VkCommandBuffer commands, auto...) {
  r.BindingsOf(commands).sets.Clear();
};
constexpr auto kPushConstants = [](Recorder& r, VkCommandBuffer commands, auto,
                                   VkShaderStageFlags stages, std::uint32_t offset,
                                   std::uint32_t size, const void* values) {
  if (PointOf(stages) != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  vulkan::Bytes& push = r.BindingsOf(commands).push;
  push.resize(std::max<std::size_t>(push.size(), offset + size));
  std::memcpy(push.data() + offset, values, size);
};
constexpr auto kPushConstants2 = [](Recorder& r, VkCommandBuffer commands, auto* info) {
  kPushConstants(r, commands, info->layout, info->stageFlags, info->offset, info->size,
                 info->pValues);
};
constexpr auto kBindPipeline = [](Recorder& r, VkCommandBuffer commands, VkPipelineBindPoint point,
                                  VkPipeline pipeline) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) r.BindPipeline(commands, ObjectOf(pipeline));
};
constexpr auto kBindShaders = [](Recorder& r, VkCommandBuffer commands, std::uint32_t count,
                                 auto* stages, auto* shaders) {
  for (std::uint32_t i = 0; shaders != nullptr && i < count; ++i) {
    if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) r.BindPipeline(commands, ObjectOf(shaders[i]));
  }
};
constexpr auto kForget = [](Recorder& r, VkDevice, auto handle, auto) {
  r.Forget(ObjectOf(handle));
};
constexpr auto kSetName = [](Recorder& r, VkDevice, auto* info) {
  r.SetName({info->objectType, info->objectHandle}, info->pObjectName);
};

// ---- Dispatches ----

template <auto kFunction>
void Around(VkCommandBuffer commands, const DispatchCall& call, auto... arguments) {
  const auto recorder = Recorders().Find(KeyOf(commands));
  recorder->Do([&] { recorder->BeforeDispatch(commands, call); });
  (recorder->driver.*kFunction)(commands, arguments...);
  recorder->Do([&] { recorder->AfterDispatch(commands); });
}

VKAPI_ATTR void VKAPI_CALL CmdDispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y,
                                       std::uint32_t z) {
  Around<&Driver::CmdDispatch>(commands, {{x, y, z}}, x, y, z);
}

VKAPI_ATTR void VKAPI_CALL CmdDispatchBaseKHR(VkCommandBuffer commands, std::uint32_t base_x,
                                              std::uint32_t base_y, std::uint32_t base_z,
                                              std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  Around<&Driver::CmdDispatchBaseKHR>(commands, {{x, y, z}, (base_x | base_y | base_z) != 0},
                                      base_x, base_y, base_z, x, y, z);
}

VKAPI_ATTR void VKAPI_CALL CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer,
                                               VkDeviceSize offset) {
  Around<&Driver::CmdDispatchIndirect>(commands, {.indirect = buffer, .indirect_offset = offset},
                                       buffer, offset);
}

// ---- Command buffers and queues ----

constexpr auto kAddPool = [](Recorder& r, VkDevice, auto* info, auto, auto* pool) {
  r.AddPool(*pool, *info);
};
constexpr auto kResetPool = [](Recorder& r, VkDevice, VkCommandPool pool, auto) {
  for (VkCommandBuffer commands : r.CommandsOf(pool)) r.Reset(commands);
};
constexpr auto kDestroyPool = [](Recorder& r, VkDevice, VkCommandPool pool, auto) {
  for (VkCommandBuffer commands : r.CommandsOf(pool)) r.Remove(commands);
};
constexpr auto kAllocateCommands = [](Recorder& r, VkDevice, auto* info, auto* handles) {
  for (VkCommandBuffer commands : std::span(handles, info->commandBufferCount)) {
    r.AddCommands(commands, info->commandPool);
  }
};
constexpr auto kFreeCommands = [](Recorder& r, VkDevice, auto, std::uint32_t count, auto* handles) {
  for (VkCommandBuffer commands : std::span(handles, count)) r.Remove(commands);
};
constexpr auto kResetCommands = [](Recorder& r, VkCommandBuffer commands, auto) {
  r.Reset(commands);
};
constexpr auto kEndCommands = [](Recorder& r, VkCommandBuffer commands) { r.End(commands); };
constexpr auto kExecute = [](Recorder& r, VkCommandBuffer commands, std::uint32_t count,
                             auto* handles) { r.Execute(commands, {handles, count}); };
constexpr auto kSubmit = [](Recorder& r, VkQueue, std::uint32_t count, auto* batches, VkFence) {
  std::vector<VkCommandBuffer> all;
  for (const VkSubmitInfo& batch : std::span(batches, count)) {
    all.insert(all.end(), batch.pCommandBuffers, batch.pCommandBuffers + batch.commandBufferCount);
  }
  r.Submit(all);
};
constexpr auto kSubmit2 = [](Recorder& r, VkQueue, std::uint32_t count, auto* batches, VkFence) {
  std::vector<VkCommandBuffer> all;
  for (const VkSubmitInfo2& batch : std::span(batches, count)) {
    for (const auto& info : std::span(batch.pCommandBufferInfos, batch.commandBufferInfoCount)) {
      all.push_back(info.commandBuffer);
    }
  }
  r.Submit(all);
};
constexpr auto kCollect = [](Recorder& r, auto...) { r.Collect(); };

std::string_view WithoutKhr(std::string_view name) {
  return name.ends_with("KHR") ? name.substr(0, name.size() - 3) : name;
}

}  // namespace

PFN_vkVoidFunction RecordingHook(std::string_view name) {
#define HOOK(name, ...) \
  {"vk" #name, reinterpret_cast<PFN_vkVoidFunction>(PFN_vk##name{__VA_ARGS__})}
#define INSTEAD(name) HOOK(name, name)
#define BEFORE(name, observer) HOOK(name, Observed<&Driver::name, When::kBefore, observer>::Call)
#define AFTER(name, observer) HOOK(name, Observed<&Driver::name, When::kAfter, observer>::Call)
  static const std::pair<std::string_view, PFN_vkVoidFunction> kHooks[] = {
      INSTEAD(CreateBuffer),
      INSTEAD(GetDeviceBufferMemoryRequirementsKHR),
      INSTEAD(GetBufferDeviceAddressKHR),
      INSTEAD(DestroyBuffer),
      INSTEAD(FreeMemory),
      AFTER(BindBufferMemory, kBindMemory),
      AFTER(BindBufferMemory2KHR, kBindMemory2),

      AFTER(CreateDescriptorSetLayout, kAddToDescriptors),
      AFTER(CreatePipelineLayout, kAddToDescriptors),
      AFTER(CreateDescriptorUpdateTemplateKHR, kAddToDescriptors),
      BEFORE(DestroyDescriptorSetLayout, kRemoveFromDescriptors),
      BEFORE(DestroyPipelineLayout, kRemoveFromDescriptors),
      BEFORE(DestroyDescriptorUpdateTemplateKHR, kRemoveFromDescriptors),
      BEFORE(DestroyDescriptorPool, kRemoveFromDescriptors),
      BEFORE(ResetDescriptorPool, kRemoveFromDescriptors),
      AFTER(AllocateDescriptorSets, kAllocateSets),
      BEFORE(FreeDescriptorSets, kFreeSets),
      BEFORE(UpdateDescriptorSets, kUpdateSets),
      BEFORE(UpdateDescriptorSetWithTemplateKHR, kUpdateByTemplate),

      BEFORE(CmdBindDescriptorSets, kBindSets),
      BEFORE(CmdBindDescriptorSets2KHR, kBindSets2),
      BEFORE(CmdPushDescriptorSetKHR, kPushSet),
      BEFORE(CmdPushDescriptorSet2KHR, kPushSet2),
      BEFORE(CmdPushDescriptorSetWithTemplateKHR, kPushByTemplate),
      BEFORE(CmdPushDescriptorSetWithTemplate2KHR, kPushByTemplate2),
      BEFORE(CmdSetDescriptorBufferOffsetsEXT, kLoseSets),
      BEFORE(CmdSetDescriptorBufferOffsets2EXT, kLoseSets),
      BEFORE(CmdPushConstants, kPushConstants),
      BEFORE(CmdPushConstants2KHR, kPushConstants2),
      BEFORE(CmdBindPipeline, kBindPipeline),
      BEFORE(CmdBindShadersEXT, kBindShaders),
      BEFORE(DestroyPipeline, kForget),
      BEFORE(DestroyShaderEXT, kForget),
      BEFORE(SetDebugUtilsObjectNameEXT, kSetName),

      INSTEAD(CmdDispatch),
      INSTEAD(CmdDispatchBaseKHR),
      INSTEAD(CmdDispatchIndirect),

      AFTER(CreateCommandPool, kAddPool),
      BEFORE(ResetCommandPool, kResetPool),
      BEFORE(DestroyCommandPool, kDestroyPool),
      AFTER(AllocateCommandBuffers, kAllocateCommands),
      BEFORE(FreeCommandBuffers, kFreeCommands),
      BEFORE(BeginCommandBuffer, kResetCommands),
      BEFORE(ResetCommandBuffer, kResetCommands),
      BEFORE(EndCommandBuffer, kEndCommands),
      BEFORE(CmdExecuteCommands, kExecute),
      BEFORE(QueueSubmit, kSubmit),
      BEFORE(QueueSubmit2KHR, kSubmit2),
      AFTER(WaitForFences, kCollect),
      AFTER(GetFenceStatus, kCollect),
      AFTER(WaitSemaphoresKHR, kCollect),
      AFTER(GetSemaphoreCounterValueKHR, kCollect),
      AFTER(QueueWaitIdle, kCollect),
      AFTER(DeviceWaitIdle, kCollect),
  };
  const auto* found = std::ranges::find(kHooks, WithoutKhr(name),
                                        [](const auto& hook) { return WithoutKhr(hook.first); });
  return found != std::end(kHooks) ? found->second : nullptr;
}

}  // namespace coopt::layer
