#include "src/platform/libraries.hpp"

#include "src/platform/windows/win32.hpp"
// This needs windows.h first.
#include <tlhelp32.h>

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

std::vector<std::filesystem::path> LoadedFiles() {
  const Handle list(CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, 0), CloseHandle);
  std::vector<std::filesystem::path> files;
  MODULEENTRY32W entry = {.dwSize = sizeof entry};
  for (BOOL has_one = Module32FirstW(list.get(), &entry); has_one != 0;
       has_one = Module32NextW(list.get(), &entry))
    files.emplace_back(entry.szExePath);
  return files;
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
