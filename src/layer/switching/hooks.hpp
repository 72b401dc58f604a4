// The Vulkan functions that the layer stands in for only if its profile has winners for launches.
#pragma once

#include <string_view>

#include "src/layer/switching/switcher.hpp"

namespace coopt::layer {

// Both go by KeyOf() the device.
void AddSwitcher(const void* key, std::shared_ptr<Switcher> switcher);
void RemoveSwitcher(const void* key);

// Null for a name that it does not need.
PFN_vkVoidFunction SwitchingHook(std::string_view name, Switcher& switcher);

}  // namespace coopt::layer
