// Stands in front of the Vulkan loader, and makes a device fail on cue.
//   FAULT_LOADER    the real loader
//   FAULT_COUNTER   a file, whose size counts the processes that have started Vulkan
//   FAULT_PROCESS   which of them fails, from 1
//   FAULT_PIPELINE  after how many pipelines it does
//   FAULT           lose, crash, kill (its parent too), vanish (for good), or nvidia (a disguise)
#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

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
  return create_pipelines(device, cache, count, infos, allocator, handles);
}

VkResult Submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  if (process != std::stoul(Setting("FAULT_PROCESS")) ||
      pipelines != std::stoi(Setting("FAULT_PIPELINE"))) {
    return submit(queue, count, infos, fence);
  }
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
  return real;
}
