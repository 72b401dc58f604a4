// Compares memory on the device, so that only what differs has to reach the host.
#pragma once

#include "src/vulkan/buffer.hpp"
#include "src/vulkan/pipeline.hpp"

namespace coopt::vulkan {

class Scanner {
 public:
  // Addresses and sizes are multiples of this, and so are the answers.
  static constexpr std::uint64_t kUnit = 16;

  explicit Scanner(Device& device);

  // The smallest range that holds every difference. With 0 for `expected`, filler is expected.
  reflect::ByteRange FindDifferences(VkDeviceAddress actual, VkDeviceAddress expected,
                                     std::uint64_t size);

  // Adds commands that read enough other memory to push a kernel's data out of the caches. They
  // disturb the bound pipeline and the push constants. Call PrepareToEvict first.
  void PrepareToEvict();
  void Evict(VkCommandBuffer commands) const;

 private:
  void Encode(VkCommandBuffer commands, VkDeviceAddress actual, VkDeviceAddress expected,
              std::uint64_t size) const;

  Device& device_;
  Pipeline pipeline_;
  Buffer answer_;
  Buffer answer_for_host_;
  std::optional<Buffer> ballast_;
};

}  // namespace coopt::vulkan
