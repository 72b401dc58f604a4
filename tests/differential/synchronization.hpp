// Ways for invocations to hand memory to each other.
#pragma once

#include "tests/differential/blocks.hpp"

namespace coopt::differential {

// For code that the whole workgroup runs.
void AddSynchronization(Blocks& blocks, const Scope& scope, Block& block);

}  // namespace coopt::differential
