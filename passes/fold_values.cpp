// Removes copies and trivial phis, and folds integers and parts of aggregates. Floats and matrices
// are never computed with.

#include "passes/passes.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

Id FoldPhi(ir::Module& module, const analysis::Cfg& cfg, const Instruction& phi) {
  Id only = 0;
  bool skipped = false;
  for (std::size_t i = 0; i < phi.operands.size(); i += 2) {
    const Id value = phi[i];
    if (value == only || value == phi.result) continue;
    if (module.Def(value).Is(Op::OpUndef)) {
      skipped = true;
    } else if (only == 0) {
      only = value;
    } else {
      return 0;
    }
  }
  if (only == 0) return ir::Undef(module, phi.type);
  const Block* home = module.Def(only).block;
  const bool is_at_hand =
      home == nullptr || (home != phi.block && cfg.Dominates(*home, *phi.block));
  return !skipped || is_at_hand ? only : 0;
}

Id FoldExtract(const ir::Module& module, const Instruction& extract) {
  const Instruction& whole = module.Def(extract[0]);
  const Instruction& type = module.Def(whole.type);
  // The one operand of a matrix construct is all of its elements, not the first.
  if (extract.operands.size() != 2 || ir::IsMatrix(type)) return 0;
  if (whole.Is(Op::OpCompositeInsert)) {
    return whole.operands.size() == 3 && whole[2] == extract[1] ? whole[0] : 0;
  }
  if (!whole.Is(Op::OpCompositeConstruct) && !whole.Is(Op::OpConstantComposite)) return 0;
  const bool lists_each =
      ir::IsAggregate(type) || (type.Is(Op::OpTypeVector) && whole.operands.size() == type[1]);
  return lists_each && extract[1] < whole.operands.size() ? whole[extract[1]] : 0;
}

// The simpler value that the instruction equals, or 0.
Id Fold(ir::Module& module, const analysis::Cfg& cfg, const Instruction& instruction) {
  const auto constant = [&](Id id) { return ir::ConstantValue(module, id); };
  switch (instruction.opcode) {
    case Op::OpCopyObject:
      return instruction[0];
    case Op::OpPhi:
      return FoldPhi(module, cfg, instruction);
    case Op::OpCompositeExtract:
      return FoldExtract(module, instruction);
    case Op::OpSelect: {
      const auto condition = constant(instruction[0]);
      return condition ? instruction[*condition != 0 ? 1 : 2] : 0;
    }
    default: {
      const auto value = ir::EvaluateWith(module, instruction, constant);
      return value ? ir::Constant(module, instruction.type, *value) : 0;
    }
  }
}

}  // namespace

bool FoldValues(FunctionAnalyses& analyses) {
  ir::Module& module = analyses.module();
  const analysis::Cfg& cfg = analyses.cfg();
  bool changed = false;
  // Only a phi can use a value that comes later, so only a phi can call for another sweep.
  for (bool again = true; again;) {
    again = false;
    for (Instruction* instruction : cfg.instructions()) {
      if (instruction->removed || instruction->result == 0) continue;
      if (changed) ir::ResolveOperands(module, *instruction);
      const Id simpler = Fold(module, cfg, *instruction);
      if (simpler == 0 || ir::IsMarkedNonUniform(module, *instruction)) continue;
      ir::Replace(*instruction, ir::Resolve(module, simpler));
      changed = true;
    }
    for (const Loop& loop : cfg.constructs()) {
      if (!changed || !loop.is_loop()) continue;
      for (Instruction* phi : loop.header->phis()) {
        if (phi->removed || ir::IsMarkedNonUniform(module, *phi)) continue;
        ir::ResolveOperands(module, *phi);
        again |= FoldPhi(module, cfg, *phi) != 0;
      }
    }
  }
  if (changed) analyses.Commit();
  return changed;
}

}  // namespace coopt::passes
