#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "src/reflect/launch.hpp"
#include "src/vulkan/device.hpp"

namespace coopt::vulkan {

// A launch's buffers and images, in device-local memory. Modules under comparison share one, so
// that they see the same addresses and the same placement in the caches.
class Memory {
 public:
  // What a descriptor points to. Only the member that suits the resource is set.
  struct View {
    VkDescriptorBufferInfo buffer = {};
    VkDescriptorImageInfo image = {};
    VkBufferView texels = VK_NULL_HANDLE;
  };

  Memory(Device& device, reflect::Launch launch);

  // With the device addresses filled in.
  const reflect::Launch& launch() const { return launch_; }
  View ViewOf(const reflect::Resource& resource, const reflect::Slot& slot);

  // Sets every buffer and image to the launch's contents.
  void Reset();
  void Reset(std::size_t buffer);
  std::vector<reflect::Bytes> Read();

 private:
  struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
  };
  struct Image {
    VkImage handle;
    VkImageView view;
    std::size_t buffer;
    VkBufferImageCopy region;
  };

  Buffer CreateBuffer(std::uint64_t size, VkMemoryPropertyFlags required,
                      VkMemoryPropertyFlags preferred);
  std::uint64_t Padding(std::size_t buffer) const;
  void PatchAddresses();
  std::size_t BufferAt(const reflect::Resource& resource, const reflect::Slot& slot) const;
  void RequireFormat(const reflect::Resource& resource) const;
  const Image& ImageAt(const reflect::Resource& resource, const reflect::Slot& slot);

  Device& device_;
  reflect::Launch launch_;
  Device::Objects objects_;
  std::vector<VkBuffer> buffers_;
  std::map<reflect::Slot, Image> images_;
  VkBuffer staging_ = VK_NULL_HANDLE;
  void* staged_ = nullptr;
};

}  // namespace coopt::vulkan
