// What code costs a driver to compile, in the units of Options::unroll_limit.
#pragma once

#include "src/analysis/cfg.hpp"

namespace coopt::passes {

// By construct, the size of one trip of each loop. A matrix instruction counts for several, as a
// driver without the hardware expands it element by element.
std::vector<std::uint64_t> CompiledSizes(const analysis::Cfg& cfg);

}  // namespace coopt::passes
