#include "tests/record/host.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>
#include <stdexcept>

#include "src/driver/hash.hpp"
#include "src/vulkan/device.hpp"
#include "tests/support/compile.hpp"

namespace coopt::test {
namespace {

using vulkan::Check;

constexpr std::uint32_t kPushBytes = 32;
constexpr VkShaderStageFlagBits kCompute = VK_SHADER_STAGE_COMPUTE_BIT;

Words KernelWords(const std::string& declarations) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return CompileGlsl(R"(#version 450
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #pragma use_vulkan_memory_model
    layout(local_size_x = 8) in;
    layout(constant_id = 0) const uint identity = 0;
    layout(buffer_reference, buffer_reference_align = 16) buffer Far { float at[]; };
    )" + (!declarations.empty() ? declarations : R"(
    layout(binding = 0) readonly buffer Src { float src[]; };
    layout(binding = 1) buffer Dst { float dst[]; };
    layout(push_constant) uniform Push { float scale; };)") +
                     R"(
    void main() {
      coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> a, b;
      coopMatLoad(a, src, gl_WorkGroupID.x * 64, 8, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(b, dst, gl_WorkGroupID.x * 64, 8, gl_CooperativeMatrixLayoutRowMajor);
      coopMatStore(a * scale + b, dst, gl_WorkGroupID.x * 64, 8, gl_CooperativeMatrixLayoutRowMajor);
    })");
}

VkDevice Open(const vulkan::DeviceInfo& info, bool is_robust) {
  const vulkan::Features features(
      info.handle, /*validated=*/true,
      is_robust ? std::set<std::string>{"robustBufferAccess2", "robustBufferAccess"}
                : std::set<std::string>());
  VkPhysicalDeviceShaderObjectFeaturesEXT objects = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
      const_cast<void*>(features.chain()), VK_TRUE};
  for (auto* link = static_cast<VkBaseOutStructure*>(objects.pNext); link; link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
      auto& v12 = *reinterpret_cast<VkPhysicalDeviceVulkan12Features*>(link);
      v12.timelineSemaphore = v12.descriptorBindingStorageBufferUpdateAfterBind = VK_TRUE;
    } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES) {
      reinterpret_cast<VkPhysicalDeviceVulkan13Features*>(link)->synchronization2 = VK_TRUE;
    }
  }
  std::vector<const char*> extensions = features.extensions();
  extensions.insert(extensions.end(), {"VK_KHR_push_descriptor", "VK_EXT_shader_object"});
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo create = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &objects,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  Check(vkCreateDevice(info.handle, &create, nullptr, &device), "open the device");
  return device;
}

template <typename Handle, typename Info>
Handle Create(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              VkDevice device, const Info& info) {
  Handle handle = VK_NULL_HANDLE;
  Check(create(device, &info, nullptr, &handle), "create an object");
  return handle;
}

}  // namespace

Host::Host(vulkan::Instance& instance, VkDeviceSize bytes, bool is_robust)
    : device(Open(instance.Select("lavapipe"), is_robust)) {
  vkGetDeviceQueue(device, 0, 0, &queue);
  pool_ = Own(Create(vkCreateCommandPool, device, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
              vkDestroyCommandPool);
  const VkMemoryAllocateFlagsInfo addressable = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                 nullptr, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  memory = Own(Create(vkAllocateMemory, device,
                      {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressable, bytes}),
               vkFreeMemory);
  buffer = Buffer(0, bytes);
  const VkBufferDeviceAddressInfo query = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                           buffer};
  address = vkGetBufferDeviceAddress(device, &query);
  Check(vkMapMemory(device, memory, 0, bytes, 0, reinterpret_cast<void**>(&floats)), "map memory");
  for (VkDeviceSize tile = 0; tile < bytes / kTileBytes; ++tile)
    std::fill_n(floats + 64 * tile, 64, tile);
}

Host::~Host() {
  for (const auto& destroy : std::views::reverse(destroyers_)) destroy();
  vkDestroyDevice(device, nullptr);
}

VkBuffer Host::Buffer(VkDeviceSize offset, VkDeviceSize bytes) {
  constexpr VkBufferUsageFlags kUsage =
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
      VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
      VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
  VkBuffer made = Own(Create(vkCreateBuffer, device,
                             {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes, kUsage}),
                      vkDestroyBuffer);
  Check(vkBindBufferMemory(device, made, memory, offset), "bind memory");
  return made;
}

HostKernel Host::Kernel(const std::string& name, const KernelOptions& options) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(options.types.size());
  for (const VkDescriptorType type : options.types) {
    bindings.push_back({static_cast<std::uint32_t>(bindings.size()), type, 1, kCompute});
  }
  const auto count = static_cast<std::uint32_t>(bindings.size());
  const bool updates_late =
      (options.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) != 0;
  const std::vector<VkDescriptorBindingFlags> late(count,
                                                   VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT);
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flags = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, count,
      late.data()};
  HostKernel kernel;
  kernel.set_layout =
      Own(Create(vkCreateDescriptorSetLayout, device,
                 {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                  updates_late ? &flags : nullptr, options.flags, count, bindings.data()}),
          vkDestroyDescriptorSetLayout);
  const VkPushConstantRange push = {kCompute, 0, kPushBytes};
  kernel.layout = Own(Create(vkCreatePipelineLayout, device,
                             {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                              &kernel.set_layout, 1, &push}),
                      vkDestroyPipelineLayout);

  const Words words =
      options.source.empty() ? KernelWords(options.declarations) : CompileGlsl(options.source);
  const auto identity = static_cast<std::uint32_t>(Hash(name));
  const VkSpecializationMapEntry entry = {0, 0, sizeof identity};
  const VkSpecializationInfo constants = {1, &entry, sizeof identity, &identity};
  VkDebugUtilsObjectNameInfoEXT label = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, .pObjectName = name.c_str()};
  if (options.is_shader_object) {
    const VkShaderCreateInfoEXT info = {VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                        nullptr,
                                        0,
                                        kCompute,
                                        0,
                                        VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                        4 * words.size(),
                                        words.data(),
                                        "main",
                                        1,
                                        &kernel.set_layout,
                                        1,
                                        &push,
                                        &constants};
    Check(vkCreateShadersEXT(device, 1, &info, nullptr, &kernel.shader), "create a shader");
    label.objectType = VK_OBJECT_TYPE_SHADER_EXT;
    label.objectHandle = reinterpret_cast<std::uint64_t>(Own(kernel.shader, vkDestroyShaderEXT));
  } else {
    VkShaderModule module = Create(
        vkCreateShaderModule, device,
        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * words.size(), words.data()});
    const VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        nullptr,
        VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, options.stage_flags,
         kCompute, module, "main", &constants},
        kernel.layout};
    Check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &kernel.pipeline),
          "create a pipeline");
    vkDestroyShaderModule(device, module, nullptr);
    label.objectType = VK_OBJECT_TYPE_PIPELINE;
    label.objectHandle = reinterpret_cast<std::uint64_t>(Own(kernel.pipeline, vkDestroyPipeline));
  }
  Check(vkSetDebugUtilsObjectNameEXT(device, &label), "name a kernel");
  return kernel;
}

VkDescriptorSet Host::Set(const HostKernel& kernel) {
  const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2},
                                        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 2},
                                        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                        {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1}};
  VkDescriptorPool pool =
      Own(Create(vkCreateDescriptorPool, device,
                 {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,
                  VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, 1, std::size(sizes), sizes}),
          vkDestroyDescriptorPool);
  const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                            pool, 1, &kernel.set_layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  Check(vkAllocateDescriptorSets(device, &info, &set), "allocate a set");
  return set;
}

// In one write, which runs on from the first binding into the next.
void Host::Write(VkDescriptorSet set, const KernelOptions& options,
                 std::span<const VkDescriptorBufferInfo> infos) const {
  const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .descriptorCount = static_cast<std::uint32_t>(infos.size()),
                                      .descriptorType = options.types[0],
                                      .pBufferInfo = infos.data()};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

VkCommandBuffer Host::Encode(const std::function<void(VkCommandBuffer)>& encode,
                             VkCommandBufferLevel level, VkCommandBufferUsageFlags usage) {
  const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                            pool_, level, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  Check(vkAllocateCommandBuffers(device, &info, &commands), "allocate commands");
  const VkCommandBufferInheritanceInfo nothing = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          usage, &nothing};
  Check(vkBeginCommandBuffer(commands, &begin), "begin");
  encode(commands);
  vulkan::Device::Barrier(commands);
  Check(vkEndCommandBuffer(commands), "end");
  return commands;
}

void Host::Use(VkCommandBuffer commands, const HostKernel& kernel, float scale) {
  if (kernel.shader != VK_NULL_HANDLE) {
    vkCmdBindShadersEXT(commands, 1, &kCompute, &kernel.shader);
  } else {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
  }
  vkCmdPushConstants(commands, kernel.layout, kCompute, 0, sizeof scale, &scale);
}

void Host::Run(VkCommandBuffer commands, int times) const {
  const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands};
  for (int i = 0; i < times; ++i) Check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE), "submit");
  Check(vkQueueWaitIdle(queue), "wait");
}

void Host::Expect(VkDeviceSize tile, float value) const {
  if (std::count(floats + 64 * tile, floats + 64 * tile + 64, value) == 64) return;
  throw std::runtime_error("tile " + std::to_string(tile) + " holds " +
                           std::to_string(floats[64 * tile]) + ", not " + std::to_string(value));
}

}  // namespace coopt::test
