// Copies out the trips of counted loops, whole nests at once, folding integers as it goes.
//
// A `break` needs something to break out of, so such a loop leaves behind a loop that runs once,
// around all of its trips. For `continue`, each trip gets a switch with one case.
#pragma once

#include "passes/loop_shape.hpp"

namespace coopt::passes {

struct LoopToUnroll {
  LoopShape shape;
  std::uint32_t trips = 0;
  std::vector<Id> outliving;  // Its values that are used after it.
};

// `loops` is by construct index. Constants must decide the tests that end each of them.
void UnrollLoops(FunctionAnalyses& analyses, const std::map<std::uint32_t, LoopToUnroll>& loops);

}  // namespace coopt::passes
