// The matrix loads and operations whose value is at hand: an earlier load's, a store's, or a phi of
// those where every path has one. This says what is legal, and nothing of what pays.
#pragma once

#include "passes/context.hpp"

namespace coopt::passes {

// The value of an instruction, or a phi at `join` of the supplies from its predecessors. With
// neither, it is for an edge that never leads to the load, and any value will do.
struct Supply {
  Id value = 0;
  const Instruction* source = nullptr;  // What loaded, stored or computed the value.
  Block* join = nullptr;
  std::vector<Supply> incoming;

  bool is_undefined() const { return value == 0 && join == nullptr; }
};

// Each can be made or left, whatever becomes of the others.
struct Reuse {
  Instruction* instruction;
  Supply supply;
};

// Dominators first. What stands in the way of others goes to the context as remarks.
std::vector<Reuse> FindReuses(Context& context, FunctionAnalyses& analyses);

}  // namespace coopt::passes
