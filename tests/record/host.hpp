// What the scenes of record_program share: a device under the validation layer, and one buffer.
#pragma once

#include <functional>
#include <span>

#include "src/vulkan/instance.hpp"
#include "src/vulkan/loader.hpp"

namespace coopt::test {

// Every kernel adds `scale` times a tile of binding 0 to the same tile of binding 1, one tile to a
// workgroup. Its own text may define how it finds them.
inline constexpr VkDeviceSize kTileBytes = 256;

struct HostKernel {
  VkPipeline pipeline = VK_NULL_HANDLE;
  VkShaderEXT shader = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
};

struct KernelOptions {
  std::string declarations;  // In place of the usual ones.
  std::vector<VkDescriptorType> types = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
  VkDescriptorSetLayoutCreateFlags flags = 0;
  bool is_shader_object = false;
  VkPipelineShaderStageCreateFlags stage_flags = 0;
  std::string source;  // In place of the whole usual one.
};

class Host {
 public:
  // The buffer's tile `i` holds the float `i` throughout.
  explicit Host(vulkan::Instance& instance, VkDeviceSize bytes = 64 * kTileBytes,
                bool is_robust = false);
  ~Host();
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  // The name is its debug name, and sets it apart from the others.
  HostKernel Kernel(const std::string& name, const KernelOptions& options = {});
  VkDescriptorSet Set(const HostKernel& kernel);
  // Another buffer in the same memory.
  VkBuffer Buffer(VkDeviceSize offset, VkDeviceSize bytes);
  VkDescriptorBufferInfo Tiles(VkDeviceSize first, VkDeviceSize count) const {
    return {buffer, first * kTileBytes, count * kTileBytes};
  }
  void Write(VkDescriptorSet set, const KernelOptions& options,
             std::span<const VkDescriptorBufferInfo> infos) const;

  VkCommandBuffer Encode(const std::function<void(VkCommandBuffer)>& encode,
                         VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                         VkCommandBufferUsageFlags usage = 0);
  // Binds it, with its scale.
  static void Use(VkCommandBuffer commands, const HostKernel& kernel, float scale = 2);
  void Run(VkCommandBuffer commands, int times = 1) const;  // It waits only after the last.
  // Throws unless the tile holds this value.
  void Expect(VkDeviceSize tile, float value) const;

  // Destroys the object with the host.
  template <typename Handle>
  Handle Own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
    destroyers_.emplace_back([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }

  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceAddress address = 0;
  float* floats = nullptr;

 private:
  VkCommandPool pool_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> destroyers_;
};

}  // namespace coopt::test
