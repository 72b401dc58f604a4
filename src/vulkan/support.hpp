// Drivers may crash or compute nonsense when asked for what they lack, so we look first.
#pragma once

#include <cstdint>

#include "src/reflect/reflect.hpp"
#include "src/vulkan/instance.hpp"

namespace coopt::vulkan {

// The subgroup size to run with: `wanted`, or for 0 the largest up to the device's default that
// fills the module's workgroups.
std::uint32_t ChooseSubgroupSize(const DeviceInfo& device, const reflect::ModuleInfo& module,
                                 std::uint32_t wanted);

// Throws Unsupported, naming the first feature, matrix shape or limit that stands in the way.
// The last two are as in PipelineSettings.
void RequireSupport(const DeviceInfo& device, const reflect::ModuleInfo& module,
                    std::uint32_t subgroup_size = 0, bool is_open = false);

void RequireGroups(const DeviceInfo& device, const std::array<std::uint32_t, 3>& groups);

}  // namespace coopt::vulkan
