// Kernels for the passes that only tuning runs: a grid of workgroups, each of which stages tiles in
// shared arrays of many shapes, in loops of many forms. They are free of races by their
// construction.
#pragma once

#include "tests/differential/program.hpp"

namespace coopt::differential {

Program GenerateStaging(std::uint32_t seed, std::uint32_t subgroup_size);

}  // namespace coopt::differential
