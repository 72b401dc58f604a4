#include "src/vulkan/loader.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <string>

#include "src/vulkan/error.hpp"

namespace coopt::vulkan {
namespace {

namespace fs = std::filesystem;

// Empty if it does not exist. Libraries must be opened by their real path to find their own.
fs::path Provided(const char* name) {
  std::error_code ignored;
  return fs::canonical(DataDirectory() / "vulkan" / name, ignored);
}

void AppendToVariable(const char* variable, const fs::path& path) {
  if (path.empty()) return;
  const char* present = std::getenv(variable);
  const std::string head = present != nullptr ? std::string(present) + ":" : "";
  setenv(variable, (head + path.string()).c_str(), 1);
}

bool OpenLoader(const fs::path& path) {
  void* library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return false;
  volkInitializeCustom(
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(library, "vkGetInstanceProcAddr")));
  return true;
}

// Lavapipe 26.2 makes this folder on first use, and crashes if another process makes it meanwhile.
void MakeMesaRuntimeFolder() {
  const char* chosen = std::getenv("XDG_RUNTIME_DIR");
  if (chosen != nullptr && *chosen != '\0') return;
  mkdir(("/tmp/xdg-runtime-mesa-" + std::to_string(getuid())).c_str(), S_IRWXU);
}

void Load() {
  MakeMesaRuntimeFolder();
  // The loader ignores these when VK_DRIVER_FILES or VK_LAYER_PATH names the user's choice.
  AppendToVariable("VK_ADD_DRIVER_FILES", Provided("lavapipe.json"));
  AppendToVariable("VK_ADD_LAYER_PATH", Provided("layers"));
  // The build's loader can find the build's layer. A bundle's is for systems that have none.
  if (!OpenLoader(Provided("libvulkan.so.1")) && volkInitialize() != VK_SUCCESS &&
      !OpenLoader(Provided("fallback/libvulkan.so.1"))) {
    throw Error("no Vulkan loader (libvulkan.so.1) was found; install your GPU's Vulkan driver");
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
      return "the driver returned VkResult " + std::to_string(result);
  }
}

}  // namespace

fs::path DataDirectory() {
  if (const char* chosen = std::getenv("COOPT_DATA_DIR")) return chosen;
  std::error_code ignored;
  const fs::path root = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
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
  throw Error(failure + Explain(result));
}

}  // namespace coopt::vulkan
