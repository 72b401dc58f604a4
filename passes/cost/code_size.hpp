// What code costs a driver to compile, in the units of Options::unroll_limit.
#pragma once

#include "src/analysis/function_analyses.hpp"

namespace coopt::passes {

// By construct, the size of one trip of each loop. A matrix instruction counts for several, as a
// driver without the hardware expands it element by element.
std::vector<std::uint64_t> CompiledSizes(const analysis::Cfg& cfg);

// How many copies a driver makes of a loop of that size, if it is marked Unroll. The count stops
// once they are past the limit.
std::uint64_t CopiesByDriver(analysis::FunctionAnalyses& analyses, const analysis::Loop& loop,
                             std::uint64_t size, std::uint64_t limit);

// What a driver adds to one trip of `outer` by unrolling the marked loops in it, up to the limit.
std::uint64_t GrowthFromMarkedLoops(analysis::FunctionAnalyses& analyses,
                                    const analysis::Loop& outer,
                                    const std::vector<std::uint64_t>& sizes, std::uint64_t limit);

}  // namespace coopt::passes
