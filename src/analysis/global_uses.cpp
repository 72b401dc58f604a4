#include "src/analysis/global_uses.hpp"

#include "src/analysis/opcodes.hpp"

namespace coopt::analysis {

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
      if (function != nullptr && BaseOperand(user.opcode) == i) {
        owners[user.result] = uses;
        uses->chains.push_back(&user);
      } else if (i == ir::kPointer && ViewAccess(module, user)) {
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
    if (global->Is(Op::OpVariable) && spv::StorageClass{(*global)[ir::kStorage]} == storage) {
      owners[global->result] = &variables[global->result];
    }
  }
  if (variables.empty()) return variables;
  for (Instruction* instruction : module.epilogue) visit(*instruction, nullptr);
  for (ir::Function& function : module.functions) {
    for (Instruction* instruction : function.prologue) visit(*instruction, nullptr);
    // Phis come last, as they may name a chain that is defined later.
    for (const bool phis : {false, true}) {
      for (const Block* block : function.all_blocks()) {
        const std::span all(block->instructions);
        for (Instruction* instruction : phis ? block->phis() : all.subspan(block->phis().size())) {
          visit(*instruction, &function);
        }
      }
    }
  }
  return variables;
}

}  // namespace coopt::analysis
