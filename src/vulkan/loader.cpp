#include "src/vulkan/loader.hpp"

#include <vulkan/vk_enum_string_helper.h>

#include <mutex>
#include <string>

#include "src/platform/environment.hpp"
#include "src/platform/libraries.hpp"
#include "src/platform/self.hpp"
#include "src/vulkan/error.hpp"

namespace coopt::vulkan {
namespace {

namespace fs = std::filesystem;

// Empty if it does not exist. Libraries must be opened by their real path to find their own.
fs::path Provided(const fs::path& name) {
  std::error_code ignored;
  return fs::canonical(DataDirectory() / "vulkan" / name, ignored);
}

void AppendToVariable(const char* variable, const fs::path& path) {
  if (path.empty()) return;
  const std::optional<std::string> present = platform::GetVariable(variable);
  const std::string head = present ? *present + platform::ListSeparator() : "";
  platform::SetVariable(variable, head + path.string());
}

bool OpenLoader(const fs::path& path) {
  void* entry = path.empty() ? nullptr : platform::LoadFunction(path, "vkGetInstanceProcAddr");
  if (entry == nullptr) return false;
  volkInitializeCustom(reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry));
  return true;
}

void Load() {
  platform::PrepareForVulkanDrivers();
  // The loader ignores these when VK_DRIVER_FILES or VK_LAYER_PATH names the user's choice.
  AppendToVariable("VK_ADD_DRIVER_FILES", Provided("lavapipe.json"));
  AppendToVariable("VK_ADD_LAYER_PATH", Provided("layers"));
  // The build's loader can find the build's layer. A bundle's is for systems that have none.
  const std::string loader = platform::VulkanLoaderName();
  if (!OpenLoader(Provided(loader)) && volkInitialize() != VK_SUCCESS &&
      !OpenLoader(Provided("fallback/" + loader))) {
    throw Error("no Vulkan loader (" + loader + ") was found; install your GPU's Vulkan driver");
  }
}

std::string Explain(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "out of device memory";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      return "no Vulkan driver was found; install your GPU's, or check VK_DRIVER_FILES";
    case VK_ERROR_INITIALIZATION_FAILED:
      return "the driver could not start or found no device";
    case VK_ERROR_LAYER_NOT_PRESENT:
      return "the Vulkan validation layer is not installed";
    case VK_ERROR_UNKNOWN:
      return "the driver refused without a reason";
    default:
      return std::string("the driver returned ") + string_VkResult(result);
  }
}

}  // namespace

fs::path DataDirectory() {
  if (const auto chosen = platform::GetVariable("COOPT_DATA_DIR")) return *chosen;
  std::error_code ignored;
  const fs::path root = platform::ProgramPath().parent_path().parent_path();
  const fs::path beside = root / "share/spirv-coopt";
  const fs::path above = root.parent_path() / "share/spirv-coopt";  // For build/tests/bin.
  return !fs::exists(beside, ignored) && fs::exists(above, ignored) ? above : beside;
}

void LoadVulkan() {
  static std::once_flag once;
  std::call_once(once, Load);
}

void Check(VkResult result, std::string_view action) {
  if (result >= VK_SUCCESS) return;
  const std::string failure = "cannot " + std::string(action) + ": ";
  if (result == VK_ERROR_DEVICE_LOST) {
    throw DeviceFailure(failure +
                        "the device was lost; the kernel may have left its buffers or run past "
                        "the system's watchdog");
  }
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
    throw OutOfMemory(failure + Explain(result));
  throw Error(failure + Explain(result));
}

}  // namespace coopt::vulkan
