// A seed is the multiply-add 0 * 0 + 0, which stands for a fill of zeros (seed.cpp).
#pragma once

#include "src/ir/constants.hpp"

namespace coopt::passes {

// Each accumulator needs its own, so seeds are neither merged nor hoisted.
inline bool IsSeed(const ir::Module& module, const ir::Instruction& each) {
  return each.Is(ir::Op::OpCooperativeMatrixMulAddKHR) && ir::IsZero(module, each[ir::kLeft]) &&
         ir::IsZero(module, each[ir::kRight]) && ir::IsZero(module, each[ir::kAccumulator]);
}

}  // namespace coopt::passes
