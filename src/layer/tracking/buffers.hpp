// The program's buffers: where each lies in memory, and at which device address.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

namespace coopt::layer {

// The program may destroy what only our copy commands still use. That then waits for the last
// holder.
struct Held {
  Held() = default;
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (destroy) destroy();
  }

  std::function<void()> destroy;  // Set once the program has asked for it.
};

struct Buffer : Held {
  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceSize size = 0;
  bool can_be_copied = false;
  std::weak_ptr<Held> memory;
  VkDeviceMemory memory_handle = VK_NULL_HANDLE;
  VkDeviceSize memory_offset = 0;
  VkDeviceAddress address = 0;
};

// Bytes of a buffer, which this keeps alive.
struct BufferSpan {
  std::shared_ptr<Buffer> buffer;
  std::shared_ptr<Held> memory;
  VkDeviceSize offset = 0;
  VkDeviceSize size = 0;

  // Within the memory, which other buffers may share.
  VkDeviceSize begin() const { return buffer->memory_offset + offset; }
  VkDeviceSize end() const { return begin() + size; }
  bool Overlaps(const BufferSpan& other) const {
    return memory == other.memory && begin() < other.end() && other.begin() < end();
  }
  bool operator==(const BufferSpan&) const = default;
};

// Empty unless those bytes exist and can be copied.
std::optional<BufferSpan> SpanOf(const std::shared_ptr<Buffer>& buffer, VkDeviceSize offset = 0,
                                 VkDeviceSize size = VK_WHOLE_SIZE);

class Buffers {
 public:
  void Add(VkBuffer handle, VkDeviceSize size, bool can_be_copied);
  void Bind(VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset);
  void SetAddress(VkBuffer handle, VkDeviceAddress address);
  void Destroy(VkBuffer handle, std::function<void()> destroy);
  void Free(VkDeviceMemory memory, std::function<void()> free);

  // Null for none.
  std::shared_ptr<Buffer> Find(VkBuffer handle) const;
  const Buffer* Peek(VkBuffer handle) const;
  std::shared_ptr<Buffer> AtAddress(VkDeviceAddress address) const;
  // Those whose address the program has asked for.
  std::vector<BufferSpan> Addressable() const;

 private:
  std::unordered_map<VkBuffer, std::shared_ptr<Buffer>> buffers_;
  std::unordered_map<VkDeviceMemory, std::shared_ptr<Held>> memories_;
  std::map<std::pair<VkDeviceAddress, VkBuffer>, std::shared_ptr<Buffer>, std::greater<>>
      addressed_;
};

}  // namespace coopt::layer
