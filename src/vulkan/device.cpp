#include "src/vulkan/device.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <ranges>
#include <sstream>

#include "src/vulkan/error.hpp"

namespace coopt::vulkan {

Device::Objects::~Objects() {
  // Destroying what a runaway kernel still uses would hang or crash.
  if (device_.failed_) return;
  for (const auto& destroy : std::views::reverse(destroyers_)) destroy(device_.handle());
}

VkDeviceMemory Device::Objects::Allocate(const VkMemoryRequirements& needs,
                                         VkMemoryPropertyFlags required,
                                         VkMemoryPropertyFlags preferred) {
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  const bool has_budget = device_.info().features->Has(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  VkPhysicalDeviceMemoryProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                           has_budget ? &budget : nullptr};
  vkGetPhysicalDeviceMemoryProperties2(device_.info().handle, &all);
  const VkPhysicalDeviceMemoryProperties& memory = all.memoryProperties;
  const auto has_room = [&](std::uint32_t heap) {
    return has_budget ? budget.heapUsage[heap] + needs.size <= budget.heapBudget[heap]
                      : needs.size <= memory.memoryHeaps[heap].size;
  };
  for (const VkMemoryPropertyFlags flags : {required | preferred, required}) {
    for (std::uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
      const VkMemoryType& type = memory.memoryTypes[i];
      if ((needs.memoryTypeBits >> i & 1) == 0 || (type.propertyFlags & flags) != flags ||
          !has_room(type.heapIndex))
        continue;
      const VkMemoryAllocateFlagsInfo addressable = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                     nullptr,
                                                     VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
      const VkMemoryAllocateInfo wish = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressable,
                                         needs.size, i};
      VkDeviceMemory handle = VK_NULL_HANDLE;
      const VkResult result = vkAllocateMemory(device_.handle(), &wish, nullptr, &handle);
      if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
        continue;
      Check(result, "allocate memory");
      return Adopt(handle, vkFreeMemory);
    }
  }
  throw OutOfMemory(device_.info().name + " has no memory free for " + std::to_string(needs.size) +
                    " more bytes");
}

Device::Device(Instance& instance, const DeviceInfo& info, double timeout_seconds,
               const std::set<std::string>& robustness)
    : instance_(instance), info_(info), timeout_seconds_(timeout_seconds) {
  if (!info.features) throw Unsupported(info.name + " lacks Vulkan 1.3");
  const Features features(info.handle, info.features->validated(), robustness);
  const std::uint32_t family = ChooseQueueFamily();
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
  const VkDeviceCreateInfo create = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = features.chain(),
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<std::uint32_t>(features.extensions().size()),
      .ppEnabledExtensionNames = features.extensions().data()};
  Check(vkCreateDevice(info.handle, &create, nullptr, &device_), "open " + info.name);
  objects_.Adopt<VkDevice>(device_,
                           [](VkDevice, VkDevice device, const VkAllocationCallbacks* allocator) {
                             vkDestroyDevice(device, allocator);
                           });
  vkGetDeviceQueue(device_, family, 0, &queue_);

  VkCommandPool pool = objects_.Create(vkCreateCommandPool, vkDestroyCommandPool,
                                       {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                        VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family},
                                       "create a command pool");
  const VkCommandBufferAllocateInfo allocate = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  Check(vkAllocateCommandBuffers(device_, &allocate, &commands_), "allocate a command buffer");
  fence_ = objects_.Create(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
                           "create a fence");
  timestamps_ = objects_.Create(vkCreateQueryPool, vkDestroyQueryPool,
                                {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                 VK_QUERY_TYPE_TIMESTAMP, 2 * kMostTimedParts},
                                "create a query pool");
}

std::uint32_t Device::ChooseQueueFamily() {
  const auto families = Enumerate<VkQueueFamilyProperties>(
      [&](auto... out) { vkGetPhysicalDeviceQueueFamilyProperties(info_.handle, out...); });
  std::optional<std::uint32_t> chosen;
  for (std::uint32_t i = 0; i < families.size(); ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
    if (chosen && (has_timestamps() || families[i].timestampValidBits == 0)) continue;
    chosen = i;
    timestamp_bits_ = families[i].timestampValidBits;
  }
  if (!chosen) throw Unsupported(info_.name + " has no compute queue");
  return *chosen;
}

double Device::Submit(const std::function<void(VkCommandBuffer)>& record) {
  return SubmitApart(1, nullptr, record);
}

double Device::SubmitApart(std::uint32_t count, const std::function<void(VkCommandBuffer)>& prepare,
                           const std::function<void(VkCommandBuffer)>& record) {
  if (failed_) throw DeviceFailure(info_.name + " failed earlier");
  if (prepare && !has_timestamps()) {
    double seconds = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      Submit(prepare);
      seconds += Submit(record);
    }
    return seconds;
  }
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  Check(vkBeginCommandBuffer(commands_, &begin), "record commands");
  const auto stamp = [&](std::uint32_t query) {
    if (!has_timestamps()) return;
    vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, query);
  };
  vkCmdResetQueryPool(commands_, timestamps_, 0, 2 * count);
  for (std::uint32_t i = 0; i < count; ++i) {
    Barrier(commands_);
    if (prepare) {
      prepare(commands_);
      Barrier(commands_);
    }
    stamp(2 * i);
    record(commands_);
    stamp(2 * i + 1);
  }
  Barrier(commands_);
  Check(vkEndCommandBuffer(commands_), "record commands");

  const auto start = std::chrono::steady_clock::now();
  SubmitAndWait();
  if (!has_timestamps())
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  std::uint64_t ticks[2 * kMostTimedParts] = {};
  Check(vkGetQueryPoolResults(device_, timestamps_, 0, 2 * count, sizeof ticks, ticks,
                              sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read timestamps");
  std::uint64_t elapsed = 0;
  for (std::uint32_t i = 0; i < count; ++i)
    elapsed += (ticks[2 * i + 1] - ticks[2 * i]) & ~std::uint64_t{0} >> (64 - timestamp_bits_);
  return static_cast<double>(elapsed) * info_.properties.limits.timestampPeriod * 1e-9;
}

void Device::SubmitAndWait() {
  try {
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &commands_};
    Check(vkQueueSubmit(queue_, 1, &submit, fence_), "run the kernel");
    const auto nanoseconds = static_cast<std::uint64_t>(std::min(timeout_seconds_, 1e9) * 1e9);
    const VkResult waited = vkWaitForFences(device_, 1, &fence_, VK_TRUE, nanoseconds);
    if (waited == VK_TIMEOUT) {
      std::ostringstream message;
      message << "time-out: the kernel was still running after " << timeout_seconds_ << " s";
      throw DeviceFailure(message.str());
    }
    Check(waited, "run the kernel");
    Check(vkResetFences(device_, 1, &fence_), "reset a fence");
  } catch (const DeviceFailure&) {
    failed_ = true;
    instance_.Abandon();
    throw;
  }
}

void Device::Barrier(VkCommandBuffer commands) {
  constexpr VkPipelineStageFlags kStages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                   VK_ACCESS_MEMORY_WRITE_BIT,
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, kStages, kStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                       nullptr, 0, nullptr);
}

}  // namespace coopt::vulkan
