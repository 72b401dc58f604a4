// The Vulkan functions that the layer stands in for only while it records.
#pragma once

#include <string_view>

#include "tools/layer/record/recorder.hpp"
#include "tools/layer/registry.hpp"

namespace coopt::layer {

// By KeyOf() their devices.
inline Registry<const void*, Recorder>& Recorders() { return All<Recorder>(); }

// Null for any other name. The function needs its device to have a recorder.
PFN_vkVoidFunction RecordingHook(std::string_view name);

}  // namespace coopt::layer
