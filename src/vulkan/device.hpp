#pragma once

#include <volk.h>

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "src/vulkan/instance.hpp"
#include "src/vulkan/loader.hpp"

namespace coopt::vulkan {

// A logical device with one compute queue. Not for use by several threads at once.
class Device {
 public:
  // Owns Vulkan objects of a device, and destroys them last to first.
  class Objects {
   public:
    explicit Objects(const Device& device) : device_(device) {}
    ~Objects();
    Objects(const Objects&) = delete;
    Objects& operator=(const Objects&) = delete;

    // Create(vkCreateFence, vkDestroyFence, info, "create a fence")
    template <typename Handle, typename Info>
    Handle Create(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                  void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info,
                  std::string_view action) {
      Handle handle = VK_NULL_HANDLE;
      Check(create(device_.handle(), &info, nullptr, &handle), action);
      return Adopt(handle, destroy);
    }

    template <typename Handle>
    Handle Adopt(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
      destroyers_.emplace_back([=](VkDevice device) { destroy(device, handle, nullptr); });
      return handle;
    }

    // Memory with all the `required` properties, and the `preferred` ones if there is such. Throws
    // OutOfMemory rather than go past the budget that the driver gives this process.
    VkDeviceMemory Allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags required,
                            VkMemoryPropertyFlags preferred);

   private:
    const Device& device_;
    std::vector<std::function<void(VkDevice)>> destroyers_;
  };

  Device(Instance& instance, const DeviceInfo& info, double timeout_seconds = 60,
         const std::set<std::string>& robustness = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  VkDevice handle() const { return device_; }
  const DeviceInfo& info() const { return info_; }
  bool has_timestamps() const { return timestamp_bits_ != 0; }

  // Records commands, runs them and waits. Returns the seconds that they took: by the device's
  // timestamps, or by the host's clock if it has none. Throws DeviceFailure.
  double Submit(const std::function<void(VkCommandBuffer)>& record);

  // The same, but `prepare` is called before each of the `count` calls of `record`, and only the
  // time of the latter counts.
  static constexpr std::uint32_t kMostTimedParts = 8;
  double SubmitApart(std::uint32_t count, const std::function<void(VkCommandBuffer)>& prepare,
                     const std::function<void(VkCommandBuffer)>& record);

  // Orders all earlier transfers and dispatches before all later ones, and before the host.
  static void Barrier(VkCommandBuffer commands);

 private:
  std::uint32_t ChooseQueueFamily();
  void SubmitAndWait();

  Instance& instance_;
  const DeviceInfo& info_;
  double timeout_seconds_;
  bool failed_ = false;
  std::uint32_t timestamp_bits_ = 0;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
  VkQueryPool timestamps_ = VK_NULL_HANDLE;
  Objects objects_{*this};  // Last, so that it is destroyed first. It holds the VkDevice too.
};

}  // namespace coopt::vulkan
