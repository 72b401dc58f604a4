// Replaces a staging loop by one in which an invocation moves a whole run in each trip.
#pragma once

#include "passes/tuning/widen/staging.hpp"

namespace coopt::passes {

// `entry` holds only a branch to the loop, which now leaves to `exit`. The old loop's blocks stay,
// unreachable.
void ReplaceByWideLoop(FunctionAnalyses& analyses, const Staging& staging, Block& entry,
                       const Block& exit, WideViews& views);

}  // namespace coopt::passes
