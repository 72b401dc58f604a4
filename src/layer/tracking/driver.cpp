#include "src/layer/tracking/driver.hpp"

#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

namespace coopt::layer {
namespace {

// The host reads uncached memory a hundred times slower.
std::uint32_t ChooseHostMemory(const VkPhysicalDeviceMemoryProperties& memory,
                               std::uint32_t allowed) {
  constexpr VkFlags kNeeded =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkFlags flags : {kNeeded | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kNeeded}) {
    for (std::uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
      if ((allowed >> i & 1) != 0 && (memory.memoryTypes[i].propertyFlags & flags) == flags)
        return i;
    }
  }
  throw std::runtime_error("the device has no memory that the host can read");
}

}  // namespace

Driver::Driver(const VkuInstanceDispatchTable& instance, VkPhysicalDevice physical, VkDevice handle,
               PFN_vkGetDeviceProcAddr next, bool has_vulkan_1_1)
    : VkuDeviceDispatchTable(), device(handle) {
  vkuInitDeviceDispatchTable(handle, this, next);
  instance.GetPhysicalDeviceMemoryProperties(physical, &memory);
  instance.GetPhysicalDeviceProperties(physical, &properties);
  std::uint32_t count = 0;
  instance.GetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
  families.resize(count);
  instance.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());

  instance.EnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  instance.EnumerateDeviceExtensionProperties(physical, nullptr, &count, extensions.data());
  const auto is_budget = [](const VkExtensionProperties& each) {
    return std::string_view(each.extensionName) == VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;
  };
  if (has_vulkan_1_1 && std::ranges::any_of(extensions, is_budget))
    query_budget = std::bind_front(instance.GetPhysicalDeviceMemoryProperties2, physical);
}

void Driver::Barrier(VkCommandBuffer commands) const {
  const VkMemoryBarrier barrier = {
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                     &barrier, 0, nullptr, 0, nullptr);
}

VkDeviceSize Driver::RoomForCopies(VkDeviceSize held) const {
  const std::uint32_t heap = memory.memoryTypes[ChooseHostMemory(memory, ~0U)].heapIndex;
  if (!query_budget) return memory.memoryHeaps[heap].size / 2;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                           &budget};
  query_budget(&all);
  return (budget.heapBudget[heap] - std::min(budget.heapUsage[heap], budget.heapBudget[heap]) +
          held) /
         2;
}

VkCommandBuffer Driver::Allocate(VkCommandPool pool, VkCommandBufferLevel level) const {
  const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                            pool, level, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  Require(AllocateCommandBuffers(device, &info, &commands), "allocate a command buffer");
  // The loader gives its table only to those that the program allocates.
  *reinterpret_cast<void**>(commands) = *reinterpret_cast<void**>(device);
  return commands;
}

void Require(VkResult result, const char* action) {
  if (result >= VK_SUCCESS) return;
  throw std::runtime_error(std::string("cannot ") + action + ": the driver returned " +
                           string_VkResult(result));
}

HostBuffer::HostBuffer(const Driver& driver, VkDeviceSize size) : driver_(driver) {
  constexpr const char* kAction = "get memory to copy its buffers into";
  try {
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size,
                                     VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer = VK_NULL_HANDLE;
    Require(driver.CreateBuffer(driver.device, &info, nullptr, &buffer), kAction);
    buffer_ = buffer;
    VkMemoryRequirements needs;
    driver.GetBufferMemoryRequirements(driver.device, buffer_, &needs);
    const VkMemoryAllocateInfo wish = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                       ChooseHostMemory(driver.memory, needs.memoryTypeBits)};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    Require(driver.AllocateMemory(driver.device, &wish, nullptr, &memory), kAction);
    memory_ = memory;
    Require(driver.BindBufferMemory(driver.device, buffer_, memory_, 0), kAction);
    void* mapped = nullptr;
    Require(driver.MapMemory(driver.device, memory_, 0, VK_WHOLE_SIZE, 0, &mapped), kAction);
    bytes_ = {static_cast<char*>(mapped), static_cast<std::size_t>(size)};
  } catch (...) {
    Destroy();
    throw;
  }
}

void HostBuffer::Destroy() {
  driver_.DestroyBuffer(driver_.device, buffer_, nullptr);
  driver_.FreeMemory(driver_.device, memory_, nullptr);
}

}  // namespace coopt::layer
