#include "src/platform/libraries.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <link.h>
#endif

#include <algorithm>

#include "src/platform/environment.hpp"
#include "src/platform/self.hpp"

namespace coopt::platform {

void* LoadFunction(const std::filesystem::path& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

std::string WhyNotLoadable(const std::filesystem::path& library) {
  return dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr ? "" : dlerror();
}

std::vector<std::filesystem::path> LoadedFiles() {
  std::vector<std::filesystem::path> files = {ProgramPath()};
#ifdef __linux__
  const auto add = [](dl_phdr_info* library, std::size_t, void* list) {
    static_cast<decltype(files)*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &files);
#endif
  return files;
}

bool HasNoopShim() {
  return std::ranges::any_of(LoadedFiles(), [](const std::filesystem::path& file) {
    return file.native().ends_with("_noop_drm_shim.so");
  });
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
