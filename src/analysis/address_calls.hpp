#pragma once

#include <set>

#include "src/analysis/cfg.hpp"

namespace coopt::analysis {

// The calls that compute the address of a matrix load which may repeat: another load's address
// comes from the same callee, or one of the two loops around it has no counter in the address. It
// looks through variables, so it works before promotion.
std::set<const Instruction*> FindCallsThatHideAddresses(const ir::Module& module, const Cfg& cfg);

}  // namespace coopt::analysis
