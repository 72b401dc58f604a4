// Makes a Private matrix variable a Function one, where only the entry points' own code uses it.
//
//   Tile sum;                       void main() {
//   void main() { sum = ...; }        Tile sum; sum = ...; }
//
// Nothing calls an entry point, so a variable of its own lives as long as a Private one does, and
// starts from the same initializer. Only loads, stores and chains use it, so no pointer to it can
// reach code that expects the old storage class.

#include "passes/passes.hpp"
#include "passes/support/descriptions.hpp"
#include "src/analysis/global_uses.hpp"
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

void MoveIntoUsers(ir::Module& module, Instruction& variable, const analysis::GlobalUses& uses) {
  ForgetDescriptions(module, variable.result, uses);
  variable.operands[ir::kStorage] = Literal(spv::StorageClass::Function);
  variable.type = ir::FunctionPointerType(module, module.Def(variable.type)[ir::kPointee]);
  for (Instruction* chain : uses.chains) {
    chain->type = ir::FunctionPointerType(module, module.Def(chain->type)[ir::kPointee]);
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

// Takes the variables that are in a block now out of the interfaces.
void ForgetMoved(ir::Module& module) {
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

using Localizable = std::map<Id, analysis::GlobalUses>;

Localizable FindLocalizable(Context& context) {
  ir::Module& module = context.module();
  if (std::ranges::none_of(module.globals, [&](const Instruction* global) {
        return global->Is(Op::OpVariable) && ir::PointsToMatrix(module, *global);
      })) {
    return {};
  }
  Localizable plan;
  for (auto& [id, uses] : analysis::FindGlobalUses(module, spv::StorageClass::Private)) {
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
      plan[id] = std::move(uses);
    }
  }
  return plan;
}

void MoveVariables(ir::Module& module, const Localizable& plan) {
  for (const auto& [id, uses] : plan) MoveIntoUsers(module, module.Def(id), uses);
  ForgetMoved(module);
}

}  // namespace

void Localize(ModuleSteps& steps) { steps.Run(Step{"localize", FindLocalizable, MoveVariables}); }

}  // namespace coopt::passes
