// Arithmetic on 32-bit constants and specialization constants. What is known is folded at once, and
// the rest becomes OpSpecConstantOp, which the driver folds.
#pragma once

#include "src/ir/constants.hpp"

namespace coopt::ir {

class ConstantBuilder {
 public:
  // An unsigned integer, or the boolean that Less gives.
  struct Value {
    ConstantBuilder* builder;
    Id id;

    Value operator+(Value other) const { return builder->Arithmetic(Op::OpIAdd, *this, other); }
    Value operator-(Value other) const { return builder->Arithmetic(Op::OpISub, *this, other); }
    Value operator*(Value other) const { return builder->Arithmetic(Op::OpIMul, *this, other); }
    Value operator/(Value other) const { return builder->Arithmetic(Op::OpUDiv, *this, other); }
  };

  explicit ConstantBuilder(Module& module);

  Value Uint(std::uint32_t value) { return {this, Constant(module_, uint_, value)}; }
  // A constant of either signedness.
  Value Of(Id constant);
  Value Less(Value left, Value right, bool is_signed = false);
  Value Select(Value condition, Value if_true, Value if_false);
  Value Min(Value a, Value b) { return Select(Less(a, b), a, b); }
  Value Max(Value a, Value b) { return Select(Less(a, b), b, a); }

 private:
  Value Arithmetic(Op opcode, Value left, Value right);
  Value Make(Op opcode, Id type, std::initializer_list<Id> operands);

  Module& module_;
  Id uint_;
};

}  // namespace coopt::ir
