// Copies out the trips of counted loops, whole nests at once, folding integers as it goes.
//
// A `break` needs something to break out of, so such a loop leaves behind a loop that runs once,
// around all of its trips. For `continue`, each trip gets a switch with one case.
#pragma once

#include "passes/support/context.hpp"
#include "src/analysis/induction.hpp"

namespace coopt::passes {

struct LoopToUnroll {
  analysis::LoopShape shape;
  std::uint32_t trips = 0;
  std::vector<Id> outliving;  // Its values that are used after it.
};

using LoopsToUnroll = std::map<std::uint32_t, LoopToUnroll>;  // By construct index.

// Constants must decide the tests that end each of them.
void UnrollLoops(FunctionAnalyses& analyses, const LoopsToUnroll& loops);

}  // namespace coopt::passes
