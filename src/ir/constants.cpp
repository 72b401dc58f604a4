#include "src/ir/constants.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace coopt::ir {
namespace {

using Value = std::optional<std::uint64_t>;

// The first two operands, which have `width` bits, read both ways.
struct Arguments {
  std::uint32_t width;
  std::uint64_t a, b;
  std::int64_t signed_a, signed_b;
};

constexpr Value EvaluateSignedDivision(Op opcode, const Arguments& in) {
  const std::int64_t smallest = SignExtend(std::uint64_t{1} << (in.width - 1), in.width);
  if (in.signed_b == 0 || (in.signed_b == -1 && in.signed_a == smallest)) return std::nullopt;
  if (opcode == Op::OpSDiv) return in.signed_a / in.signed_b;
  // Vulkan leaves remainders of negative operands to the driver.
  if (in.signed_a < 0 || in.signed_b < 0) return std::nullopt;
  return in.signed_a % in.signed_b;
}

Value EvaluateGlsl(std::uint32_t number, const Arguments& in) {
  switch (number) {
    case GLSLstd450UMin:
      return std::min(in.a, in.b);
    case GLSLstd450UMax:
      return std::max(in.a, in.b);
    case GLSLstd450SMin:
      return std::min(in.signed_a, in.signed_b);
    case GLSLstd450SMax:
      return std::max(in.signed_a, in.signed_b);
    default:
      return std::nullopt;
  }
}

constexpr Value EvaluateCore(Op opcode, const Arguments& in) {
  const auto [width, a, b, signed_a, signed_b] = in;
  // clang-format off
  switch (opcode) {
    case Op::OpCopyObject: case Op::OpBitcast: case Op::OpUConvert: return a;
    case Op::OpSConvert: return signed_a;
    case Op::OpSNegate: return 0 - a;
    case Op::OpNot: case Op::OpLogicalNot: return ~a;
    case Op::OpIAdd: return a + b;
    case Op::OpISub: return a - b;
    case Op::OpIMul: return a * b;
    case Op::OpUDiv: return b == 0 ? Value() : a / b;
    case Op::OpUMod: return b == 0 ? Value() : a % b;
    case Op::OpSDiv: case Op::OpSRem: case Op::OpSMod: return EvaluateSignedDivision(opcode, in);
    case Op::OpShiftLeftLogical: return b >= width ? Value() : a << b;
    case Op::OpShiftRightLogical: return b >= width ? Value() : a >> b;
    case Op::OpShiftRightArithmetic: return b >= width ? Value() : Value(signed_a >> b);
    case Op::OpBitwiseAnd: case Op::OpLogicalAnd: return a & b;
    case Op::OpBitwiseOr: case Op::OpLogicalOr: return a | b;
    case Op::OpBitwiseXor: return a ^ b;
    case Op::OpIEqual: case Op::OpLogicalEqual: return a == b;
    case Op::OpINotEqual: case Op::OpLogicalNotEqual: return a != b;
    case Op::OpULessThan: return a < b;
    case Op::OpULessThanEqual: return a <= b;
    case Op::OpUGreaterThan: return a > b;
    case Op::OpUGreaterThanEqual: return a >= b;
    case Op::OpSLessThan: return signed_a < signed_b;
    case Op::OpSLessThanEqual: return signed_a <= signed_b;
    case Op::OpSGreaterThan: return signed_a > signed_b;
    case Op::OpSGreaterThanEqual: return signed_a >= signed_b;
    default: return std::nullopt;
  }
  // clang-format on
}

constexpr Arguments kOnes{32, 1, 1, 1, 1};
constexpr auto kIsEvaluated = [] {
  std::array<bool, static_cast<unsigned>(Op::OpNot) + 1> known{};
  for (unsigned opcode = 0; opcode < known.size(); ++opcode) {
    known[opcode] = Op{opcode} == Op::OpSelect || EvaluateCore(Op{opcode}, kOnes).has_value();
  }
  return known;
}();

}  // namespace

SmallVector<Operand, 2> EncodeNumber(const Instruction& type, std::uint64_t bits) {
  const std::uint32_t width = type[kWidth];
  if (width > 32) return {Literal(bits), Literal(bits >> 32)};
  const bool is_signed = type.Is(Op::OpTypeInt) && type[kSignedness] != 0;
  return {is_signed ? Literal(SignExtend(bits, width)) : Literal(Truncate(bits, width))};
}

Id Constant(Module& module, Id type, std::uint64_t bits) {
  const Instruction& definition = module.Def(type);
  if (definition.Is(Op::OpTypeBool)) {
    return module.Intern(bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, type, {});
  }
  const auto words = EncodeNumber(definition, bits);
  if (words.size() == 1) return module.Intern(Op::OpConstant, type, {words[0]});
  return module.Intern(Op::OpConstant, type, {words[0], words[1]});
}

Id UintConstant(Module& module, std::uint32_t value) {
  return Constant(module, UintType(module), value);
}

Id BoolConstant(Module& module, bool value) {
  return Constant(module, BoolType(module), value ? 1 : 0);
}

Id Undef(Module& module, Id type) { return module.Intern(Op::OpUndef, type, {}); }

Id Zero(Module& module, Id type) {
  const Instruction& definition = module.Def(type);
  if (!IsMatrix(definition)) return module.Intern(Op::OpConstantNull, type, {});
  return module.Intern(Op::OpConstantComposite, type,
                       {Ref(Constant(module, definition[kComponent], 0))});
}

bool IsZero(const Module& module, Id id) {
  const auto is_zero = [&](Id part) {
    const Instruction& number = module.Def(part);
    return number.Is(Op::OpConstantNull) ||
           (number.Is(Op::OpConstant) &&
            std::ranges::all_of(number.operands, [](Operand each) { return each.word == 0; }));
  };
  const Instruction& value = module.Def(id);
  if (!value.Is(Op::OpConstantComposite) && !value.Is(Op::OpCompositeConstruct)) return is_zero(id);
  return std::ranges::all_of(value.operands, [&](Operand each) { return is_zero(each.word); });
}

bool IsIntegerArithmetic(const Module& module, const Instruction& instruction) {
  const Op opcode = OperationOf(instruction).opcode;
  const bool known = opcode == Op::OpExtInst
                         ? module.SetOf(instruction) == InstructionSet::kGlsl &&
                               EvaluateGlsl(instruction[kExtendedNumber], kOnes).has_value()
                         : opcode <= Op::OpNot && kIsEvaluated[static_cast<unsigned>(opcode)];
  if (!known) return false;
  const Instruction& type = module.Def(instruction.type);
  const std::uint32_t width = IntegerWidth(type);
  return width == 1 || width >= 32 || (width != 0 && !IsOnlyForStorage(module, type));
}

std::optional<std::uint64_t> Evaluate(const Module& module, const Instruction& instruction,
                                      std::span<const std::uint64_t> values) {
  const auto [opcode, operands] = OperationOf(instruction);
  if (values.empty()) return std::nullopt;
  if (opcode == Op::OpSelect)
    return values.size() == 3 ? values[Arm(values[kCondition] != 0)] : Value();

  const bool is_extended = opcode == Op::OpExtInst;
  const std::uint32_t width =
      IntegerWidth(module.TypeOf(operands[is_extended ? std::size_t{kExtendedLeft} : kLeft].word));
  if (width == 0) return std::nullopt;
  const std::uint64_t second = values.size() > 1 ? values[1] : 0;
  const Arguments in{width, values[0], second, SignExtend(values[0], width),
                     SignExtend(second, width)};
  const Value result =
      is_extended ? EvaluateGlsl(instruction[kExtendedNumber], in) : EvaluateCore(opcode, in);
  if (!result) return std::nullopt;
  return Truncate(*result, IntegerWidth(module.Def(instruction.type)));
}

}  // namespace coopt::ir
