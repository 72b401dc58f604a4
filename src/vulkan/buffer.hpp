#pragma once

#include <cstdint>

#include "src/vulkan/device.hpp"

namespace coopt::vulkan {

// A buffer with memory of its own. Making one throws OutOfMemory if there is none.
class Buffer {
 public:
  enum class Place { kDevice, kDeviceIfRoom, kHost };

  Buffer(const Device& device, std::uint64_t size, Place place);

  VkBuffer handle() const { return handle_; }
  VkDeviceAddress address() const { return address_; }
  std::uint64_t size() const { return size_; }
  std::uint8_t* mapped() const { return mapped_; }  // Only on the host.

 private:
  Device::Objects objects_;
  std::uint64_t size_;
  VkBuffer handle_ = VK_NULL_HANDLE;
  VkDeviceAddress address_ = 0;
  std::uint8_t* mapped_ = nullptr;
};

// The most that one submission moves or reads. That keeps it far from any watchdog.
inline constexpr std::uint64_t kMostBytesAtOnce = 256 << 20;

// These two wait for the device.
void Copy(Device& device, const Buffer& from, const Buffer& to, VkBufferCopy range);
// The offset and the size are multiples of 4.
void Fill(Device& device, const Buffer& buffer, std::uint64_t offset, std::uint64_t size,
          std::uint8_t byte);

}  // namespace coopt::vulkan
