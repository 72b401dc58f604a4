#include "src/layer/tracking/hooks.hpp"

#include <algorithm>
#include <cstring>

#include "src/layer/chain.hpp"
#include "src/layer/tracking/commands.hpp"
#include "src/layer/tracking/observers.hpp"

namespace coopt::layer {
namespace {

template <auto kFunction, When kWhen, auto kObserver>
struct Observed;

template <typename Return, typename Handle, typename... Arguments,
          Return (*VkuDeviceDispatchTable::*kFunction)(Handle, Arguments...), When kWhen,
          auto kObserver>
struct Observed<kFunction, kWhen, kObserver> {
  static VKAPI_ATTR Return VKAPI_CALL Call(Handle handle, Arguments... arguments) {
    const std::shared_ptr<Tracker> tracker = Trackers().Find(KeyOf(handle));
    const auto observe = [&] { tracker->Do([&] { kObserver(*tracker, handle, arguments...); }); };

    if constexpr (std::is_same_v<Handle, VkCommandBuffer> && std::is_void_v<Return>) {
      observe();
      Encode<kFunction>(*tracker, handle, arguments...);
    } else if constexpr (kWhen == When::kBefore) {
      observe();
      return (tracker->driver.*kFunction)(handle, arguments...);
    } else {
      const VkResult result = (tracker->driver.*kFunction)(handle, arguments...);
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
    const auto* wide = vku::FindStructInPNextChain<VkBufferUsageFlags2CreateInfoKHR>(given.pNext);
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
  const auto tracker = Trackers().Find(KeyOf(device));
  const Copyable info(*given);
  const VkResult result = tracker->driver.CreateBuffer(device, info.get(), allocator, buffer);
  if (result != VK_SUCCESS) return result;
  tracker->Do([&] { tracker->buffers.Add(*buffer, given->size, info.can_be_copied()); });
  return result;
}

template <auto kNext>
VKAPI_ATTR void VKAPI_CALL GetDeviceBufferMemoryRequirements(
    VkDevice device, const VkDeviceBufferMemoryRequirements* given, VkMemoryRequirements2* needs) {
  const Copyable info(*given->pCreateInfo);
  const VkDeviceBufferMemoryRequirements query = {given->sType, given->pNext, info.get()};
  (Trackers().Find(KeyOf(device))->driver.*kNext)(device, &query, needs);
}

template <auto kNext>
VKAPI_ATTR VkDeviceAddress VKAPI_CALL
GetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo* info) {
  const auto tracker = Trackers().Find(KeyOf(device));
  const VkDeviceAddress address = (tracker->driver.*kNext)(device, info);
  tracker->Do([&] { tracker->buffers.SetAddress(info->buffer, address); });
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
  const auto tracker = Trackers().Find(KeyOf(device));
  tracker->Do([&] {
    tracker->buffers.Destroy(buffer,
                             Later(tracker->driver.DestroyBuffer, device, buffer, allocator));
  });
}

VKAPI_ATTR void VKAPI_CALL FreeMemory(VkDevice device, VkDeviceMemory memory,
                                      const VkAllocationCallbacks* allocator) {
  const auto tracker = Trackers().Find(KeyOf(device));
  tracker->Do([&] {
    tracker->buffers.Free(memory, Later(tracker->driver.FreeMemory, device, memory, allocator));
  });
}

constexpr auto kSetName = [](Tracker& t, VkDevice, auto* info) {
  t.SetName({info->objectType, info->objectHandle}, info->pObjectName);
};

// ---- Dispatches ----

template <auto kFunction>
void Around(VkCommandBuffer commands, const DispatchCall& call, auto... arguments) {
  const auto tracker = Trackers().Find(KeyOf(commands));
  tracker->Do([&] { tracker->BeforeDispatch(commands, call); });
  Encode<kFunction>(*tracker, commands, arguments...);
  tracker->Do([&] { tracker->AfterDispatch(commands); });
}

VKAPI_ATTR void VKAPI_CALL CmdDispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y,
                                       std::uint32_t z) {
  Around<&Driver::CmdDispatch>(commands, {{x, y, z}}, x, y, z);
}

template <auto kNext>
VKAPI_ATTR void VKAPI_CALL CmdDispatchBase(VkCommandBuffer commands, std::uint32_t base_x,
                                           std::uint32_t base_y, std::uint32_t base_z,
                                           std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  Around<kNext>(commands, {{x, y, z}, (base_x | base_y | base_z) != 0}, base_x, base_y, base_z, x,
                y, z);
}

VKAPI_ATTR void VKAPI_CALL CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer,
                                               VkDeviceSize offset) {
  Around<&Driver::CmdDispatchIndirect>(commands, {.indirect = buffer, .indirect_offset = offset},
                                       buffer, offset);
}

// ---- Command buffers and queues ----

constexpr auto kAddPool = [](Tracker& t, VkDevice, auto* info, auto, auto* pool) {
  t.AddPool(*pool, *info);
};
constexpr auto kResetPool = [](Tracker& t, VkDevice, VkCommandPool pool, auto) {
  for (VkCommandBuffer commands : t.CommandsOf(pool)) t.Reset(commands);
};
constexpr auto kDestroyPool = [](Tracker& t, VkDevice, VkCommandPool pool, auto) {
  for (VkCommandBuffer commands : t.CommandsOf(pool)) t.Remove(commands);
};
constexpr auto kAllocateCommands = [](Tracker& t, VkDevice, auto* info, auto* handles) {
  for (VkCommandBuffer commands : std::span(handles, info->commandBufferCount)) {
    t.AddCommands(commands, *info);
  }
};
constexpr auto kFreeCommands = [](Tracker& t, VkDevice, auto, std::uint32_t count, auto* handles) {
  for (VkCommandBuffer commands : std::span(handles, count)) t.Remove(commands);
};
constexpr auto kResetCommands = [](Tracker& t, VkCommandBuffer commands, auto) {
  t.Reset(commands);
};
constexpr auto kEndCommands = [](Tracker& t, VkCommandBuffer commands) { t.End(commands); };
constexpr auto kBeginCommands = [](Tracker& t, VkCommandBuffer commands, auto* info) {
  t.Begin(commands, *info);
};
constexpr auto kPoll = [](Tracker& t, auto...) { t.Poll(); };

}  // namespace

PFN_vkVoidFunction TrackingHook(std::string_view name, Tracker& tracker) {
  static const Hook kForData[] = {
      INSTEAD(CreateBuffer),
      PROMOTED(INSTEAD_BY, GetDeviceBufferMemoryRequirements, GetDeviceBufferMemoryRequirements),
      PROMOTED(INSTEAD_BY, GetBufferDeviceAddress, GetBufferDeviceAddress),
      INSTEAD_BY(GetBufferDeviceAddressEXT, GetBufferDeviceAddress),
      INSTEAD(DestroyBuffer),
      INSTEAD(FreeMemory),
      BEFORE(SetDebugUtilsObjectNameEXT, kSetName),
  };
  static const Hook kForDispatches[] = {
      BEFORE(DestroyShaderEXT, kForget),

      INSTEAD(CmdDispatch),
      PROMOTED(INSTEAD_BY, CmdDispatchBase, CmdDispatchBase),
      INSTEAD(CmdDispatchIndirect),

      AFTER(CreateCommandPool, kAddPool),
      BEFORE(ResetCommandPool, kResetPool),
      BEFORE(DestroyCommandPool, kDestroyPool),
      AFTER(AllocateCommandBuffers, kAllocateCommands),
      BEFORE(FreeCommandBuffers, kFreeCommands),
      BEFORE(BeginCommandBuffer, kBeginCommands),
      BEFORE(ResetCommandBuffer, kResetCommands),
      BEFORE(EndCommandBuffer, kEndCommands),
      INSTEAD(CmdExecuteCommands),
      INSTEAD(QueueSubmit),
      INSTEAD(QueueSubmit2),
      INSTEAD(QueueSubmit2KHR),
      AFTER(WaitForFences, kPoll),
      AFTER(GetFenceStatus, kPoll),
      PROMOTED(AFTER, WaitSemaphores, kPoll),
      PROMOTED(AFTER, GetSemaphoreCounterValue, kPoll),
      AFTER(QueueWaitIdle, kPoll),
      AFTER(DeviceWaitIdle, kPoll),
  };
  if (const PFN_vkVoidFunction hook = FindHook(name, {kForDispatches, PipelineHooks<Observed>()});
      hook || !tracker.follows_data())
    return hook;
  if (const PFN_vkVoidFunction hook = FindHook(name, {kForData, BindingHooks<Observed>()});
      hook || !name.starts_with("vkCmd"))
    return hook;
  const std::optional<PFN_vkVoidFunction> hook = EncodingHook(name);
  if (!hook) tracker.ForgoTwins();
  return hook.value_or(nullptr);
}

}  // namespace coopt::layer
