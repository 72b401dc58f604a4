#include "passes/global_uses.hpp"

namespace coopt::passes {

void ForgetDescriptions(ir::Module& module, Id variable, const GlobalUses& uses) {
  for (Instruction* description : uses.descriptions) {
    Instruction* none = module.Create(Op::OpExtInst, description->type, module.NewId(),
                                      {description->operands[0], Literal(ir::DebugOp::kInfoNone)});
    module.globals.insert(std::ranges::find(module.globals, description), none);
    for (ir::Operand& operand : description->operands) {
      if (operand.is_id && operand.word == variable) operand.word = none->result;
    }
  }
}

std::map<Id, GlobalUses> FindGlobalUses(ir::Module& module, spv::StorageClass storage) {
  std::map<Id, GlobalUses> variables;
  std::vector<GlobalUses*> owners(module.bound());
  const auto visit = [&](Instruction& user, ir::Function* function) {
    for (std::size_t i = 0; i < user.operands.size(); ++i) {
      GlobalUses* uses = user.operands[i].is_id ? owners.at(user[i]) : nullptr;
      if (uses == nullptr) continue;
      if (function != nullptr && (uses->functions.empty() || uses->functions.back() != function)) {
        uses->functions.push_back(function);
      }
      if (function != nullptr && analysis::BaseOperand(user.opcode) == i) {
        owners[user.result] = uses;
        uses->chains.push_back(&user);
      } else if (i == 0 && analysis::ViewAccess(module, user)) {
        uses->accesses.push_back(&user);
      } else if (function == nullptr && module.IsDebug(user, ir::DebugOp::kGlobalVariable)) {
        uses->descriptions.push_back(&user);
      } else {
        uses->escape = &user;
      }
    }
  };

  for (Instruction* global : module.globals) {
    visit(*global, nullptr);
    if (global->Is(Op::OpVariable) && spv::StorageClass{(*global)[0]} == storage) {
      owners[global->result] = &variables[global->result];
    }
  }
  if (variables.empty()) return variables;
  for (Instruction* instruction : module.epilogue) visit(*instruction, nullptr);
  for (ir::Function& function : module.functions) {
    for (Instruction* instruction : function.prologue) visit(*instruction, nullptr);
    // Phis come last, as they may name a chain that is defined later.
    for (const bool phis : {false, true}) {
      for (const Block* block : function.blocks) {
        const std::span all(block->instructions);
        for (Instruction* instruction : phis ? block->phis() : all.subspan(block->phis().size())) {
          visit(*instruction, &function);
        }
      }
    }
  }
  return variables;
}

}  // namespace coopt::passes
