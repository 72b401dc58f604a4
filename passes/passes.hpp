// The passes. support/steps.hpp has their contract.
#pragma once

#include "passes/support/steps.hpp"

namespace coopt::passes {

// A specialization value that its constant cannot hold, or that makes the module meaningless.
struct BadSpecialization : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A pass found its own plan to be wrong, with the module half edited.
struct UnfinishedRewrite : std::logic_error {
  using std::logic_error::logic_error;
};

void Specialize(ModuleSteps& steps);
void Inline(ModuleSteps& steps);
void Localize(ModuleSteps& steps);
void RemoveUnreadSharedMemory(ModuleSteps& steps);

void Promote(FunctionSteps& steps);
void NumberLoads(FunctionSteps& steps);
void Unroll(FunctionSteps& steps);
void Reorder(FunctionSteps& steps);
void Hoist(FunctionSteps& steps);
void CarryTiles(FunctionSteps& steps);
void CacheSequences(FunctionSteps& steps);
void RemoveDeadStores(FunctionSteps& steps);
void ApplyFastMath(FunctionSteps& steps);
void CleanUp(FunctionSteps& steps);
void SeedAccumulators(FunctionSteps& steps);

// What only a timing can choose. They see most after the last four.
void Widen(ModuleSteps& steps);
void Pad(ModuleSteps& steps);
void Swizzle(ModuleSteps& steps);
void Prefetch(FunctionSteps& steps);
void HintUnroll(FunctionSteps& steps);
void HintDontUnroll(FunctionSteps& steps);
void InlineAll(ModuleSteps& steps);
void PromoteScalars(FunctionSteps& steps);
void PromoteAllScalars(FunctionSteps& steps);
void OpenContinueConstructs(FunctionSteps& steps);

}  // namespace coopt::passes
