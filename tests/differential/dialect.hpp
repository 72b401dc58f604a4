// Rewrites glslang's module into shapes that other front ends give. It computes what it did, except
// that the program was written to expect the shared SpecId and the second entry point.
#pragma once

#include "tests/differential/listing.hpp"
#include "tests/differential/program.hpp"

namespace coopt::differential {

Words Translate(const Words& words, const Dialect& dialect, std::uint32_t subgroup_size);

// For the driver's harness, which takes a module's only entry point.
Words WithMainAlone(const Words& words);

}  // namespace coopt::differential
