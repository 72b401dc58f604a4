// The device as the layer sees it from above the driver.
#pragma once

#include <vulkan/utility/vk_dispatch_table.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace coopt::layer {

struct Driver : VkuDeviceDispatchTable {
  Driver(const VkuInstanceDispatchTable& instance, VkPhysicalDevice physical, VkDevice handle,
         PFN_vkGetDeviceProcAddr next, bool has_vulkan_1_1);

  // Orders everything before it ahead of everything after it, the host's reads included.
  void Barrier(VkCommandBuffer commands) const;

  // How much host memory the copies may hold at once, given what they hold now. It leaves the
  // program half of what it could still get.
  VkDeviceSize RoomForCopies(VkDeviceSize held) const;

  VkCommandBuffer Allocate(VkCommandPool pool, VkCommandBufferLevel level) const;

  VkDevice device;
  VkPhysicalDeviceMemoryProperties memory = {};
  VkPhysicalDeviceProperties properties = {};
  std::vector<VkQueueFamilyProperties> families;
  std::function<void(VkPhysicalDeviceMemoryProperties2*)> query_budget;  // Empty if it gives none.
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
