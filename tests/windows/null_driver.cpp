// A Vulkan driver with no device. The loader loads no layer unless it has a driver.
#include <vulkan/vk_icd.h>

#include <cstdlib>
#include <string_view>

namespace {

VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo* /*info*/,
                                              const VkAllocationCallbacks* /*allocator*/,
                                              VkInstance* instance) {
  static VK_LOADER_DATA only = {ICD_LOADER_MAGIC};
  *instance = reinterpret_cast<VkInstance>(&only);
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL DestroyInstance(VkInstance /*instance*/,
                                           const VkAllocationCallbacks* /*allocator*/) {}

VKAPI_ATTR VkResult VKAPI_CALL ListNone(const void* /*owner*/, uint32_t* count, void* /*items*/) {
  *count = 0;
  return VK_SUCCESS;
}

}  // namespace

extern "C" VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
vk_icdGetInstanceProcAddr(VkInstance /*instance*/, const char* pName) {
  const std::string_view name = pName;
  if (name == "vkCreateInstance") return reinterpret_cast<PFN_vkVoidFunction>(CreateInstance);
  if (name == "vkDestroyInstance") return reinterpret_cast<PFN_vkVoidFunction>(DestroyInstance);
  if (name == "vkEnumerateInstanceExtensionProperties" || name == "vkEnumeratePhysicalDevices")
    return reinterpret_cast<PFN_vkVoidFunction>(ListNone);
  // The loader requires these, and has no device to call them for.
  const bool is_required = name.starts_with("vkGetPhysicalDevice") || name == "vkCreateDevice" ||
                           name == "vkGetDeviceProcAddr" ||
                           name == "vkEnumerateDeviceExtensionProperties";
  return is_required ? std::abort : nullptr;
}
