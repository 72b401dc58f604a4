#include "src/platform/libraries.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <link.h>
#endif

#include "src/platform/environment.hpp"

namespace coopt::platform {

void* LoadFunction(const std::filesystem::path& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

std::string WhyNotLoadable(const std::filesystem::path& library) {
  return dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr ? "" : dlerror();
}

bool HasNoopShim() {
#ifdef __linux__
  const auto is_shim = [](dl_phdr_info* library, std::size_t, void*) {
    return std::string_view(library->dlpi_name).ends_with("_noop_drm_shim.so") ? 1 : 0;
  };
  return dl_iterate_phdr(is_shim, nullptr) != 0;
#else
  return false;
#endif
}

// The linker's -z nodelete has seen to that.
void StayLoaded() {}

const char* VulkanLoaderName() { return "libvulkan.so.1"; }

// Lavapipe 26.2 makes this folder on first use, and crashes if another process makes it meanwhile.
void PrepareForVulkanDrivers() {
  if (!GetVariable("XDG_RUNTIME_DIR").value_or("").empty()) return;
  mkdir(("/tmp/xdg-runtime-mesa-" + std::to_string(getuid())).c_str(), S_IRWXU);
}

std::filesystem::path LayerManifestFolder(const std::filesystem::path& program) {
  return program.parent_path().parent_path() / "share/vulkan/explicit_layer.d";
}

}  // namespace coopt::platform
