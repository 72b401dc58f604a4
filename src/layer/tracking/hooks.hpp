// The Vulkan functions that the layer stands in for only while it tracks dispatches.
#pragma once

#include <string_view>

#include "src/layer/registry.hpp"
#include "src/layer/tracking/tracker.hpp"

namespace coopt::layer {

// By KeyOf() their devices.
inline Registry<const void*, Tracker>& Trackers() { return All<Tracker>(); }

// Null for a name that this tracker does not need.
PFN_vkVoidFunction TrackingHook(std::string_view name, Tracker& tracker);

}  // namespace coopt::layer
