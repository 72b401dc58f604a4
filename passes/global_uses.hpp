#pragma once

#include "passes/context.hpp"

namespace coopt::passes {

// All uses of a module-level variable, through the chains that derive from it.
struct GlobalUses {
  std::vector<Instruction*> chains;
  std::vector<Instruction*> accesses;  // Loads and stores through it.
  std::vector<ir::Function*> functions;
  const Instruction* escape = nullptr;  // Any other use, be it debug information.
};

// For the variables of this storage class, by id.
std::map<Id, GlobalUses> FindGlobalUses(ir::Module& module, spv::StorageClass storage);

}  // namespace coopt::passes
