// What one dispatch of a matrix kernel reaches.
#pragma once

#include <array>
#include <string>

#include "src/layer/tracking/descriptors.hpp"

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
    BufferSpan span;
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
  // Equal for dispatches that differ only in their buffers' places and contents.
  std::string Shape() const;
  // Equal for those with about as many workgroups and bytes.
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
