#include "src/ir/constant_builder.hpp"

#include "src/ir/types.hpp"

namespace coopt::ir {

ConstantBuilder::ConstantBuilder(Module& module) : module_(module), uint_(UintType(module)) {}

ConstantBuilder::Value ConstantBuilder::Of(Id constant) {
  if (const auto value = ConstantValue(module_, constant))
    return Uint(static_cast<std::uint32_t>(*value));
  if (module_.Def(constant).type == uint_) return {this, constant};
  return Make(Op::OpIAdd, uint_, {constant, Uint(0).id});
}

ConstantBuilder::Value ConstantBuilder::Less(Value left, Value right, bool is_signed) {
  return Make(is_signed ? Op::OpSLessThan : Op::OpULessThan, BoolType(module_),
              {left.id, right.id});
}

ConstantBuilder::Value ConstantBuilder::Select(Value condition, Value if_true, Value if_false) {
  if (const auto known = ConstantValue(module_, condition.id))
    return *known != 0 ? if_true : if_false;
  return Make(Op::OpSelect, uint_, {condition.id, if_true.id, if_false.id});
}

ConstantBuilder::Value ConstantBuilder::Arithmetic(Op opcode, Value left, Value right) {
  const std::uint64_t neutral = opcode == Op::OpIAdd || opcode == Op::OpISub ? 0 : 1;
  if (ConstantValue(module_, right.id) == neutral) return left;
  return Make(opcode, uint_, {left.id, right.id});
}

ConstantBuilder::Value ConstantBuilder::Make(Op opcode, Id type,
                                             std::initializer_list<Id> operands) {
  std::vector<Operand> words = {Literal(opcode)};
  for (const Id operand : operands) words.push_back(Ref(operand));
  const Instruction operation{.opcode = Op::OpSpecConstantOp, .type = type, .operands = words};
  if (const auto value =
          EvaluateWith(module_, operation, [&](Id id) { return ConstantValue(module_, id); })) {
    return {this, Constant(module_, type, *value)};
  }
  return {this,
          module_.AddGlobal(module_.Create(Op::OpSpecConstantOp, type, module_.NewId(), words))};
}

}  // namespace coopt::ir
