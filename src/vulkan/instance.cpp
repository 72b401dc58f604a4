#include "src/vulkan/instance.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>
#include <utility>

#include "src/vulkan/error.hpp"
#include "src/vulkan/loader.hpp"

namespace coopt::vulkan {
namespace {

std::optional<ir::Scalar> ScalarOf(VkComponentTypeKHR type) {
  using enum ir::Scalar;
  constexpr ir::Scalar kCore[] = {kF16, kF32, kF64, kI8, kI16, kI32, kI64, kU8, kU16, kU32, kU64};
  // By number, since older headers lack the names.
  constexpr std::uint32_t kBfloat16Number = 1000141000, kFloat8E4M3 = 1000491002,
                          kFloat8E5M2 = 1000491003;
  const auto number = static_cast<std::uint32_t>(type);
  if (number < std::size(kCore)) return kCore[number];
  if (number == kBfloat16Number) return kBF16;
  if (number == kFloat8E4M3) return kE4M3;
  if (number == kFloat8E5M2) return kE5M2;
  return std::nullopt;
}

template <typename Properties>
void AddShape(const Properties& offer, reflect::MatrixShape shape,
              std::vector<reflect::MatrixShape>& shapes) {
  const auto a = ScalarOf(offer.AType), b = ScalarOf(offer.BType), c = ScalarOf(offer.CType),
             result = ScalarOf(offer.ResultType);
  if (!a || !b || !c || !result) return;
  std::tie(shape.a, shape.b, shape.c, shape.result) = std::tie(*a, *b, *c, *result);
  shape.saturating = offer.saturatingAccumulation == VK_TRUE;
  shape.workgroup_scope = offer.scope == VK_SCOPE_WORKGROUP_KHR;
  shapes.push_back(shape);
}

void QueryShapes(DeviceInfo& info) {
  if (!info.features->Missing("CooperativeMatrixKHR").empty()) return;
  for (const auto& offer : Enumerate<VkCooperativeMatrixPropertiesKHR>(
           [&](auto... out) {
             vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(info.handle, out...);
           },
           {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR})) {
    AddShape(offer, {offer.MSize, offer.NSize, offer.KSize}, info.shapes);
  }
  if (!info.features->Has("cooperativeMatrixFlexibleDimensions")) return;
  for (const auto& offer : Enumerate<VkCooperativeMatrixFlexibleDimensionsPropertiesNV>(
           [&](auto... out) {
             vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV(info.handle,
                                                                                out...);
           },
           {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_FLEXIBLE_DIMENSIONS_PROPERTIES_NV})) {
    AddShape(offer,
             {.m = offer.MGranularity,
              .n = offer.NGranularity,
              .k = offer.KGranularity,
              .flexible = true,
              .invocations = offer.workgroupInvocations},
             info.shapes);
  }
}

DeviceInfo Inspect(VkPhysicalDevice handle, bool validated) {
  constexpr const char* kKinds[] = {"other", "integrated GPU", "discrete GPU", "virtual GPU",
                                    "CPU"};
  DeviceInfo info = {.handle = handle};
  vkGetPhysicalDeviceProperties(handle, &info.properties);
  info.name = info.properties.deviceName;
  info.name.erase(info.name.find_last_not_of(' ') + 1);
  const auto kind = static_cast<std::size_t>(info.properties.deviceType);
  info.kind = kKinds[kind < std::size(kKinds) ? kind : 0];
  if (info.properties.apiVersion < VK_API_VERSION_1_3) return info;

  info.features.emplace(handle, validated);
  VkPhysicalDeviceCooperativeMatrix2PropertiesNV matrix2 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_2_PROPERTIES_NV};
  VkPhysicalDeviceVulkan13Properties v13 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES,
      info.features->Has("VK_NV_cooperative_matrix2") ? &matrix2 : nullptr};
  VkPhysicalDeviceVulkan12Properties v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
                                            &v13};
  VkPhysicalDeviceVulkan11Properties v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
                                            &v12};
  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
  vkGetPhysicalDeviceProperties2(handle, &properties);
  info.driver = std::string(v12.driverName) + " " + v12.driverInfo;
  info.driver_id = v12.driverID;
  std::ranges::copy(v11.deviceUUID, info.uuid.begin());
  info.is_lavapipe = v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  info.subgroup_size = v11.subgroupSize;
  info.min_subgroup_size = v13.minSubgroupSize;
  info.max_subgroup_size = v13.maxSubgroupSize;
  info.max_subgroups = v13.maxComputeWorkgroupSubgroups;
  info.can_require_subgroup_size =
      (v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  info.max_buffer_size = std::min(v13.maxBufferSize, v11.maxMemoryAllocationSize);
  info.max_flexible_dimension = matrix2.cooperativeMatrixFlexibleDimensionsMaxDimension;
  info.workgroup_scope_reserved_bytes = matrix2.cooperativeMatrixWorkgroupScopeReservedSharedMemory;
  QueryShapes(info);
  return info;
}

auto Merit(const DeviceInfo& info) {
  return std::tuple(info.features.has_value(), !info.shapes.empty(), !info.is_cpu(),
                    info.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                    info.properties.apiVersion);
}

std::string Lowercase(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

}  // namespace

Instance::Instance(bool validate) {
  LoadVulkan();
  const VkDebugUtilsMessengerCreateInfoEXT messenger = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback =
          [](auto, auto, const VkDebugUtilsMessengerCallbackDataEXT* data, void* user) {
            auto& self = *static_cast<Instance*>(user);
            const std::scoped_lock lock(self.mutex_);
            self.messages_.emplace_back(data->pMessage);
            return VkBool32{VK_FALSE};
          },
      .pUserData = this};
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const VkBool32 on = VK_TRUE, off = VK_FALSE;
  const VkLayerSettingEXT settings[] = {
      {layer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
      {layer, "check_shaders_caching", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &off},
      {layer, "enable_message_limit", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &off}};
  const VkLayerSettingsCreateInfoEXT layer_settings = {
      VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, nullptr, std::size(settings), settings};
  const char* const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                    VK_EXT_LAYER_SETTINGS_EXTENSION_NAME};
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .pApplicationName = "spirv-coopt",
                                         .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pNext = validate ? &layer_settings : nullptr,
                                       .pApplicationInfo = &application,
                                       .enabledLayerCount = validate ? 1U : 0U,
                                       .ppEnabledLayerNames = &layer,
                                       .enabledExtensionCount = validate ? 2U : 0U,
                                       .ppEnabledExtensionNames = extensions};
  Check(vkCreateInstance(&create, nullptr, &instance_), "start Vulkan");
  volkLoadInstance(instance_);
  if (validate) {
    Check(vkCreateDebugUtilsMessengerEXT(instance_, &messenger, nullptr, &messenger_),
          "listen to the validation layer");
  }
  for (VkPhysicalDevice handle : Enumerate<VkPhysicalDevice>(
           [&](auto... out) { vkEnumeratePhysicalDevices(instance_, out...); })) {
    devices_.push_back(Inspect(handle, validate));
  }
  std::ranges::stable_sort(devices_, std::greater(), Merit);
}

Instance::~Instance() {
  if (abandoned_) return;
  if (messenger_ != VK_NULL_HANDLE) vkDestroyDebugUtilsMessengerEXT(instance_, messenger_, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

const DeviceInfo& Instance::Select(const std::string& selector) const {
  if (devices_.empty()) throw Error("no Vulkan device was found; install your GPU's Vulkan driver");
  const bool by_position = selector.size() <= 2 && !selector.empty() &&
                           selector.find_first_not_of("0123456789") == std::string::npos;
  std::string names;
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    const DeviceInfo& device = devices_[i];
    const std::string label =
        device.name + " " + device.driver + (device.is_lavapipe ? " lavapipe" : "");
    if (by_position ? selector == std::to_string(i)
                    : Lowercase(label).find(Lowercase(selector)) != std::string::npos) {
      return device;
    }
    names += (i == 0 ? "" : ", ") + std::to_string(i) + ": " + device.name;
  }
  throw Error("no Vulkan device matches '" + selector + "'; there are " + names);
}

std::vector<std::string> Instance::TakeMessages() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(messages_, {});
}

}  // namespace coopt::vulkan
