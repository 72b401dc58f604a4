// What must hold of every result, whatever it computes. Each throws std::runtime_error otherwise.
#pragma once

#include "coopt/coopt.hpp"
#include "tests/differential/listing.hpp"

namespace coopt::differential {

void RequireValid(const Words& module);
// Entry points, bindings, built-ins, and the specialization constants that were not fixed.
void RequireSameInterface(const Words& input, const Words& output, const Options& options,
                          bool may_grow);
// With remarks or without.
void RequireSameBytesAgain(const Words& input, const Words& output, const Options& options);
// For the whole pipeline.
void RequireNoSecondChange(const Words& output, const Options& options);

}  // namespace coopt::differential
