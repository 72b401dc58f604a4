#include "tests/layer/mock_driver.hpp"

#include <vulkan/vk_layer.h>

#include <cstring>
#include <stdexcept>

#include "src/platform/libraries.hpp"

#define THROUGH_LAYER(name) reinterpret_cast<PFN_##name>(Function(#name))

namespace coopt::test {
namespace {

MockDevice& Of(VkDevice device) { return *reinterpret_cast<MockDevice*>(device); }

Words Copy(const void* code, std::size_t bytes) {
  const auto* words = static_cast<const std::uint32_t*>(code);
  const std::size_t count = bytes / sizeof *words;
  return {words, words + count};
}

template <typename Handle>
VkResult Make(VkDevice device, const std::function<bool(const Words&)>& refuses, MockObject object,
              Handle& handle) {
  handle = VK_NULL_HANDLE;
  if (refuses && refuses(object.words)) return VK_ERROR_UNKNOWN;
  ++Of(device).live_objects;
  handle = reinterpret_cast<Handle>(new MockObject(std::move(object)));
  return VK_SUCCESS;
}

template <typename Handle>
void Destroy(VkDevice device, Handle handle, const VkAllocationCallbacks* = nullptr) {
  --Of(device).live_objects;
  delete reinterpret_cast<MockObject*>(handle);
}

template <typename Handle>
MockObject Take(VkDevice device, Handle handle) {
  MockObject object = *reinterpret_cast<MockObject*>(handle);
  Destroy(device, handle);
  return object;
}

VkResult CreateModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                      const VkAllocationCallbacks*, VkShaderModule* module) {
  return Make(device, Of(device).refuses_module, {Copy(info->pCode, info->codeSize)}, *module);
}

VkResult CreatePipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                         const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks*,
                         VkPipeline* pipelines) {
  VkResult worst = VK_SUCCESS;
  for (std::uint32_t i = 0; i < count; ++i) {
    MockObject object = {.cache = cache};
    const VkPipelineShaderStageCreateInfo& stage = infos[i].stage;
    if (stage.module) object.words = reinterpret_cast<MockObject*>(stage.module)->words;
    for (auto* link = static_cast<const VkBaseInStructure*>(stage.pNext); link;
         link = link->pNext) {
      object.stage_chain.push_back(link->sType);
      if (link->sType != VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO) continue;
      const auto* module = reinterpret_cast<const VkShaderModuleCreateInfo*>(link);
      object.words = Copy(module->pCode, module->codeSize);
    }
    worst = std::min(worst, Make(device, Of(device).refuses_code, object, pipelines[i]));
  }
  return worst;
}

VkResult CreateShaders(VkDevice device, std::uint32_t, const VkShaderCreateInfoEXT* info,
                       const VkAllocationCallbacks*, VkShaderEXT* shader) {
  return Make(device, Of(device).refuses_code, {Copy(info->pCode, info->codeSize)}, *shader);
}

void GetProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  *properties = {.apiVersion = VK_API_VERSION_1_3,
                 .vendorID = reinterpret_cast<MockInstance*>(device)->vendor,
                 .deviceName = "mock"};
}

void GetProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
  GetProperties(device, &all->properties);
  const MockInstance& instance = *reinterpret_cast<MockInstance*>(device);
  for (auto* part = static_cast<VkBaseOutStructure*>(all->pNext); part; part = part->pNext) {
    if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES) {
      reinterpret_cast<VkPhysicalDeviceSubgroupProperties*>(part)->subgroupSize =
          instance.largest_subgroup;
    } else if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES) {
      reinterpret_cast<VkPhysicalDeviceSubgroupSizeControlProperties*>(part)->minSubgroupSize =
          instance.smallest_subgroup;
    } else if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES) {
      reinterpret_cast<VkPhysicalDeviceDriverProperties*>(part)->driverID = instance.driver;
    }
  }
}

// The caller has put the new handle in place already.
VkResult CreateInstance(const VkInstanceCreateInfo*, const VkAllocationCallbacks*, VkInstance*) {
  return VK_SUCCESS;
}
VkResult CreateDevice(VkPhysicalDevice, const VkDeviceCreateInfo*, const VkAllocationCallbacks*,
                      VkDevice*) {
  return VK_SUCCESS;
}
template <typename Handle>
void Ignore(Handle, const VkAllocationCallbacks*) {}

PFN_vkVoidFunction DriverFunction(VkInstance, const char* name) {
  const auto erase = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  const std::pair<const char*, PFN_vkVoidFunction> functions[] = {
      {"vkCreateInstance", erase(CreateInstance)},
      {"vkDestroyInstance", erase(&Ignore<VkInstance>)},
      {"vkGetPhysicalDeviceProperties", erase(GetProperties)},
      {"vkGetPhysicalDeviceProperties2", erase(GetProperties2)},
      {"vkCreateDevice", erase(CreateDevice)},
      {"vkDestroyDevice", erase(&Ignore<VkDevice>)},
      {"vkCreateShaderModule", erase(CreateModule)},
      {"vkDestroyShaderModule", erase(&Destroy<VkShaderModule>)},
      {"vkCreateComputePipelines", erase(CreatePipelines)},
      {"vkDestroyPipeline", erase(&Destroy<VkPipeline>)},
      {"vkCreateShadersEXT", erase(CreateShaders)},
      {"vkDestroyShaderEXT", erase(&Destroy<VkShaderEXT>)}};
  for (const auto& [known, function] : functions) {
    if (std::strcmp(known, name) == 0) return function;
  }
  return nullptr;
}

PFN_vkVoidFunction DriverDeviceFunction(VkDevice device, const char* name) {
  if (!Of(device).has_shader_objects && std::strstr(name, "EXT") != nullptr) return nullptr;
  return DriverFunction(VK_NULL_HANDLE, name);
}

void Check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("VkResult " + std::to_string(result));
}

const VkNegotiateLayerInterface& Layer() {
  static const VkNegotiateLayerInterface layer = [] {
    void* negotiate = platform::LoadFunction(COOPT_LAYER, "vkNegotiateLoaderLayerInterfaceVersion");
    if (negotiate == nullptr) throw std::runtime_error("cannot load " COOPT_LAYER);
    VkNegotiateLayerInterface offer = {LAYER_NEGOTIATE_INTERFACE_STRUCT, nullptr, 2};
    Check(reinterpret_cast<PFN_vkNegotiateLoaderLayerInterfaceVersion>(negotiate)(&offer));
    return offer;
  }();
  return layer;
}

template <typename Function>
Function InstanceFunction(VkInstance instance, const char* name) {
  return reinterpret_cast<Function>(Layer().pfnGetInstanceProcAddr(instance, name));
}

}  // namespace

MockInstance::MockInstance(std::uint32_t vendor_id, VkDriverId driver_id)
    : vendor(vendor_id), driver(driver_id) {
  VkLayerInstanceLink link = {nullptr, DriverFunction};
  VkLayerInstanceCreateInfo chain = {
      VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, nullptr, VK_LAYER_LINK_INFO, {&link}};
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &chain, 0,
                                     &application};
  VkInstance created = handle();
  Check(InstanceFunction<PFN_vkCreateInstance>(nullptr, "vkCreateInstance")(&info, {}, &created));
}

MockInstance::~MockInstance() {
  InstanceFunction<PFN_vkDestroyInstance>(handle(), "vkDestroyInstance")(handle(), nullptr);
}

MockDevice::MockDevice(MockInstance& instance, const void* features) {
  VkLayerDeviceLink link = {nullptr, DriverFunction, DriverDeviceFunction};
  VkLayerDeviceCreateInfo chain = {
      VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, features, VK_LAYER_LINK_INFO, {&link}};
  const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &chain};
  VkDevice created = handle();
  Check(InstanceFunction<PFN_vkCreateDevice>(instance.handle(), "vkCreateDevice")(
      reinterpret_cast<VkPhysicalDevice>(&instance), &info, nullptr, &created));
}

MockDevice::~MockDevice() { THROUGH_LAYER(vkDestroyDevice)(handle(), nullptr); }

PFN_vkVoidFunction MockDevice::Function(const char* name) {
  return Layer().pfnGetDeviceProcAddr(handle(), name);
}

VkShaderModule MockDevice::CreateModule(const Words& words) {
  const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                         words.size() * sizeof words[0], words.data()};
  VkShaderModule module = VK_NULL_HANDLE;
  Check(THROUGH_LAYER(vkCreateShaderModule)(handle(), &info, nullptr, &module));
  return module;
}

void MockDevice::DestroyModule(VkShaderModule module) {
  THROUGH_LAYER(vkDestroyShaderModule)(handle(), module, nullptr);
}

std::vector<MockObject> MockDevice::CreatePipelines(
    const std::vector<VkComputePipelineCreateInfo>& infos, VkPipelineCache cache) {
  std::vector<VkPipeline> pipelines(infos.size());
  Check(THROUGH_LAYER(vkCreateComputePipelines)(handle(), cache, infos.size(), infos.data(),
                                                nullptr, pipelines.data()));
  std::vector<MockObject> objects;
  objects.reserve(pipelines.size());
  for (VkPipeline pipeline : pipelines) objects.push_back(Take(handle(), pipeline));
  return objects;
}

MockObject MockDevice::CreateShader(const VkShaderCreateInfoEXT& info) {
  VkShaderEXT shader = VK_NULL_HANDLE;
  Check(THROUGH_LAYER(vkCreateShadersEXT)(handle(), 1, &info, nullptr, &shader));
  return Take(handle(), shader);
}

}  // namespace coopt::test
