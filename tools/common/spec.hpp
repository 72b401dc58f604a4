#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "tools/common/error.hpp"

namespace coopt::io {

// Splits the arguments of --spec, each "ID=VALUE". Values stay text, since only a constant's type
// says how to read them. Throws Error on bad syntax, and on two different values for one id.
std::map<std::uint32_t, std::string> ParseSpecs(std::span<const std::string> arguments);

// The cause if this is not 0, for unknown, or a size that Vulkan allows a subgroup; else empty.
std::string SubgroupSizeProblem(std::uint32_t size);

}  // namespace coopt::io
