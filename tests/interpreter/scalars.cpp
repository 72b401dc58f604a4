#include "tests/interpreter/scalars.hpp"

#include <bit>
#include <string>

#include "tests/interpreter/interpreter.hpp"

namespace coopt::interpreter {

Cell Calculate(spv::Op opcode, Cell left, Cell right) {
  using enum spv::Op;
  const bool divides = opcode == OpUDiv || opcode == OpUMod;
  if (divides && (right == 0 || right == kUndefined)) throw Violation("a division by zero");
  if (left == kUndefined || right == kUndefined) return kUndefined;
  const auto a = static_cast<std::uint32_t>(left);
  const auto b = static_cast<std::uint32_t>(right);
  const auto i = static_cast<std::int32_t>(a);
  const auto j = static_cast<std::int32_t>(b);
  const auto x = std::bit_cast<float>(a);
  const auto y = std::bit_cast<float>(b);
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  // clang-format off
  switch (opcode) {
    case OpBitcast: return a;
    case OpIAdd: return a + b;
    case OpISub: return a - b;
    case OpIMul: return Cell{a} * b & 0xFFFFFFFF;
    case OpUDiv: return a / b;
    case OpUMod: return a % b;
    case OpShiftLeftLogical: return b < 32 ? a << b : kUndefined;
    case OpShiftRightLogical: return b < 32 ? a >> b : kUndefined;
    case OpBitwiseAnd: case OpLogicalAnd: return a & b;
    case OpBitwiseOr: case OpLogicalOr: return a | b;
    case OpBitwiseXor: return a ^ b;
    case OpLogicalNot: return a == 0;
    case OpIEqual: case OpLogicalEqual: return a == b;
    case OpINotEqual: case OpLogicalNotEqual: return a != b;
    case OpULessThan: return a < b;
    case OpULessThanEqual: return a <= b;
    case OpUGreaterThan: return a > b;
    case OpUGreaterThanEqual: return a >= b;
    case OpSLessThan: return i < j;
    case OpSLessThanEqual: return i <= j;
    case OpSGreaterThan: return i > j;
    case OpSGreaterThanEqual: return i >= j;
    case OpConvertUToF: return bits(static_cast<float>(a));
    case OpConvertFToU: return x >= 0 && x < 0x1p32F ? static_cast<std::uint32_t>(x) : kUndefined;
    case OpFAdd: return bits(x + y);
    case OpFSub: return bits(x - y);
    case OpFMul: return bits(x * y);
    case OpFDiv: return bits(x / y);
    default: throw Violation("unknown opcode " + std::to_string(static_cast<unsigned>(opcode)));
  }
  // clang-format on
}

Cell Extend(Cell value, std::uint32_t bits, bool is_signed) {
  if (value == kUndefined) return kUndefined;
  const std::uint32_t spare = kWordBits - bits;
  const std::uint32_t high = static_cast<std::uint32_t>(value) << spare;
  return is_signed ? static_cast<std::uint32_t>(static_cast<std::int32_t>(high) >> spare)
                   : high >> spare;
}

}  // namespace coopt::interpreter
