#include "passes/support/total.hpp"

#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {

bool IsTotal(const ir::Module& module, const Instruction& value) {
  const auto right = [&] { return ir::ConstantValue(module, value[ir::kRight]); };
  switch (value.opcode) {
    case Op::OpIAdd:
    case Op::OpISub:
    case Op::OpIMul:
      return !value.decorated;
    case Op::OpBitcast:
    case Op::OpBitwiseAnd:
    case Op::OpCompositeExtract:
    case Op::OpCopyObject:
      return true;
    case Op::OpUDiv:
    case Op::OpSDiv:
      return right() > 0U && right() <= analysis::Range::kMax / 2 &&
             ir::IntegerWidth(module.Def(value.type)) == 32;
    case Op::OpShiftRightLogical:
    case Op::OpShiftRightArithmetic:
      return right() && right() < ir::IntegerWidth(module.Def(value.type));
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
      return std::ranges::all_of(value.operands.subspan(ir::kFirstIndex), [&](ir::Operand index) {
        return ir::ConstantValue(module, index.word).has_value();
      });
    default:
      return false;
  }
}

}  // namespace coopt::passes
