// Replaces a call by the body of its callee.
#pragma once

#include "passes/support/context.hpp"

namespace coopt::passes {

// Whether a function, in the form of ir::OrderBlocks, has a structured form as part of another.
bool CanBeInlined(const ir::Module& module, const ir::Function& callee);

// Leaves the caller uncommitted, and its blocks out of order.
void InlineCall(ir::Module& module, ir::Function& caller, Instruction& call,
                const ir::Function& callee);

}  // namespace coopt::passes
