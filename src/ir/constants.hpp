// Reading, making and computing constants. Only integers and booleans are ever computed with.
// Their values are held zero-extended.
#pragma once

#include "src/ir/small_vector.hpp"
#include "src/ir/types.hpp"

namespace coopt::ir {

constexpr std::uint64_t Truncate(std::uint64_t value, std::uint32_t width) {
  return width >= 64 ? value : value & ((std::uint64_t{1} << width) - 1);
}

constexpr std::int64_t SignExtend(std::uint64_t value, std::uint32_t width) {
  return static_cast<std::int64_t>(value << (64 - width)) >> (64 - width);
}

inline bool IsSpecConstant(const Instruction& value) {
  return value.opcode >= Op::OpSpecConstantTrue && value.opcode <= Op::OpSpecConstantOp;
}

// Empty for a specialization constant: its default means nothing.
[[gnu::always_inline]] inline std::optional<std::uint64_t> ConstantValue(const Module& module,
                                                                         Id id) {
  const Instruction& constant = module.Def(id);
  if (constant.Is(Op::OpConstantTrue)) return 1;
  if (constant.Is(Op::OpConstantFalse)) return 0;
  if (!constant.Is(Op::OpConstant) && !constant.Is(Op::OpConstantNull)) return std::nullopt;
  const std::uint32_t width = IntegerWidth(module.Def(constant.type));
  if (width == 0) return std::nullopt;
  if (constant.Is(Op::OpConstantNull)) return 0;
  return Truncate(constant[kLowWord] | (width > 32 ? std::uint64_t{constant[kHighWord]} << 32 : 0),
                  width);
}

// The literal words of a number of this type.
SmallVector<Operand, 2> EncodeNumber(const Instruction& type, std::uint64_t bits);

// A boolean, or a number with these bits.
Id Constant(Module& module, Id type, std::uint64_t bits);
Id UintConstant(Module& module, std::uint32_t value);
Id BoolConstant(Module& module, bool value);
Id Undef(Module& module, Id type);
// For a matrix this is a fill, since drivers and spirv-opt crash on a null one.
Id Zero(Module& module, Id type);

// Whether it is a constant number, or a vector or matrix of them, whose bits are all zero.
bool IsZero(const Module& module, Id id);

// An instruction, or an OpSpecConstantOp, seen as an operation on values.
struct Operation {
  Op opcode;
  std::span<const Operand> operands;
};
inline Operation OperationOf(const Instruction& instruction) {
  if (!instruction.Is(Op::OpSpecConstantOp)) return {instruction.opcode, instruction.operands};
  return {static_cast<Op>(instruction[kSpecOpcode]), instruction.operands.subspan(kSpecOpcode + 1)};
}

// Computes an instruction from the values of its id operands, in order. Empty if it is not integer
// or boolean arithmetic, or if SPIR-V leaves the result undefined.
std::optional<std::uint64_t> Evaluate(const Module& module, const Instruction& instruction,
                                      std::span<const std::uint64_t> values);

// Whether Evaluate knows the opcode, and the result is an integer or boolean that can be a
// constant.
bool IsIntegerArithmetic(const Module& module, const Instruction& instruction);

// Evaluates with `value_of(id)`, an optional, giving the operands.
template <typename ValueOf>
std::optional<std::uint64_t> EvaluateWith(const Module& module, const Instruction& instruction,
                                          ValueOf value_of) {
  if (instruction.type == 0 || IntegerWidth(module.Def(instruction.type)) == 0 ||
      !IsIntegerArithmetic(module, instruction)) {
    return std::nullopt;
  }
  std::array<std::uint64_t, 3> values{};
  std::size_t count = 0;
  for (const Operand& operand :
       instruction.operands.subspan(instruction.Is(Op::OpExtInst) ? kSet + 1 : 0)) {
    if (!operand.is_id) continue;
    const std::optional<std::uint64_t> value = value_of(operand.word);
    if (!value || count == values.size()) return std::nullopt;
    values[count++] = *value;
  }
  return Evaluate(module, instruction, {values.data(), count});
}

}  // namespace coopt::ir
