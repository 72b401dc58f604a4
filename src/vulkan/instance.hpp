#pragma once

#include <volk.h>

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "src/reflect/reflect.hpp"
#include "src/vulkan/features.hpp"

namespace coopt::vulkan {

// A physical device and what it offers.
struct DeviceInfo {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  std::string name;
  std::string driver;
  std::string kind;  // "discrete GPU", "integrated GPU", "virtual GPU", "CPU" or "other"
  VkPhysicalDeviceProperties properties = {};
  std::uint32_t driver_id = 0;
  std::array<std::uint8_t, VK_UUID_SIZE> uuid = {};
  bool is_lavapipe = false;
  std::optional<Features> features;  // Empty below Vulkan 1.3, where the device is unusable.
  std::uint32_t subgroup_size = 0;
  std::uint32_t min_subgroup_size = 0;
  std::uint32_t max_subgroup_size = 0;
  bool can_require_subgroup_size = false;
  std::uint32_t max_subgroups = 0;  // In a workgroup, if their size is required.
  std::uint64_t max_buffer_size = 0;
  std::uint32_t max_flexible_dimension = 0;
  std::uint32_t workgroup_scope_reserved_bytes = 0;
  std::vector<reflect::MatrixShape> shapes;

  bool is_cpu() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }
};

// volk's entry points are global, so a process has one Instance at a time.
class Instance {
 public:
  // With `validate`, the Khronos validation layer runs, synchronization checks included.
  explicit Instance(bool validate);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  // Best first: those with cooperative matrices, and among them GPUs.
  const std::vector<DeviceInfo>& devices() const { return devices_; }
  // By position in devices(), by part of the name or driver, or the best for an empty selector.
  const DeviceInfo& Select(const std::string& selector) const;

  // The validation layer's warnings and errors since the last call.
  std::vector<std::string> TakeMessages();

  // A driver that still runs a kernel must not be unloaded.
  void Abandon() { abandoned_ = true; }

 private:
  VkInstance instance_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::vector<DeviceInfo> devices_;
  std::mutex mutex_;
  std::vector<std::string> messages_;
  bool abandoned_ = false;
};

}  // namespace coopt::vulkan
