// Removes shared memory that matrices are stored to, once nothing reads it.
//
//   shared float stage[64];         use(t)
//   store(stage, t); use(t)
//
// Only this module's code can read its shared memory. No instruction in it may read this variable
// or one that overlays it, and no store is Volatile, so nothing can tell whether they were made.

#include "passes/passes.hpp"
#include "passes/support/descriptions.hpp"
#include "src/analysis/global_uses.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kUnread{"shared-memory-removed",
                         "nothing reads this shared memory, so its stores were removed"};

using UnreadVariables = std::map<Id, analysis::GlobalUses>;

UnreadVariables FindUnread(Context& context) {
  ir::Module& module = context.module();
  // The context's effects still count the loads that other passes removed.
  std::optional<analysis::ModuleEffects> effects;
  UnreadVariables unread;
  for (auto& [id, uses] : analysis::FindGlobalUses(module, spv::StorageClass::Workgroup)) {
    const auto is_plain_store = [&](Instruction* each) {
      const Access access = *analysis::ViewAccess(module, *each);
      return access.is_store && !access.is_volatile();
    };
    if (!std::ranges::all_of(uses.accesses, is_plain_store) ||
        std::ranges::none_of(uses.accesses,
                             [](auto* each) { return analysis::IsMatrixStore(*each); })) {
      continue;
    }
    if (!effects) effects.emplace(module, context.options().bindings_may_alias());
    if (effects->whole_module().MayRead(effects->RootOf(id))) continue;

    if (!context.Permit(kUnread, &module.Def(id))) break;
    unread[id] = std::move(uses);
  }
  return unread;
}

void RemoveUnread(ir::Module& module, const UnreadVariables& unread) {
  for (const auto& [id, uses] : unread) {
    for (Instruction* store : uses.accesses) store->removed = true;
    if (uses.escape != nullptr) continue;
    for (Instruction* chain : uses.chains) chain->removed = true;
    ForgetDescriptions(module, id, uses);
    module.Def(id).removed = true;
  }
}

}  // namespace

void RemoveUnreadSharedMemory(ModuleSteps& steps) {
  steps.Run(Step{"remove unread shared memory", FindUnread, RemoveUnread});
}

}  // namespace coopt::passes
