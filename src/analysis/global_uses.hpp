#pragma once

#include "src/analysis/cfg.hpp"

namespace coopt::analysis {

// All uses of a module-level variable, through the chains that derive from it.
struct GlobalUses {
  std::vector<Instruction*> chains;
  std::vector<Instruction*> accesses;  // Loads and stores through it.
  std::vector<ir::Function*> functions;
  std::vector<Instruction*> descriptions;  // Its DebugGlobalVariable.
  const Instruction* escape = nullptr;     // Any other use.
};

// For the variables of this storage class, by id.
std::map<Id, GlobalUses> FindGlobalUses(ir::Module& module, spv::StorageClass storage);

}  // namespace coopt::analysis
