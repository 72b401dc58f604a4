// A layer to go between ours and one of Mesa's shims, which run nothing. It has one instance and
// one device. It makes a program of real size look as if it ran:
//   - events are set, and memory is plentiful and costs nothing until it is touched;
//   - each page that our layer copies into holds something of its own, so that no contents are
//     equal and every page seems changed; or with SHIM_SMALL_FLOATS set, all hold such numbers;
//   - no shader is compiled;
//   - with SHIM_COOPMAT2 set, the device claims VK_NV_cooperative_matrix2 as NVIDIA's driver has
//   it.

#include <sys/mman.h>
#include <vulkan/utility/vk_dispatch_table.h>
#include <vulkan/vk_layer.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>
#include <vulkan/utility/vk_struct_helper.hpp>

namespace {

constexpr VkDeviceSize kHeapBytes = VkDeviceSize{16} << 30;
constexpr std::size_t kPageBytes = 4096;
constexpr std::string_view kCoopmat2 = VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME;

VkuInstanceDispatchTable instance_below;
VkuDeviceDispatchTable below;
PFN_vkGetDeviceProcAddr next_device_function;

struct Allocation {
  VkDeviceSize size = 0;
  std::uint64_t* pages = nullptr;
  bool is_for_copies = false;
};

std::mutex mutex;
std::map<VkDeviceMemory, Allocation> allocations;
std::map<VkBuffer, VkBufferCreateInfo> buffers;

bool ClaimsCoopmat2() { return std::getenv("SHIM_COOPMAT2") != nullptr; }

template <typename Item>
VkResult Enumerate(const std::vector<Item>& items, std::uint32_t* count, Item* out) {
  *count = out != nullptr ? std::min<std::size_t>(*count, items.size()) : items.size();
  if (out != nullptr) std::copy_n(items.begin(), *count, out);
  return VK_SUCCESS;
}

template <typename Info>
auto* TakeLink(const void* chain, VkStructureType type) {
  const auto* info = static_cast<const Info*>(chain);
  while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
    info = static_cast<const Info*>(info->pNext);
  auto* link = info->u.pLayerInfo;
  const_cast<Info*>(info)->u.pLayerInfo = link->pNext;
  return link;
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                        VkInstance* instance) {
  const auto next = TakeLink<VkLayerInstanceCreateInfo>(
                        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                        ->pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(next(nullptr, "vkCreateInstance"))(
      info, allocator, instance);
  if (result == VK_SUCCESS) vkuInitInstanceDispatchTable(*instance, &instance_below, next);
  return result;
}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* given,
                      const VkAllocationCallbacks* allocator, VkDevice* device) {
  const auto* link =
      TakeLink<VkLayerDeviceCreateInfo>(given->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  std::vector<const char*> names(given->ppEnabledExtensionNames,
                                 given->ppEnabledExtensionNames + given->enabledExtensionCount);
  std::erase(names, kCoopmat2);
  VkDeviceCreateInfo info = *given;
  info.ppEnabledExtensionNames = names.data();
  info.enabledExtensionCount = names.size();
  if (auto* claimed = vku::FindStructInPNextChain<VkPhysicalDeviceCooperativeMatrix2FeaturesNV>(
          const_cast<void*>(info.pNext)))
    *claimed = {claimed->sType, claimed->pNext};
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link->pfnNextGetInstanceProcAddr(nullptr, "vkCreateDevice"));
  next_device_function = link->pfnNextGetDeviceProcAddr;
  const VkResult result = create(physical, &info, allocator, device);
  if (result == VK_SUCCESS) vkuInitDeviceDispatchTable(*device, &below, next_device_function);
  return result;
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char* layer,
                                            std::uint32_t* count, VkExtensionProperties* out) {
  std::uint32_t real = 0;
  instance_below.EnumerateDeviceExtensionProperties(physical, layer, &real, nullptr);
  std::vector<VkExtensionProperties> all(real);
  instance_below.EnumerateDeviceExtensionProperties(physical, layer, &real, all.data());
  if (ClaimsCoopmat2() && layer == nullptr)
    all.push_back({VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME, 1});
  return Enumerate(all, count, out);
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* all) {
  instance_below.GetPhysicalDeviceFeatures2(physical, all);
  auto* features =
      vku::FindStructInPNextChain<VkPhysicalDeviceCooperativeMatrix2FeaturesNV>(all->pNext);
  if (features != nullptr && ClaimsCoopmat2())
    *features = {features->sType, features->pNext, VK_TRUE, VK_TRUE, VK_TRUE,
                 VK_TRUE,         VK_TRUE,         VK_TRUE, VK_TRUE};
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* all) {
  instance_below.GetPhysicalDeviceProperties2(physical, all);
  auto* limits =
      vku::FindStructInPNextChain<VkPhysicalDeviceCooperativeMatrix2PropertiesNV>(all->pNext);
  if (limits != nullptr && ClaimsCoopmat2())
    *limits = {limits->sType, limits->pNext, 256, 1024, 8192};
}

VkResult GetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV(
    VkPhysicalDevice, std::uint32_t* count,
    VkCooperativeMatrixFlexibleDimensionsPropertiesNV* out) {
  constexpr VkComponentTypeKHR kHalf = VK_COMPONENT_TYPE_FLOAT16_KHR;
  std::vector<VkCooperativeMatrixFlexibleDimensionsPropertiesNV> all;
  for (const std::uint32_t invocations : {128, 256}) {
    for (const VkComponentTypeKHR sum : {kHalf, VK_COMPONENT_TYPE_FLOAT32_KHR}) {
      all.push_back({VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_FLEXIBLE_DIMENSIONS_PROPERTIES_NV,
                     nullptr, 32, invocations / 8, 16, kHalf, kHalf, sum, sum, VK_FALSE,
                     VK_SCOPE_WORKGROUP_KHR, invocations});
    }
  }
  return Enumerate(all, count, out);
}

void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                       VkPhysicalDeviceMemoryProperties* memory) {
  instance_below.GetPhysicalDeviceMemoryProperties(physical, memory);
  for (VkMemoryHeap& heap : memory->memoryHeaps) heap.size = kHeapBytes;
}

void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical,
                                        VkPhysicalDeviceMemoryProperties2* all) {
  GetPhysicalDeviceMemoryProperties(physical, &all->memoryProperties);
  auto* budget = vku::FindStructInPNextChain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(all->pNext);
  if (budget == nullptr) return;
  const std::scoped_lock lock(mutex);
  VkDeviceSize copies = 0;
  for (const auto& [handle, allocation] : allocations)
    copies += allocation.is_for_copies ? allocation.size : 0;
  std::ranges::fill(budget->heapBudget, kHeapBytes);
  std::ranges::fill(budget->heapUsage, copies);
}

// The driver gets a page, whatever was asked for.
VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* given,
                        const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  const VkMemoryAllocateInfo info = {given->sType, nullptr, kPageBytes, given->memoryTypeIndex};
  const VkResult result = below.AllocateMemory(device, &info, allocator, memory);
  const std::scoped_lock lock(mutex);
  if (result == VK_SUCCESS) allocations[*memory] = {given->allocationSize};
  return result;
}

void FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  const std::scoped_lock lock(mutex);
  if (const auto entry = allocations.extract(memory); entry && entry.mapped().pages != nullptr)
    munmap(entry.mapped().pages, entry.mapped().size);
  below.FreeMemory(device, memory, allocator);
}

VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo* given,
                      const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  VkBufferCreateInfo info = *given;
  info.size = kPageBytes;
  const VkResult result = below.CreateBuffer(device, &info, allocator, buffer);
  const std::scoped_lock lock(mutex);
  buffers[*buffer] = *given;
  return result;
}

void GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements* needs) {
  below.GetBufferMemoryRequirements(device, buffer, needs);
  const std::scoped_lock lock(mutex);
  needs->size = buffers.at(buffer).size;
}

VkDeviceAddress GetBufferDeviceAddress(VkDevice, const VkBufferDeviceAddressInfo*) {
  static std::atomic<VkDeviceAddress> last = 0;
  return last += kHeapBytes;
}

VkResult BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize) {
  const std::scoped_lock lock(mutex);
  allocations.at(memory).is_for_copies =
      buffers.at(buffer).usage == VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  return below.BindBufferMemory(device, buffer, memory, 0);
}

VkResult MapMemory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize,
                   VkMemoryMapFlags, void** data) {
  static std::uint64_t serial = 0;
  const std::scoped_lock lock(mutex);
  Allocation& allocation = allocations.at(memory);
  if (allocation.pages == nullptr) {
    void* pages = mmap(nullptr, allocation.size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return VK_ERROR_MEMORY_MAP_FAILED;
    allocation.pages = static_cast<std::uint64_t*>(pages);
    // The word after is 0, so that as a pair of timestamps this is out of order, and no time.
    for (VkDeviceSize at = 0; allocation.is_for_copies && at < allocation.size; at += kPageBytes)
      allocation.pages[at / sizeof serial] = ++serial;
    constexpr std::uint64_t kSmallFloats = 0x3400340034003400;  // Of 16 bits, and of 32.
    if (allocation.is_for_copies && std::getenv("SHIM_SMALL_FLOATS") != nullptr)
      std::fill_n(allocation.pages, allocation.size / sizeof serial, kSmallFloats);
  }
  *data = reinterpret_cast<char*>(allocation.pages) + offset;
  return VK_SUCCESS;
}

void UnmapMemory(VkDevice, VkDeviceMemory) {}

VkResult GetEventStatus(VkDevice, VkEvent) { return VK_EVENT_SET; }

VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* given,
                            const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  // clang-format off
  static constexpr std::uint32_t kEmptyKernel[] = {
      0x07230203, 0x10000, 0, 5, 0,
      0x20011, 1,                    // OpCapability Shader
      0x3000E, 0, 1,                 // OpMemoryModel Logical GLSL450
      0x5000F, 5, 1, 0x6E69616D, 0,  // OpEntryPoint GLCompute %1 "main"
      0x60010, 1, 17, 64, 1, 1,      // OpExecutionMode %1 LocalSize 64 1 1
      0x20013, 2,                    // %2 = OpTypeVoid
      0x30021, 3, 2,                 // %3 = OpTypeFunction %2
      0x50036, 2, 1, 0, 3,           // %1 = OpFunction %2 None %3
      0x200F8, 4, 0x100FD, 0x10038};
  // clang-format on
  const VkShaderModuleCreateInfo info = {given->sType, nullptr, 0, sizeof kEmptyKernel,
                                         kEmptyKernel};
  return below.CreateShaderModule(device, &info, allocator, module);
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name);
PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name);

PFN_vkVoidFunction Find(std::string_view name, bool is_for_device) {
#define OURS(function)                                                               \
  {                                                                                  \
    "vk" #function, reinterpret_cast<PFN_vkVoidFunction>(PFN_vk##function{function}) \
  }
  using Table = std::map<std::string_view, PFN_vkVoidFunction>;
  static const Table of_device = {
      OURS(GetDeviceProcAddr),      OURS(AllocateMemory),    OURS(FreeMemory),
      OURS(CreateBuffer),           OURS(BindBufferMemory),  OURS(GetBufferMemoryRequirements),
      OURS(GetBufferDeviceAddress), OURS(MapMemory),         OURS(UnmapMemory),
      OURS(GetEventStatus),         OURS(CreateShaderModule)};
  static const Table of_instance = {
      OURS(GetInstanceProcAddr),
      OURS(CreateInstance),
      OURS(CreateDevice),
      OURS(EnumerateDeviceExtensionProperties),
      OURS(GetPhysicalDeviceFeatures2),
      OURS(GetPhysicalDeviceProperties2),
      OURS(GetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV),
      OURS(GetPhysicalDeviceMemoryProperties),
      OURS(GetPhysicalDeviceMemoryProperties2)};
  if (of_device.contains(name)) return of_device.at(name);
  return !is_for_device && of_instance.contains(name) ? of_instance.at(name) : nullptr;
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
  const PFN_vkVoidFunction ours = Find(name, true);
  return ours != nullptr ? ours : next_device_function(device, name);
}

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction ours = Find(name, false);
  return ours != nullptr || instance == nullptr
             ? ours
             : instance_below.GetInstanceProcAddr(instance, name);
}

}  // namespace

extern "C" VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* pVersionStruct) {
  *pVersionStruct = {pVersionStruct->sType, nullptr, 2, GetInstanceProcAddr, GetDeviceProcAddr};
  return VK_SUCCESS;
}
