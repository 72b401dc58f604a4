// Removes shared memory that matrices are stored to, once nothing reads it.

#include "passes/global_uses.hpp"
#include "passes/passes.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kUnread{"shared-memory-removed",
                         "nothing reads this shared memory, so its stores were removed"};

}  // namespace

bool RemoveUnreadSharedMemory(Context& context) {
  ir::Module& module = context.module();
  // The context's effects still count the loads that other passes removed.
  std::optional<analysis::ModuleEffects> effects;
  bool changed = false;
  for (const auto& [id, uses] : FindGlobalUses(module, spv::StorageClass::Workgroup)) {
    const auto is_plain_store = [&](Instruction* each) {
      const Access access = *analysis::ViewAccess(module, *each);
      return access.is_store && !access.is_volatile();
    };
    if (!std::ranges::all_of(uses.accesses, is_plain_store) ||
        std::ranges::none_of(uses.accesses,
                             [](auto* each) { return analysis::IsMatrixStore(*each); })) {
      continue;
    }
    if (!effects) effects.emplace(module, context.options().assume_bindings_alias);
    if (effects->whole_module().MayRead(effects->RootOf(id))) continue;

    if (!context.Permit(kUnread, &module.Def(id))) break;
    for (Instruction* store : uses.accesses) store->removed = true;
    if (uses.escape == nullptr) {
      for (Instruction* chain : uses.chains) chain->removed = true;
      ForgetDescriptions(module, id, uses);
      module.Def(id).removed = true;
    }
    changed = true;
  }
  if (!changed) return false;
  module.EraseRemovedGlobals();
  for (ir::Function& function : module.functions) ir::Commit(module, function);
  return true;
}

}  // namespace coopt::passes
