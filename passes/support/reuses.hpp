// The matrix loads and operations whose value is at hand: an earlier load's, a store's, or a phi of
// those where every path has one. This says what is legal, and nothing of what pays.
#pragma once

#include "passes/support/joins.hpp"

namespace coopt::passes {

// Each can be made or left, whatever becomes of the others.
struct Reuse {
  Instruction* instruction;
  Supply supply;
  Joins joins;
};

// Dominators first. What stands in the way of others goes to the context as remarks.
std::vector<Reuse> FindReuses(Context& context, FunctionAnalyses& analyses);

}  // namespace coopt::passes
