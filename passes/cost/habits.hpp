// What a compiler does by itself, and so what a rewrite is worth with it.
#pragma once

#include "passes/support/context.hpp"

namespace coopt::passes {

// Whether it reads a descriptor that nothing writes. Where the compiler merges the duplicates of
// such a load without us, its tile takes the registers either way. That is no ground to merge them.
bool ReadsUnwrittenDescriptor(const FunctionAnalyses& analyses, const Access& load);

// Whether moving the load ahead of a loop that the driver unrolls would cost a barrier. If so, it
// gives the remark.
bool PartsBarriers(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                   const Instruction& load);

}  // namespace coopt::passes
