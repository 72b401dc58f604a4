// Shared libraries, Vulkan's among them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace coopt::platform {

// The library stays loaded. Null if it cannot be, or lacks the function.
void* LoadFunction(const std::filesystem::path& library, const char* name);
// Empty if it can be.
std::string WhyNotLoadable(const std::filesystem::path& library);

// This process's program and its libraries, as far as the system tells.
std::vector<std::filesystem::path> LoadedFiles();

// Whether one of Mesa's shims stands in for a GPU, so that nothing executes.
bool HasNoopShim();

// Keeps the library that holds this code loaded until the process ends.
void StayLoaded();

// The file name of Vulkan's loader.
const char* VulkanLoaderName();

// To be called before the loader is.
void PrepareForVulkanDrivers();

// Where the build and the install put the layer's manifest, for a program of ours.
std::filesystem::path LayerManifestFolder(const std::filesystem::path& program);

}  // namespace coopt::platform
