#include "src/analysis/rounding.hpp"

#include <algorithm>

#include "src/ir/types.hpp"

namespace coopt::analysis {

using ir::Op;

bool IsFloatType(const ir::Module& module, ir::Id type) {
  if (type == 0) return false;
  const ir::Instruction* part = &module.Def(type);
  while (part->Is(Op::OpTypeVector) || part->Is(Op::OpTypeMatrix) || ir::IsMatrix(*part))
    part = &module.Def((*part)[ir::kElement]);
  return part->Is(Op::OpTypeFloat);
}

bool MayRound(const ir::Module& module, const ir::Instruction& instruction) {
  const Op opcode = instruction.opcode;
  const bool only_moves_bits =
      (opcode >= Op::OpVectorExtractDynamic && opcode <= Op::OpTranspose) ||
      opcode == Op::OpBitcast || opcode == Op::OpSelect || opcode == Op::OpPhi ||
      opcode == Op::OpLoad || opcode == Op::OpUndef;
  // Constants are evaluated once.
  if (only_moves_bits || instruction.block == nullptr) return false;
  if (IsFloatType(module, instruction.type)) return true;
  // Some of these pack floats into an integer, or return a struct.
  return opcode == Op::OpExtInst &&
         std::ranges::any_of(instruction.operands, [&](const ir::Operand& operand) {
           return operand.is_id && IsFloatType(module, module.Def(operand.word).type);
         });
}

}  // namespace coopt::analysis
