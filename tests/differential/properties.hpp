// What must hold of every result, whatever it computes. Each throws std::runtime_error otherwise.
#pragma once

#include "coopt/coopt.hpp"
#include "tests/support/compile.hpp"

namespace coopt::differential {

using test::Words;

void RequireValid(const Words& words);
// Entry points, bindings, built-ins, and the specialization constants that were not fixed.
void RequireSameInterface(const Words& input, const Words& output, const Options& options);
// Equal input gives equal bytes, and a second run of the whole pipeline changes nothing.
void RequireStable(const Words& input, const Words& output, const Options& options);

}  // namespace coopt::differential
