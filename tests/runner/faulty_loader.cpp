// Stands in front of the Vulkan loader, and makes a device fail on cue.
//   FAULT_LOADER    the real loader
//   FAULT_COUNTER   a file, whose size counts the processes that have started Vulkan
//   FAULT_PROCESS   which of them fails, from 1
//   FAULT_PIPELINE  after how many pipelines it does
//   FAULT           lose, crash, kill (its parent too), vanish (for good), hang, stall (in the
//                   compiler), nvidia (a disguise), or clock (a dispatch takes the time that
//                   Dispatch() below says)
// With a clock:
//   FAULT_NOISE     up to which process it is noisy
//   FAULT_CACHES    if 1, loads cost time only just after other memory was read
//   FAULT_WATCHDOG  the ticks of one submission that lose the device
// And with any:
//   FAULT_BUDGET    the bytes of memory that the device offers

#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <utility>

#include "src/ir/words.hpp"

namespace {

std::string Setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "0";
}

PFN_vkCreateInstance create_instance;
PFN_vkGetPhysicalDeviceProperties get_properties;
PFN_vkCreateComputePipelines create_pipelines;
PFN_vkQueueSubmit submit;
std::uintmax_t process = 0;
int pipelines = 0;

PFN_vkCreateShaderModule create_module;
PFN_vkCmdBindPipeline bind_pipeline;
PFN_vkCmdDispatch dispatch;
PFN_vkGetQueryPoolResults get_timestamps;
std::uint64_t latest_loads = 0, bound_loads = 0, ticks = 0;
std::map<VkPipeline, std::uint64_t> loads_of;
PFN_vkCmdWriteTimestamp write_timestamp;
std::array<std::uint64_t, 16> stamps;
std::uint64_t submitted_ticks = 0;
// The runner's own kernel, which compares memory and empties the caches, does not count.
VkPipeline scanner;
bool is_scanning = false, is_cold = false;

PFN_vkAllocateMemory allocate_memory;
PFN_vkFreeMemory free_memory;
PFN_vkGetPhysicalDeviceMemoryProperties2 get_memory;
std::map<VkDeviceMemory, VkDeviceSize> sizes;

bool IsDue() {
  return process == std::stoul(Setting("FAULT_PROCESS")) &&
         pipelines == std::stoi(Setting("FAULT_PIPELINE"));
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                        VkInstance* instance) {
  std::ofstream(Setting("FAULT_COUNTER"), std::ios::app) << '.';
  process = std::filesystem::file_size(Setting("FAULT_COUNTER"));
  if (Setting("FAULT") == "vanish" && process >= std::stoul(Setting("FAULT_PROCESS"))) {
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  return create_instance(info, allocator, instance);
}

void GetProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  get_properties(device, properties);
  if (Setting("FAULT") == "nvidia") properties->vendorID = 0x10DE;
}

VkResult CreatePipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                         const VkComputePipelineCreateInfo* infos,
                         const VkAllocationCallbacks* allocator, VkPipeline* handles) {
  const VkResult result = create_pipelines(device, cache, count, infos, allocator, handles);
  if (std::string_view(infos->stage.pName) == "coopt_scan") {
    scanner = *handles;
    return result;
  }
  ++pipelines;
  if (Setting("FAULT") == "stall" && IsDue()) pause();
  loads_of[*handles] = latest_loads;
  return result;
}

VkResult CreateModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  latest_loads = 0;
  for (coopt::ir::WordWalker at({info->pCode, info->codeSize / 4}); at.Next();) {
    if (at.opcode() == spv::Op::OpCooperativeMatrixLoadKHR) ++latest_loads;
  }
  return create_module(device, info, allocator, module);
}

void BindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  bound_loads = loads_of[pipeline];
  is_scanning = pipeline == scanner;
  bind_pipeline(commands, point, pipeline);
}

// Fewer matrix loads make a launch quicker along x, and slower along y.
void Dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  static std::mt19937 noise(process);
  const std::uint64_t loads = is_cold || Setting("FAULT_CACHES") == "0" ? bound_loads : 0;
  const std::uint64_t factor =
      process <= std::stoul(Setting("FAULT_NOISE")) ? 1 + noise() % 1'000'000 : 100'000;
  if (!is_scanning) ticks += factor * (x * loads + y * (12 - loads));
  is_cold = is_scanning;
  dispatch(commands, x, y, z);
}

void WriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                    std::uint32_t query) {
  stamps.at(query) = ticks;
  write_timestamp(commands, stage, pool, query);
}

VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                        const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  const VkResult result = allocate_memory(device, info, allocator, memory);
  sizes[*memory] = info->allocationSize;
  return result;
}

void FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  sizes.erase(memory);
  free_memory(device, memory, allocator);
}

void GetMemory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* all) {
  get_memory(device, all);
  auto* budget = static_cast<VkPhysicalDeviceMemoryBudgetPropertiesEXT*>(all->pNext);
  if (budget == nullptr || Setting("FAULT_BUDGET") == "0") return;
  budget->heapBudget[0] = std::stoull(Setting("FAULT_BUDGET"));
  budget->heapUsage[0] = 0;
  for (const auto& [memory, size] : sizes) budget->heapUsage[0] += size;
}

VkResult GetTimestamps(VkDevice device, VkQueryPool pool, std::uint32_t first, std::uint32_t count,
                       std::size_t bytes, void* data, VkDeviceSize stride,
                       VkQueryResultFlags flags) {
  const VkResult result = get_timestamps(device, pool, first, count, bytes, data, stride, flags);
  if (Setting("FAULT") == "clock")
    std::copy_n(stamps.begin(), count, static_cast<std::uint64_t*>(data));
  return result;
}

VkResult Submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  const std::uint64_t watchdog = std::stoull(Setting("FAULT_WATCHDOG"));
  if (ticks - std::exchange(submitted_ticks, ticks) > watchdog && watchdog != 0)
    return VK_ERROR_DEVICE_LOST;
  if (!IsDue()) return submit(queue, count, infos, fence);
  if (Setting("FAULT") == "hang") return VK_SUCCESS;
  if (Setting("FAULT") == "crash") std::raise(SIGSEGV);
  if (Setting("FAULT") == "kill") {
    kill(getppid(), SIGKILL);
    std::raise(SIGKILL);
  }
  return VK_ERROR_DEVICE_LOST;
}

template <typename Function>
PFN_vkVoidFunction Wrap(PFN_vkVoidFunction real, Function& kept, Function wrapper) {
  kept = reinterpret_cast<Function>(real);
  return reinterpret_cast<PFN_vkVoidFunction>(wrapper);
}

}  // namespace

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* pName) {
  static const auto loader = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen(Setting("FAULT_LOADER").c_str(), RTLD_NOW), "vkGetInstanceProcAddr"));
  const PFN_vkVoidFunction real = loader(instance, pName);
  const std::string_view name = pName;
  if (name == "vkCreateInstance") return Wrap(real, create_instance, CreateInstance);
  if (name == "vkGetPhysicalDeviceProperties") return Wrap(real, get_properties, GetProperties);
  if (name == "vkCreateComputePipelines") return Wrap(real, create_pipelines, CreatePipelines);
  if (name == "vkQueueSubmit") return Wrap(real, submit, Submit);
  if (name == "vkCreateShaderModule") return Wrap(real, create_module, CreateModule);
  if (name == "vkCmdBindPipeline") return Wrap(real, bind_pipeline, BindPipeline);
  if (name == "vkCmdDispatch") return Wrap(real, dispatch, Dispatch);
  if (name == "vkGetQueryPoolResults") return Wrap(real, get_timestamps, GetTimestamps);
  if (name == "vkCmdWriteTimestamp") return Wrap(real, write_timestamp, WriteTimestamp);
  if (name == "vkAllocateMemory") return Wrap(real, allocate_memory, AllocateMemory);
  if (name == "vkFreeMemory") return Wrap(real, free_memory, FreeMemory);
  if (name == "vkGetPhysicalDeviceMemoryProperties2") return Wrap(real, get_memory, GetMemory);
  return real;
}
