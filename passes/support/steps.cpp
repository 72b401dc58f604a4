#include "passes/support/steps.hpp"

#include "src/ir/block_order.hpp"

namespace coopt::passes {

bool FunctionSteps::IsPermitted() {
  if (unpermitted_ != nullptr && context_.Permit(*unpermitted_, analyses_.function().definition)) {
    unpermitted_ = nullptr;
  }
  return unpermitted_ == nullptr;
}

void FunctionSteps::Finish(std::string_view name, Preserves preserves) {
  changed_ = true;
  ir::Commit(context_.module(), analyses_.function());
  if (preserves == Preserves::kNothing) ir::OrderBlocks(context_.module(), analyses_.function());
  if (Audit* audit = context_.audit()) {
    audit->ExpectWellFormed(name);
    if (preserves == Preserves::kControlFlow) audit->ExpectKeptCfg(name, analyses_);
    audit->ExpectOrdered(name, analyses_.function());
    audit->ExpectKeptEffects(name, analyses_);
  }
  if (preserves == Preserves::kControlFlow) {
    analyses_.InvalidateCode();
  } else {
    analyses_.Invalidate();
  }
}

void ModuleSteps::Finish(std::string_view name) {
  changed_ = true;
  ir::Module& module = context_.module();
  module.EraseRemovedGlobals();
  for (ir::Function& function : module.functions) ir::Commit(module, function);
  if (Audit* audit = context_.audit()) audit->ExpectWellFormed(name);
}

}  // namespace coopt::passes
