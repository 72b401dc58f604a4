// How often a loop's code can run each time that the loop is entered.
#pragma once

#include "src/analysis/function_analyses.hpp"

namespace coopt::analysis {

struct KnownEnd {
  std::uint32_t whole_trips;  // Before the one in which `test` ends the loop, at the latest.
  LoopShape::Test test;
};

// Empty unless constants decide one of its tests, and that fails within `limit` trips.
std::optional<KnownEnd> KnownEndOf(const ir::Module& module, const Cfg& cfg, const Loop& loop,
                                   std::uint32_t limit);

// No trip after so many gets to the block, which lies in the loop. It also bounds a counter that
// starts from the invocation's id. Empty if there is no such bound up to `limit`.
std::optional<std::uint32_t> MostTripsTo(FunctionAnalyses& analyses, const Loop& loop,
                                         const Block& block, std::uint32_t limit);

}  // namespace coopt::analysis
