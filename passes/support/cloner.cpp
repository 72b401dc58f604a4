#include "passes/support/cloner.hpp"

namespace coopt::passes {

ir::Id& Cloner::SlotOf(ir::Id id) {
  const ir::Instruction& original = module_.Def(id);
  return IsNumbered(original) ? by_rank_[RankOf(original)] : others_[id];
}

void Cloner::Substitute(ir::Id original, ir::Id copy) {
  ir::Id& slot = SlotOf(original);
  if (!scopes_.empty()) undo_.emplace_back(original, slot);
  slot = copy;
}

ir::Instruction* Cloner::Clone(const ir::Instruction& original) {
  ir::Instruction* copy = module_.Clone(original);
  if (original.result != 0) Substitute(original.result, copy->result);
  return copy;
}

void Cloner::RemapOperands(ir::Instruction& instruction) const {
  for (ir::Operand& operand : instruction.operands) {
    if (operand.is_id) operand.word = CopyOf(operand.word);
  }
}

void Cloner::CloseScope() {
  for (; undo_.size() > scopes_.back(); undo_.pop_back()) {
    SlotOf(undo_.back().first) = undo_.back().second;
  }
  scopes_.pop_back();
}

}  // namespace coopt::passes
