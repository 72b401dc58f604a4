// Runs of statements that a rewrite looks for, often with something in its way.
#pragma once

#include "tests/differential/blocks.hpp"

namespace coopt::differential {

// For code that whole subgroups run.
void AddAccessIdiom(Blocks& blocks, const Scope& scope, Block& block);
void AddLoopIdiom(Blocks& blocks, const Scope& scope, Block& block);
// For code that the whole workgroup runs. It favors those whose rewrites are rare.
void AddAnyIdiom(Blocks& blocks, const Scope& scope, Block& block);

}  // namespace coopt::differential
