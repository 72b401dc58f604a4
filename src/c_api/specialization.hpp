// Reads data in the shape of VkSpecializationInfo, for the C API and the layer.
#pragma once

#include <cstdint>

#include "coopt/coopt.h"

namespace coopt {

// The entry's bits. Throws std::invalid_argument unless it is 1, 2, 4 or 8 bytes inside the data.
std::uint64_t ReadEntry(const coopt_specialization_entry& entry, const void* data,
                        std::size_t data_size);

}  // namespace coopt
