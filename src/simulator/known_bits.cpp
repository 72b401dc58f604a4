#include "src/simulator/known_bits.hpp"

namespace coopt::simulator {
namespace {

constexpr std::uint32_t kDetailBits = 32;
constexpr std::uint64_t kAll = ~std::uint64_t{0};

}  // namespace

std::uint64_t UnknownBitsOf(const Cell& cell, std::uint32_t width) {
  if (cell.is_defined()) return 0;
  if (width <= kDetailBits) return ir::Truncate(~cell.detail, width);
  std::uint64_t unknown = 0;
  for (std::uint32_t i = 0; i < kDetailBits; ++i)
    unknown |= std::uint64_t{~cell.detail >> i & 1} * 3 << 2 * i;
  return unknown;
}

Cell WithUnknownBits(std::uint64_t bits, std::uint64_t unknown, std::uint32_t undefined_by,
                     std::uint32_t width) {
  if (ir::Truncate(unknown, width) == 0) return {bits};
  if (width <= kDetailBits) return {bits, undefined_by, static_cast<std::uint32_t>(~unknown)};
  std::uint32_t known = 0;
  for (std::uint32_t i = 0; i < kDetailBits; ++i)
    known |= ((unknown >> 2 * i & 3) == 0 ? 1U : 0U) << i;
  return {bits, undefined_by, known};
}

std::uint64_t UnknownBitsAfter(Op opcode, const Arguments& arguments,
                               const std::array<std::uint64_t, 4>& unknown, std::uint32_t width) {
  using enum spv::Op;
  const auto [a, b, c, d] = unknown;
  const std::uint64_t left = arguments[0].bits, right = arguments[1].bits;
  // These only move the bits of their first operands, by the amounts that the others give.
  const auto moved = [&](std::size_t count, std::uint64_t doubt) {
    Arguments masks = arguments;
    for (std::size_t i = 0; i < count; ++i) masks[i].bits = unknown[i];
    return doubt != 0 ? kAll
                      : CalculationOf(opcode)(masks, ir::IntegerType(width, false)).value_or(kAll);
  };
  // clang-format off
  switch (opcode) {
    case OpBitwiseAnd: return (a | b) & (a | left) & (b | right);
    case OpBitwiseOr: return (a | b) & (a | ~left) & (b | ~right);
    case OpLogicalAnd: return ((a | left) & (b | right) & 1) != 0 ? kAll : 0;
    case OpLogicalOr: return ((a | ~left) & (b | ~right) & 1) != 0 ? kAll : 0;
    case OpBitwiseXor: case OpNot: return a | b;
    // A carry goes upward only.
    case OpIAdd: case OpISub: case OpSNegate: return (a | b) | (0 - (a | b));
    case OpIMul: {
      const std::uint64_t lowest = (a & (0 - a)) * (b | right) | (b & (0 - b)) * (a | left);
      return lowest | (0 - lowest);
    }
    case OpUConvert: case OpSConvert: case OpBitReverse: case OpShiftLeftLogical: case OpShiftRightLogical:
    case OpShiftRightArithmetic: case OpBitFieldUExtract: case OpBitFieldSExtract: return moved(1, b | c);
    case OpBitFieldInsert: return moved(2, c | d);
    default: return kAll;
  }
  // clang-format on
}

}  // namespace coopt::simulator
