// Folds what constants decide about the end of a loop, without unrolling it.
//
//   for (k = 0; k + 3 < 16; k += 4) ...      for (k = 0; k + 3 < 16; k += 4) ...
//   for (; k < 16; ++k) sums[k % 4] ...      (k is 16 here, so the second loop never runs)
//
// A loop with one exit, whose test follows from constants alone, ends in the same trip every time.
// So what it computes from those constants has one value after it.
#pragma once

#include "passes/support/steps.hpp"

namespace coopt::passes {

void FoldLoopEnds(FunctionSteps& steps);

}  // namespace coopt::passes
