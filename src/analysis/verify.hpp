// The few rules of SPIR-V that the passes need in order not to crash or hang, at a small part of
// the validator's cost. They say nothing of whether a module makes sense. Both throw
// ir::MalformedModule.
#pragma once

#include "src/analysis/cfg.hpp"

namespace coopt::analysis {

// Instructions stand where they may, and name what they may, with no cycles but through phis.
void VerifyLayout(const ir::Module& module);

// Constructs are entered at their headers alone, and definitions dominate their uses.
void VerifyDominance(const ir::Module& module, const Cfg& cfg);

}  // namespace coopt::analysis
