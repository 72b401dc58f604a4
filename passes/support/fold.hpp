// The steps of CleanUp that other passes take too. Each returns whether it changed anything.
#pragma once

#include "passes/support/steps.hpp"

namespace coopt::passes {

bool FoldValues(FunctionSteps& steps);
bool FoldBranches(FunctionSteps& steps);

}  // namespace coopt::passes
