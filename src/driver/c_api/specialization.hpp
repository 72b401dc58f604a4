// Reads data in the shape of VkSpecializationInfo, for the C API and the layer.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "coopt/coopt.h"

namespace coopt {

// The entry's bits. Throws std::invalid_argument unless it is 1, 2, 4 or 8 bytes inside the data.
std::uint64_t ReadEntry(const coopt_specialization_entry& entry, const void* data,
                        std::size_t data_size);

// The bits that a pipeline gives to the constants of `module`, by SpecId. As in Vulkan, entries for
// other ids are ignored. Throws std::invalid_argument for a bad entry, or two values for one id.
std::map<std::uint32_t, std::uint64_t> ReadPipelineConstants(const coopt_specialization_info& info,
                                                             std::span<const std::uint32_t> module);

}  // namespace coopt
