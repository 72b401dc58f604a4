#pragma once

#include "src/ir/module.hpp"

namespace coopt::ir {

// Puts a function into the form that the analyses expect, which passes restore after changing
// its control flow:
//  - blocks are in structured order, so each construct is the run from its header to its merge;
//  - unreachable blocks are gone, but for empty merge blocks and continue targets;
//  - each phi names exactly the predecessors of its block.
// Returns false, and changes nothing, if a loop's continue construct never reaches its back edge.
bool OrderBlocks(Module& module, Function& function);

}  // namespace coopt::ir
