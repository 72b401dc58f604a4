#pragma once

#include <cstdint>

#include "tests/differential/program.hpp"

namespace coopt::differential {

// A program without undefined behavior, and with few more barriers than that takes.
Program Generate(std::uint32_t seed, std::uint32_t subgroup_size = kLavapipeSubgroupSize);

}  // namespace coopt::differential
