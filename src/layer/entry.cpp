// The layer's side of the loader's interface: it joins the call chains of instances and devices.

#include <vulkan/vk_layer.h>

#include "src/driver/hash.hpp"
#include "src/layer/device.hpp"
#include "src/layer/recording/recorder.hpp"
#include "src/layer/switching/hooks.hpp"
#include "src/layer/timing/totals.hpp"
#include "src/layer/tracking/hooks.hpp"
#include "src/platform/libraries.hpp"

namespace coopt::layer {
namespace {

struct Instance {
  VkInstance handle = VK_NULL_HANDLE;
  VkuInstanceDispatchTable below = {};
  bool has_vulkan_1_1 = false;
  std::shared_ptr<Optimizer> optimizer;
};

template <typename Function, typename Lookup, typename Handle>
Function Load(Lookup lookup, Handle handle, const char* name) {
  return reinterpret_cast<Function>(lookup(handle, name));
}

// Takes this layer's link from the list that the loader passes down, as every layer must.
template <typename LoaderInfo>
auto* TakeLink(const void* chain, VkStructureType type) {
  const auto* info = static_cast<const LoaderInfo*>(chain);
  while (info && (info->sType != type || info->function != VK_LAYER_LINK_INFO))
    info = static_cast<const LoaderInfo*>(info->pNext);
  auto* link = info ? info->u.pLayerInfo : nullptr;
  if (link) const_cast<LoaderInfo*>(info)->u.pLayerInfo = link->pNext;
  return link;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkInstance* handle) {
  const auto* link = TakeLink<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetInstanceProcAddr next = link->pfnNextGetInstanceProcAddr;
  const VkResult result =
      Load<PFN_vkCreateInstance>(next, VkInstance{}, "vkCreateInstance")(info, allocator, handle);
  if (result != VK_SUCCESS) return result;

  Instance instance = {*handle};
  vkuInitInstanceDispatchTable(*handle, &instance.below, next);
  instance.has_vulkan_1_1 =
      info->pApplicationInfo && info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1;
  try {
    instance.optimizer = std::make_shared<Optimizer>(ReadSettings(*info));
    All<Instance>().Add(KeyOf(*handle), std::make_shared<Instance>(instance));
  } catch (const std::exception&) {
    instance.below.DestroyInstance(*handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL DestroyInstance(VkInstance handle,
                                           const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  const PFN_vkDestroyInstance destroy = All<Instance>().Find(KeyOf(handle))->below.DestroyInstance;
  All<Instance>().Remove(KeyOf(handle));
  destroy(handle, allocator);
}

bool ControlsSubgroupSize(const VkDeviceCreateInfo& info) {
  const auto* core = vku::FindStructInPNextChain<VkPhysicalDeviceVulkan13Features>(info.pNext);
  const auto* own =
      vku::FindStructInPNextChain<VkPhysicalDeviceSubgroupSizeControlFeatures>(info.pNext);
  return (core && core->subgroupSizeControl) || (own && own->subgroupSizeControl);
}

DeviceFacts Inspect(const Instance& instance, VkPhysicalDevice physical,
                    const VkDeviceCreateInfo& info) {
  VkPhysicalDeviceProperties properties = {};
  instance.below.GetPhysicalDeviceProperties(physical, &properties);
  DeviceFacts facts = {.gpu = {properties.deviceName, properties.vendorID, properties.deviceID,
                               properties.driverVersion}};
  if (instance.has_vulkan_1_1 && properties.apiVersion >= VK_API_VERSION_1_1) {
    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceDriverProperties driver = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
        properties.apiVersion >= VK_API_VERSION_1_3 ? &sizes : nullptr};
    VkPhysicalDeviceSubgroupProperties subgroups = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
        properties.apiVersion >= VK_API_VERSION_1_2 ? &driver : nullptr};
    VkPhysicalDeviceIDProperties ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES,
                                        &subgroups};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    instance.below.GetPhysicalDeviceProperties2(physical, &all);
    const std::uint32_t usual = subgroups.subgroupSize;
    facts.traits = {.driver_id = static_cast<std::uint32_t>(driver.driverID),
                    .subgroup_size = usual,
                    .min_subgroup_size = sizes.minSubgroupSize != 0 ? sizes.minSubgroupSize : usual,
                    .max_subgroup_size = std::max(sizes.maxSubgroupSize, usual),
                    .uuid = FormatHash(Hash(ids.deviceUUID))};
    facts.traits.can_require_subgroup_size =
        ControlsSubgroupSize(info) &&
        (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  }
  facts.target = instance.optimizer->settings().target.value_or(TargetForDevice(
      properties.vendorID, properties.deviceID, properties.deviceName, facts.traits.driver_id));
  instance.optimizer->log().Write(LogLevel::kInfo, properties.deviceName,
                                  ": the target is " + facts.target.name);
  return facts;
}

// Null unless the settings ask for timings, or for a recording that can be written.
std::shared_ptr<Tracker> StartTracking(const Instance& instance, VkPhysicalDevice physical,
                                       VkDevice handle, PFN_vkGetDeviceProcAddr next) {
  const Settings& settings = instance.optimizer->settings();
  const bool records = !settings.record_folder.empty();
  if (!records && !settings.times_dispatches) return nullptr;
  try {
    const auto tracker = std::make_shared<Tracker>(
        Driver(instance.below, physical, handle, next, instance.has_vulkan_1_1), settings);
    if (records) {
      tracker->Tell(std::make_unique<Recorder>(tracker->driver, tracker->buffers, settings));
    } else {
      tracker->Tell(std::make_unique<Totals>(tracker->driver, settings));
    }
    Trackers().Add(KeyOf(handle), tracker);
    return tracker;
  } catch (const std::runtime_error& error) {
    instance.optimizer->log().Write(LogLevel::kWarnings, "not recording: ", error.what());
    return nullptr;
  }
}

// The tracker stands below the switcher, and so times what really runs.
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL BelowSwitching(VkDevice handle, const char* name) {
  const std::shared_ptr<Device> device = All<Device>().Find(KeyOf(handle));
  const PFN_vkVoidFunction next = device->Next(name);
  const PFN_vkVoidFunction hook =
      next && device->tracker() ? TrackingHook(name, *device->tracker()) : nullptr;
  return hook ? hook : next;
}

void ForgetDevice(VkDevice handle) {
  RemoveSwitcher(KeyOf(handle));
  All<Device>().Remove(KeyOf(handle));
  Trackers().Remove(KeyOf(handle));
}

VKAPI_ATTR VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical,
                                            const VkDeviceCreateInfo* info,
                                            const VkAllocationCallbacks* allocator,
                                            VkDevice* handle) {
  const auto* link =
      TakeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const std::shared_ptr<Instance> instance = All<Instance>().Find(KeyOf(physical));
  if (link == nullptr || !instance) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetDeviceProcAddr next = link->pfnNextGetDeviceProcAddr;
  const auto create = Load<PFN_vkCreateDevice>(link->pfnNextGetInstanceProcAddr, instance->handle,
                                               "vkCreateDevice");
  const VkResult result = create(physical, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  try {
    const auto device = std::make_shared<Device>(
        *handle, next, *info, Inspect(*instance, physical, *info), instance->optimizer,
        StartTracking(*instance, physical, *handle, next));
    All<Device>().Add(KeyOf(*handle), device);
    if (const ProfileUse* profile = instance->optimizer->profile();
        profile && profile->has_launches()) {
      const auto switcher = std::make_shared<Switcher>(*handle, BelowSwitching);
      AddSwitcher(KeyOf(*handle), switcher);
      device->Tell(switcher);
    }
  } catch (const std::exception&) {
    ForgetDevice(*handle);
    Load<PFN_vkDestroyDevice>(next, *handle, "vkDestroyDevice")(*handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL DestroyDevice(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  const auto destroy = reinterpret_cast<PFN_vkDestroyDevice>(
      All<Device>().Find(KeyOf(handle))->Next("vkDestroyDevice"));
  ForgetDevice(handle);
  destroy(handle, allocator);
}

// A member of Device as a Vulkan function.
template <auto kMember>
struct Forward;

template <typename Return, typename... Arguments, Return (Device::*kMember)(Arguments...)>
struct Forward<kMember> {
  static VKAPI_ATTR Return VKAPI_CALL Call(VkDevice handle, Arguments... arguments) {
    return (*All<Device>().Find(KeyOf(handle)).*kMember)(arguments...);
  }
};

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetDeviceProcAddr(VkDevice handle, const char* name);

template <typename Function>
PFN_vkVoidFunction Erase(Function function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

// The loader looks this one up by the instance, whose devices may not all be recorded.
VKAPI_ATTR VkResult VKAPI_CALL SetObjectName(VkDevice handle,
                                             const VkDebugUtilsObjectNameInfoEXT* info) {
  constexpr const char* kName = "vkSetDebugUtilsObjectNameEXT";
  const PFN_vkVoidFunction function = GetDeviceProcAddr(handle, kName);
  return function ? reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(function)(handle, info)
                  : VK_SUCCESS;
}

// Ours in place of the next one's, unless that has none: an extension that is off must stay off.
PFN_vkVoidFunction Intercept(std::string_view name, PFN_vkVoidFunction next) {
  if (next == nullptr) return nullptr;
  if (name == "vkGetDeviceProcAddr") return Erase(GetDeviceProcAddr);
  if (name == "vkDestroyDevice") return Erase(DestroyDevice);
  if (name == "vkCreateShaderModule") return Erase(Forward<&Device::CreateShaderModule>::Call);
  if (name == "vkDestroyShaderModule") return Erase(Forward<&Device::DestroyShaderModule>::Call);
  if (name == "vkCreateShadersEXT") return Erase(Forward<&Device::CreateShaders>::Call);
  if (name == "vkCreateComputePipelines") {
    return Erase(Forward<&Device::CreateComputePipelines>::Call);
  }
  return next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetDeviceProcAddr(VkDevice handle, const char* name) {
  const std::shared_ptr<Device> device = handle ? All<Device>().Find(KeyOf(handle)) : nullptr;
  const PFN_vkVoidFunction next = device ? BelowSwitching(handle, name) : nullptr;
  const PFN_vkVoidFunction hook =
      next && device->switcher() ? SwitchingHook(name, *device->switcher()) : nullptr;
  return hook ? hook : Intercept(name, next);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetInstanceProcAddr(VkInstance handle, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkGetInstanceProcAddr") return Erase(GetInstanceProcAddr);
  if (wanted == "vkGetDeviceProcAddr") return Erase(GetDeviceProcAddr);
  if (wanted == "vkCreateInstance") return Erase(CreateInstance);
  if (wanted == "vkDestroyInstance") return Erase(DestroyInstance);
  if (wanted == "vkCreateDevice") return Erase(CreateDevice);
  const std::shared_ptr<Instance> instance = handle ? All<Instance>().Find(KeyOf(handle)) : nullptr;
  const PFN_vkVoidFunction next =
      instance ? instance->below.GetInstanceProcAddr(handle, name) : nullptr;
  const bool is_recorded = next && !instance->optimizer->settings().record_folder.empty();
  if (is_recorded && wanted == "vkSetDebugUtilsObjectNameEXT") return Erase(SetObjectName);
  return Intercept(name, next);
}

}  // namespace
}  // namespace coopt::layer

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  constexpr std::uint32_t kVersion = 2;
  if (pVersionStruct->loaderLayerInterfaceVersion < kVersion) return VK_ERROR_INITIALIZATION_FAILED;
  coopt::platform::StayLoaded();  // So that its registries are made once in a process.
  pVersionStruct->loaderLayerInterfaceVersion = kVersion;
  pVersionStruct->pfnGetInstanceProcAddr = coopt::layer::GetInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = coopt::layer::GetDeviceProcAddr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
