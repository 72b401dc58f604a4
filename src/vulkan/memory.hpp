#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "src/reflect/launch.hpp"
#include "src/vulkan/scanner.hpp"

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

  // A range for each buffer, with its margins. Many are empty.
  using Ranges = std::vector<reflect::ByteRange>;

  // What a run has left, where that differs from the launch's contents. It stays on the device.
  struct Outputs {
    Ranges ranges;
    std::vector<std::unique_ptr<Buffer>> copies;
  };

  // Throws OutOfMemory if it does not fit.
  Memory(Device& device, reflect::Launch launch);

  // With the device addresses filled in.
  const reflect::Launch& launch() const { return launch_; }
  View ViewOf(const reflect::Resource& resource, const reflect::Slot& slot);

  // Sets every buffer and image to the launch's contents.
  void Reset();
  // The same, where only these ranges can have changed.
  void Reset(const Ranges& ranges);

  std::vector<reflect::Bytes> Read();
  reflect::Bytes Read(std::size_t buffer, reflect::ByteRange range);
  reflect::Bytes Read(const Outputs& outputs, std::size_t buffer, reflect::ByteRange range);

  // Default outputs are the launch's contents. Without `margins`, it skips where filler is
  // expected.
  Ranges FindDifferences(Scanner& scanner, const Outputs& outputs, bool margins = true);
  Outputs Keep(Scanner& scanner);

 private:
  struct Image {
    VkImage handle;
    VkImageView view;
    std::size_t buffer;
    VkBufferImageCopy region;
  };

  std::uint64_t Padding(std::size_t buffer) const;
  reflect::ByteRange OnDevice(std::size_t buffer, reflect::ByteRange range) const;
  reflect::ByteRange GivenOnDevice(std::size_t buffer) const;
  void Upload(std::size_t buffer);
  void Download(const Buffer& from, std::uint64_t offset, std::span<std::uint8_t> to);
  void CopyImagesToBuffers();
  void PatchAddresses();
  std::size_t BufferAt(const reflect::Resource& resource, const reflect::Slot& slot) const;
  void RequireFormat(const reflect::Resource& resource) const;
  const Image& ImageAt(const reflect::Resource& resource, const reflect::Slot& slot);

  Device& device_;
  reflect::Launch launch_;
  std::deque<Buffer> buffers_;
  std::deque<Buffer> originals_;  // Of each buffer's given bytes.
  Device::Objects objects_;
  std::map<reflect::Slot, Image> images_;
  std::optional<Buffer> staging_;
};

}  // namespace coopt::vulkan
