// Every pass returns whether it changed anything. One that works on a function leaves it committed
// and in the form of ir::OrderBlocks; its caller drops the function's analyses.
#pragma once

#include "passes/context.hpp"

namespace coopt::passes {

// A specialization value that its constant cannot hold, or that makes the module meaningless.
struct BadSpecialization : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A pass found its own plan to be wrong, with the module half edited.
struct UnfinishedRewrite : std::logic_error {
  using std::logic_error::logic_error;
};

bool Specialize(Context& context);
bool Inline(Context& context);
bool Localize(Context& context);
bool RemoveUnreadSharedMemory(Context& context);

bool Promote(Context& context, FunctionAnalyses& analyses);
bool NumberLoads(Context& context, FunctionAnalyses& analyses);
bool Unroll(Context& context, FunctionAnalyses& analyses);
bool Reorder(Context& context, FunctionAnalyses& analyses);
bool Hoist(Context& context, FunctionAnalyses& analyses);
bool CarryTiles(Context& context, FunctionAnalyses& analyses);
bool CacheSequences(Context& context, FunctionAnalyses& analyses);
bool RemoveDeadStores(Context& context, FunctionAnalyses& analyses);
bool ApplyFastMath(Context& context, FunctionAnalyses& analyses);
bool CleanUp(Context& context, FunctionAnalyses& analyses);

// Steps of CleanUp that other passes use too. They keep the analyses up to date.
bool FoldValues(FunctionAnalyses& analyses);
bool FoldBranches(FunctionAnalyses& analyses);

// Makes valid what the passes leave in a form that only the validator minds.
void Legalize(ir::Module& module);

// Drops the constants and types that passes added, from `first_id` on, and no longer use.
void RemoveUnusedConstants(ir::Module& module, Id first_id);

}  // namespace coopt::passes
