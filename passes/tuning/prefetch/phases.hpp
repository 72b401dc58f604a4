// Finds where a trip stages a buffer in shared memory, and then multiplies.
#pragma once

#include "passes/support/context.hpp"

namespace coopt::passes {

// Loads from a buffer, then a barrier, then the first of some multiply-adds.
struct StagingPhase {
  std::vector<Instruction*> loads;
  const Instruction* barrier;
  const Instruction* product;
};

std::vector<StagingPhase> FindPhases(FunctionAnalyses& analyses, const Loop& loop);

// The outermost construct within the loop that holds the instruction, or null.
const analysis::Construct* OutermostAround(const analysis::Cfg& cfg, const Loop& loop,
                                           const Instruction& instruction);

}  // namespace coopt::passes
