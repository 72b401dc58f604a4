// Stands in front of the Vulkan loader, and makes a device fail on cue.
//   FAULT_LOADER    the real loader
//   FAULT_COUNTER   a file, whose size counts the processes that have started Vulkan
//   FAULT_PROCESS   which of them fails, from 1
//   FAULT_PIPELINE  after how many pipelines it does
//   FAULT           lose, crash, kill (its parent too), vanish (for good), hang, nvidia (a
//                   disguise), or clock (a dispatch takes the time that Dispatch() below says)
#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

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
  ++pipelines;
  const VkResult result = create_pipelines(device, cache, count, infos, allocator, handles);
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
  ticks = 0;
  bind_pipeline(commands, point, pipeline);
}

// Fewer matrix loads make a launch quicker along x, and slower along y.
void Dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  ticks += 100'000 * (x * bound_loads + y * (12 - bound_loads));
  dispatch(commands, x, y, z);
}

VkResult GetTimestamps(VkDevice device, VkQueryPool pool, std::uint32_t first, std::uint32_t count,
                       std::size_t bytes, void* data, VkDeviceSize stride,
                       VkQueryResultFlags flags) {
  const VkResult result = get_timestamps(device, pool, first, count, bytes, data, stride, flags);
  auto* stamps = static_cast<std::uint64_t*>(data);
  if (Setting("FAULT") == "clock") stamps[1] = stamps[0] + ticks;
  return result;
}

VkResult Submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  if (process != std::stoul(Setting("FAULT_PROCESS")) ||
      pipelines != std::stoi(Setting("FAULT_PIPELINE"))) {
    return submit(queue, count, infos, fence);
  }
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
  return real;
}
