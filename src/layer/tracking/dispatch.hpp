// What one dispatch of a kernel reaches.
#pragma once

#include <array>
#include <string>

#include "src/layer/tracking/buffers.hpp"
#include "src/layer/tracking/descriptors.hpp"
#include "src/reflect/reach.hpp"

namespace coopt::layer {

// The arguments of any of Vulkan's dispatch commands.
struct DispatchCall {
  std::array<std::uint32_t, 3> groups = {};
  bool has_base = false;
  VkBuffer indirect = VK_NULL_HANDLE;
  VkDeviceSize indirect_offset = 0;
};

struct Dispatch {
  struct Binding {
    reflect::Slot slot;
    const reflect::Resource* resource;
    VkDescriptorBufferInfo descriptor;
    BufferSpan span;
    bool is_open_ended =
        false;  // It takes all that is left of its buffer, or all that a binding may.
    BufferSpan reached = span;  // The part that the kernel can touch.
    bool is_bounded = false;    // If not, that is all of it for want of knowing better.
    bool is_read = true;
  };
  // A kernel may go anywhere from an address, so it reaches the whole buffer.
  struct Address {
    std::uint64_t at;  // In the push constants.
    BufferSpan buffer;
    VkDeviceSize plus;
  };

  std::array<std::uint32_t, 3> groups = {};
  std::optional<BufferSpan> indirect;
  reflect::Bytes push;  // With 0 for the addresses.
  std::vector<Binding> bindings;
  std::vector<Address> addresses;
  std::string obstacle;  // Why it cannot be replayed.

  bool BindingsOverlap() const;
  // Whether some binding may be much larger than what the kernel touches.
  bool IsWorthNarrowing() const;
  void Narrow(const std::map<reflect::Slot, reflect::Reach>& reach);

  // Equal for dispatches that differ only in their buffers' places and contents. With
  // `ignores_ends`, that goes for how much an open end takes in, too.
  std::string Shape(bool ignores_ends) const;
  // Equal for those with about as many workgroups and bytes, and the same bindings aliased.
  std::string SizeClass() const;
};

// `module` must outlive the result.
Dispatch ResolveDispatch(const reflect::ModuleInfo& module, const DispatchCall& call,
                         const BoundSets& sets, const reflect::Bytes& push, const Buffers& buffers);

// Where `size` bytes with this layout may hold a device address. A module that makes addresses of
// integers does not say where it gets those. In a block of `arguments`, any 8 bytes may be one.
std::vector<std::uint64_t> AddressOffsets(const reflect::ModuleInfo& module,
                                          const reflect::Layout& layout, std::uint64_t size,
                                          bool arguments);
std::vector<std::uint64_t> AddressOffsets(const reflect::ModuleInfo& module,
                                          const Dispatch::Binding& binding);

}  // namespace coopt::layer
