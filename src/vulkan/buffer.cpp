#include "src/vulkan/buffer.hpp"

#include <algorithm>

namespace coopt::vulkan {

Buffer::Buffer(const Device& device, std::uint64_t size, Place place)
    : objects_(device), size_(size) {
  constexpr VkBufferUsageFlags kUsage =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
      VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  handle_ = objects_.Create(vkCreateBuffer, vkDestroyBuffer,
                            {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size, kUsage},
                            "create a buffer");
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device.handle(), handle_, &needs);
  VkDeviceMemory memory =
      place == Place::kHost
          ? objects_.Allocate(needs, kMappable, VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
          : objects_.Allocate(needs, place == Place::kDevice ? kLocal : 0, kLocal);
  Check(vkBindBufferMemory(device.handle(), handle_, memory, 0), "bind memory");
  const VkBufferDeviceAddressInfo query = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                           handle_};
  address_ = vkGetBufferDeviceAddress(device.handle(), &query);
  if (place != Place::kHost) return;
  Check(
      vkMapMemory(device.handle(), memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&mapped_)),
      "map memory");
}

void Copy(Device& device, const Buffer& from, const Buffer& to, VkBufferCopy range) {
  for (std::uint64_t done = 0; done < range.size; done += kMostBytesAtOnce) {
    const VkBufferCopy part = {range.srcOffset + done, range.dstOffset + done,
                               std::min(range.size - done, kMostBytesAtOnce)};
    device.Submit([&](VkCommandBuffer commands) {
      vkCmdCopyBuffer(commands, from.handle(), to.handle(), 1, &part);
    });
  }
}

void Fill(Device& device, const Buffer& buffer, std::uint64_t offset, std::uint64_t size,
          std::uint8_t byte) {
  for (std::uint64_t done = 0; done < size; done += kMostBytesAtOnce) {
    device.Submit([&](VkCommandBuffer commands) {
      vkCmdFillBuffer(commands, buffer.handle(), offset + done,
                      std::min(size - done, kMostBytesAtOnce), byte * 0x01010101U);
    });
  }
}

}  // namespace coopt::vulkan
