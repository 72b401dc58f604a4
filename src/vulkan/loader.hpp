#pragma once

#include <volk.h>

#include <filesystem>
#include <string_view>
#include <vector>

namespace coopt::vulkan {

// share/spirv-coopt beside the program's folder, or $COOPT_DATA_DIR.
std::filesystem::path DataDirectory();

// Loads Vulkan, once. The loader, lavapipe and the validation layer that the build found are
// linked from the data directory, and join whatever the system has.
void LoadVulkan();

// Throws unless `result` is a success. `action` completes "cannot ...".
void Check(VkResult result, std::string_view action);

// Vulkan's two-call idiom.
template <typename T, typename Query>
std::vector<T> Enumerate(Query query, T blank = {}) {
  std::uint32_t count = 0;
  query(&count, nullptr);
  std::vector<T> items(count, blank);
  if (count != 0) query(&count, items.data());
  items.resize(count);
  return items;
}

}  // namespace coopt::vulkan
