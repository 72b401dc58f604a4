#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "src/io/error.hpp"

namespace coopt::io {

// Values stay text, since only a constant's type says how to read them.
struct Specs {
  std::map<std::uint32_t, std::string> by_id;
  std::map<std::string, std::string> by_name;
};

// Splits the arguments of --spec, each "ID=VALUE" or "NAME=VALUE". Throws Error on bad syntax, and
// on two different values for one constant.
Specs ParseSpecs(std::span<const std::string> arguments);

// Without blanks at its ends.
std::string Trim(std::string_view text);

// The cause if this is not 0, for unknown, or a size that Vulkan allows a subgroup; else empty.
std::string SubgroupSizeProblem(std::uint32_t size);

}  // namespace coopt::io
