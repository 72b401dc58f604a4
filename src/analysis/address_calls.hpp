#pragma once

#include <set>

#include "src/analysis/cfg.hpp"

namespace coopt::analysis {

// The calls that compute the address of a matrix load which may repeat: it is in a loop, or
// another load's address comes from the same callee. It looks through variables, so it works before
// promotion.
std::set<const Instruction*> FindCallsThatHideAddresses(const ir::Module& module, const Cfg& cfg);

}  // namespace coopt::analysis
