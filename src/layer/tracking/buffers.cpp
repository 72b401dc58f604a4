#include "src/layer/tracking/buffers.hpp"

namespace coopt::layer {
namespace {

void DestroyWhenUnheld(auto& objects, auto handle, std::function<void()> destroy) {
  const auto found = objects.find(handle);
  if (found == objects.end()) return destroy();
  found->second->destroy = std::move(destroy);
  objects.erase(found);
}

}  // namespace

std::optional<BufferSpan> SpanOf(const std::shared_ptr<Buffer>& buffer, VkDeviceSize offset,
                                 VkDeviceSize size) {
  if (!buffer || buffer->destroy || !buffer->can_be_copied || offset >= buffer->size) return {};
  std::shared_ptr<Held> memory = buffer->memory.lock();
  if (!memory || memory->destroy) return {};
  return BufferSpan{buffer, std::move(memory), offset, std::min(size, buffer->size - offset)};
}

void Buffers::Add(VkBuffer handle, VkDeviceSize size, bool can_be_copied) {
  Buffer& buffer = *(buffers_[handle] = std::make_shared<Buffer>());
  buffer.handle = handle;
  buffer.size = size;
  buffer.can_be_copied = can_be_copied;
}

void Buffers::Bind(VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset) {
  const std::shared_ptr<Buffer> buffer = Find(handle);
  if (!buffer) return;
  std::shared_ptr<Held>& held = memories_[memory];
  if (!held) held = std::make_shared<Held>();
  buffer->memory = held;
  buffer->memory_handle = memory;
  buffer->memory_offset = offset;
}

void Buffers::SetAddress(VkBuffer handle, VkDeviceAddress address) {
  const std::shared_ptr<Buffer> buffer = Find(handle);
  if (!buffer) return;
  buffer->address = address;
  addressed_[{address, handle}] = buffer;
}

void Buffers::Destroy(VkBuffer handle, std::function<void()> destroy) {
  if (const std::shared_ptr<Buffer> buffer = Find(handle))
    addressed_.erase({buffer->address, handle});
  DestroyWhenUnheld(buffers_, handle, std::move(destroy));
}

void Buffers::Free(VkDeviceMemory memory, std::function<void()> free) {
  DestroyWhenUnheld(memories_, memory, std::move(free));
}

std::shared_ptr<Buffer> Buffers::Find(VkBuffer handle) const {
  const auto found = buffers_.find(handle);
  return found != buffers_.end() ? found->second : nullptr;
}

const Buffer* Buffers::Peek(VkBuffer handle) const {
  const auto found = buffers_.find(handle);
  return found != buffers_.end() ? found->second.get() : nullptr;
}

std::shared_ptr<Buffer> Buffers::AtAddress(VkDeviceAddress address) const {
  // The nearest start below it may be that of a smaller buffer in the same memory.
  for (auto at = addressed_.upper_bound({address + 1, VK_NULL_HANDLE}); at != addressed_.end();
       ++at) {
    if (address - at->second->address < at->second->size) return at->second;
  }
  return nullptr;
}

std::vector<BufferSpan> Buffers::Addressable() const {
  std::vector<BufferSpan> spans;
  for (const auto& [key, buffer] : addressed_) {
    if (auto span = SpanOf(buffer)) spans.push_back(std::move(*span));
  }
  return spans;
}

}  // namespace coopt::layer
