// An instruction, ready to run.
#pragma once

#include "src/simulator/types.hpp"

namespace coopt::simulator {

// An operand or a result. As there is no recursion, each value has a fixed place.
struct Value {
  // A value's first register, the first step of a block or function, or a literal.
  std::uint32_t at;
  const Type* type;  // Of a value, or the type that the operand names. Void for the others.
};

constexpr bool IsAtomic(Op opcode) {
  return (opcode >= Op::OpAtomicLoad && opcode <= Op::OpAtomicXor) ||
         opcode == Op::OpAtomicFAddEXT || opcode == Op::OpAtomicFMinEXT ||
         opcode == Op::OpAtomicFMaxEXT;
}

struct Step {
  // Which part of the interpreter runs it.
  enum Kind : std::uint8_t {
    kValue,
    kPhi,
    kBranch,
    kCall,
    kBarrier,
    kAtomic,
    kAccess,
    kGroup,
    kTensorSetup,
    kOnElements,  // Each invocation needs to know which elements of a matrix it holds.
    kOnMatrices,  // It needs matrices as wholes.
  };

  Op opcode = Op::OpNop;
  std::uint32_t index = 0;  // Among all steps.
  const ir::Instruction* source = nullptr;
  Value result;
  std::vector<Value> operands;
  std::vector<Leaf> leaves;  // Of the value that it loads from memory, or stores there.
  std::vector<Leaf> runs;    // The same, with neighbors joined.
  Kind kind = kValue;
  std::uint32_t loop = 0;       // The innermost of the code's loops that holds it.
  bool names_variable = false;  // Its first operand is a variable that lies in registers.
  bool involves_matrix = false;
  bool spans_workgroup = false;    // Such a matrix is of that scope.
  bool saturates = false;          // A conversion to fp8 that stops at the largest number.
  const char* obstacle = nullptr;  // Why it is refused, once it is reached.

  const Value& operator[](std::size_t operand) const {
    if (operand >= operands.size()) ir::ThrowMissingOperand();
    return operands[operand];
  }
  template <std::signed_integral Number>
  const Value& operator[](Number) const = delete;
  std::span<const Value> From(std::size_t operand) const {
    return std::span(operands).subspan(std::min(operand, operands.size()));
  }
  // An optional mask, which is 0 if it is left out.
  std::uint32_t MaskAt(std::size_t operand) const {
    return operand < operands.size() ? operands[operand].at : 0;
  }
  bool Is(Op other) const { return opcode == other; }
  bool is_control_barrier() const { return kind == kBarrier && !Is(Op::OpMemoryBarrier); }
  bool divides_integers() const {
    return opcode >= Op::OpUDiv && opcode <= Op::OpSMod && !Is(Op::OpFDiv);
  }
  bool addresses_tensor() const {
    return Is(Op::OpCooperativeMatrixLoadTensorNV) || Is(Op::OpCooperativeMatrixStoreTensorNV);
  }
};

}  // namespace coopt::simulator
