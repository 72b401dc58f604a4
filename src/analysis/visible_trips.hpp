// How many copies a driver may make of a loop that asks to be unrolled. It obeys however long the
// loop is, if it sees any bound on the trips.
//
//   for (k = 0; k < n; ++k)                  One, since only the dispatch tells n.
//   for (k = 0; k < min(n, 4096); ++k)       4096.
//   for (k = 0; k < n; ++k) a[k]             As many as `a` has elements.
#pragma once

#include "src/analysis/function_analyses.hpp"

namespace coopt::analysis {

// An upper bound. It is `most` where a driver may know more than we do.
std::uint32_t CopiesIfUnrolled(FunctionAnalyses& analyses, const Loop& loop, std::uint32_t most);

}  // namespace coopt::analysis
