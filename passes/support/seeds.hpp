// A seed is the multiply-add 0 * 0 + 0, which stands for a fill of zeros (seed.cpp).
#pragma once

#include <algorithm>

#include "src/ir/module.hpp"

namespace coopt::passes {

// Whether it is a matrix whose bits are all zero.
inline bool IsZeroFill(const ir::Module& module, ir::Id id) {
  const ir::Instruction& tile = module.Def(id);
  if (!tile.Is(ir::Op::OpConstantComposite) && !tile.Is(ir::Op::OpCompositeConstruct)) return false;
  if (!module.Def(tile.type).Is(ir::Op::OpTypeCooperativeMatrixKHR)) return false;
  const ir::Instruction& number = module.Def(tile[ir::kSource]);
  return number.Is(ir::Op::OpConstantNull) || (number.Is(ir::Op::OpConstant) &&
         std::ranges::all_of(number.operands, [](ir::Operand each) { return each.word == 0; }));
}

// Each accumulator needs its own, so seeds are neither merged nor hoisted.
inline bool IsSeed(const ir::Module& module, const ir::Instruction& each) {
  return each.Is(ir::Op::OpCooperativeMatrixMulAddKHR) && IsZeroFill(module, each[ir::kLeft]) &&
         IsZeroFill(module, each[ir::kRight]) && IsZeroFill(module, each[ir::kAccumulator]);
}

}  // namespace coopt::passes
