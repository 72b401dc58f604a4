#include "src/platform/libraries.hpp"

#include "src/platform/windows/win32.hpp"

namespace coopt::platform {

void* LoadFunction(const std::filesystem::path& library, const char* name) {
  HMODULE module = LoadLibraryW(std::filesystem::path(library).make_preferred().c_str());
  return module != nullptr ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
}

// Those are Linux's.
std::string WhyNotLoadable(const std::filesystem::path& library) {
  if (LoadLibraryW(library.lexically_normal().c_str()) != nullptr) return "";
  return library.string() + ": " + std::system_category().message(static_cast<int>(GetLastError()));
}

bool HasNoopShim() { return false; }

void StayLoaded() {
  static const wchar_t kInThisLibrary = 0;
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     &kInThisLibrary, &module);
}

const char* VulkanLoaderName() { return "vulkan-1.dll"; }

void PrepareForVulkanDrivers() {}

std::filesystem::path LayerManifestFolder(const std::filesystem::path& program) {
  return program.parent_path();
}

}  // namespace coopt::platform
