// The functions below the layer that recording calls or stands in for.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <span>

// Those that are core by now go by their extension's name, and serve for both.
// clang-format off
#define COOPT_DRIVER_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
  X(BindBufferMemory) X(BindBufferMemory2KHR) X(CmdBindDescriptorSets) X(CmdBindDescriptorSets2KHR) \
  X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdCopyBuffer) X(CmdCopyQueryPoolResults) X(CmdDispatch) \
  X(CmdDispatchBaseKHR) X(CmdDispatchIndirect) X(CmdExecuteCommands) X(CmdPipelineBarrier) \
  X(CmdPushConstants) X(CmdPushConstants2KHR) X(CmdPushDescriptorSet2KHR) X(CmdPushDescriptorSetKHR) \
  X(CmdPushDescriptorSetWithTemplate2KHR) X(CmdPushDescriptorSetWithTemplateKHR) X(CmdResetQueryPool) \
  X(CmdSetDescriptorBufferOffsets2EXT) X(CmdSetDescriptorBufferOffsetsEXT) X(CmdSetEvent) \
  X(CmdWriteTimestamp) X(CreateBuffer) X(CreateCommandPool) X(CreateDescriptorSetLayout) \
  X(CreateDescriptorUpdateTemplateKHR) X(CreateEvent) X(CreatePipelineLayout) X(CreateQueryPool) \
  X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) \
  X(DestroyDescriptorUpdateTemplateKHR) X(DestroyEvent) X(DestroyPipeline) X(DestroyPipelineLayout) \
  X(DestroyQueryPool) X(DestroyShaderEXT) X(DeviceWaitIdle) X(EndCommandBuffer) X(FreeCommandBuffers) \
  X(FreeDescriptorSets) X(FreeMemory) X(GetBufferDeviceAddressKHR) X(GetBufferMemoryRequirements) \
  X(GetDeviceBufferMemoryRequirementsKHR) X(GetEventStatus) X(GetFenceStatus) \
  X(GetSemaphoreCounterValueKHR) X(MapMemory) X(QueueSubmit) X(QueueSubmit2KHR) X(QueueWaitIdle) \
  X(ResetCommandBuffer) X(ResetCommandPool) X(ResetDescriptorPool) X(ResetEvent) \
  X(SetDebugUtilsObjectNameEXT) X(UpdateDescriptorSets) X(UpdateDescriptorSetWithTemplateKHR) \
  X(WaitForFences) X(WaitSemaphoresKHR)
// clang-format on

namespace coopt::layer {

struct Driver {
  Driver(VkDevice handle, const std::function<PFN_vkVoidFunction(const char*)>& find);

  // Orders everything before it ahead of everything after it, the host's reads included.
  void Barrier(VkCommandBuffer commands) const;

  // How much host memory the copies may hold at once.
  VkDeviceSize RoomForCopies() const;

  VkDevice device;
  VkPhysicalDeviceMemoryProperties memory = {};
#define COOPT_MEMBER(name) PFN_vk##name name = nullptr;
  COOPT_DRIVER_FUNCTIONS(COOPT_MEMBER)
#undef COOPT_MEMBER
};

// Throws std::runtime_error unless `result` is a success. `action` completes "cannot ...".
void Require(VkResult result, const char* action);

// Memory of ours that the device copies into and the host reads.
class HostBuffer {
 public:
  HostBuffer(const Driver& driver, VkDeviceSize size);
  ~HostBuffer() { Destroy(); }
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;

  VkBuffer handle() const { return buffer_; }
  std::span<char> bytes() const { return bytes_; }

 private:
  void Destroy();

  const Driver& driver_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  std::span<char> bytes_;
};

}  // namespace coopt::layer
