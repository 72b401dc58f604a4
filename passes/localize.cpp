// Makes a Private matrix variable a Function one, where only the entry points' own code uses it.
// Nothing calls an entry point, so each can have a variable of its own.

#include "passes/global_uses.hpp"
#include "passes/passes.hpp"
#include "src/ir/edit.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kLocalized{"variable-localized", "made this Private variable a local one",
                            Reason::kEnables};
constexpr Reason kShared{"used-by-other-functions",
                         "the variable stays Private: a function that was not inlined uses it"};
constexpr Reason kPrivateEscapes{
    "address-escapes",
    "the variable stays Private: its address is used by more than loads and stores"};

void MoveIntoUsers(ir::Module& module, Instruction& variable, const GlobalUses& uses) {
  ForgetDescriptions(module, variable.result, uses);
  variable.operands[0] = Literal(spv::StorageClass::Function);
  variable.type = ir::FunctionPointerType(module, module.Def(variable.type)[1]);
  for (Instruction* chain : uses.chains) {
    chain->type = ir::FunctionPointerType(module, module.Def(chain->type)[1]);
  }
  for (const ir::Function* function : uses.functions) {
    Instruction* own = function == uses.functions.front() ? &variable : module.Clone(variable);
    ir::Builder::AfterPhis(module, *function->blocks.front()).Insert(own);
    if (own == &variable) continue;
    ForEachInstruction(*function, [&](const Instruction& user) {
      for (ir::Operand& operand : user.operands) {
        if (operand.is_id && operand.word == variable.result) operand.word = own->result;
      }
    });
  }
}

// Takes the variables that are in a block now out of the globals and the interfaces.
void ForgetMoved(ir::Module& module) {
  module.EraseRemovedGlobals();
  for (Instruction* entry_point : module.preamble) {
    if (!entry_point->Is(Op::OpEntryPoint)) continue;
    const auto removed =
        std::ranges::remove_if(entry_point->operands, [&](const ir::Operand& each) {
          return each.is_id && module.Def(each.word).block != nullptr;
        });
    entry_point->operands =
        entry_point->operands.first(entry_point->operands.size() - removed.size());
  }
}

}  // namespace

bool Localize(Context& context) {
  ir::Module& module = context.module();
  if (std::ranges::none_of(module.globals, [&](const Instruction* global) {
        return global->Is(Op::OpVariable) && ir::PointsToMatrix(module, *global);
      })) {
    return false;
  }
  bool changed = false;
  for (const auto& [id, uses] : FindGlobalUses(module, spv::StorageClass::Private)) {
    Instruction& variable = module.Def(id);
    if (!ir::PointsToMatrix(module, variable) || uses.functions.empty()) continue;
    const auto is_untyped = [&](const Instruction* chain) {
      return !module.Def(chain->type).Is(Op::OpTypePointer);
    };
    const auto callee = std::ranges::find_if_not(
        uses.functions, [&](const ir::Function* user) { return module.IsEntryPoint(*user); });
    if (uses.escape != nullptr || std::ranges::any_of(uses.chains, is_untyped)) {
      context.Missed(kPrivateEscapes, &variable, uses.escape);
    } else if (callee != uses.functions.end()) {
      context.Missed(kShared, &variable, (*callee)->definition);
    } else if (context.Permit(kLocalized, &variable)) {
      MoveIntoUsers(module, variable, uses);
      changed = true;
    }
  }
  if (changed) ForgetMoved(module);
  return changed;
}

}  // namespace coopt::passes
