#include "src/ir/types.hpp"

#include <algorithm>

#include "src/ir/constants.hpp"

namespace coopt::ir {

bool PointsToMatrix(const Module& module, const Instruction& instruction) {
  if (instruction.type == 0) return false;
  const Instruction& type = module.Def(instruction.type);
  return type.Is(Op::OpTypePointer) && module.Def(type[kPointee]).holds_matrix;
}

const Instruction* FirstMatrixIn(const Module& module, const Instruction* type) {
  while (!IsMatrix(*type)) {
    const auto member = std::ranges::find_if(type->operands, [&](const Operand& operand) {
      return module.Def(operand.word).holds_matrix;
    });
    type = &module.Def(member->word);
  }
  return type;
}

std::optional<Scalar> ScalarOf(const Instruction& type) {
  // FPEncoding's values, which the oldest supported headers do not name.
  constexpr std::uint32_t kBFloat16 = 0, kFloat8E4M3 = 4214, kFloat8E5M2 = 4215;
  if (type.Is(Op::OpTypeBool)) return Scalar::kBool;
  if (type.Is(Op::OpTypeInt)) return IntegerType(type[kWidth], type[kSignedness] != 0);
  if (!type.Is(Op::OpTypeFloat)) return std::nullopt;
  if (type.operands.size() <= kEncoding)
    return ScalarNamed(std::string("f").append(std::to_string(type[kWidth])));
  if (type[kEncoding] == kBFloat16) return Scalar::kBF16;
  if (type[kEncoding] == kFloat8E4M3) return Scalar::kE4M3;
  if (type[kEncoding] == kFloat8E5M2) return Scalar::kE5M2;
  return std::nullopt;
}

std::uint32_t PackedBytes(const Module& module, const Instruction& type) {
  const bool is_vector = type.Is(Op::OpTypeVector);
  if (is_vector && type[kSize] != 2 && type[kSize] != 4) return 0;
  const Instruction& scalar = is_vector ? module.Def(type[kElement]) : type;
  if (!scalar.Is(Op::OpTypeInt) && !scalar.Is(Op::OpTypeFloat)) return 0;
  if (scalar[kWidth] % 8 != 0) return 0;
  return scalar[kWidth] / 8 * (is_vector ? type[kSize] : 1);
}

std::optional<std::uint64_t> MemberCount(const Module& module, const Instruction& aggregate) {
  if (aggregate.Is(Op::OpTypeStruct)) return aggregate.operands.size();
  return ConstantValue(module, aggregate[kLength]);
}

Id MemberType(const Instruction& composite, std::uint32_t index) {
  return composite.Is(Op::OpTypeStruct) ? composite[index] : composite[kElement];
}

bool IsOnlyForStorage(const Module& module, const Instruction& type) {
  const Instruction* number = &type;
  while (number->Is(Op::OpTypeVector) || number->Is(Op::OpTypeMatrix)) {
    number = &module.Def((*number)[kElement]);
  }
  using enum spv::Capability;
  if (number->Is(Op::OpTypeInt) && (*number)[kWidth] < 32) {
    return !module.Declares((*number)[kWidth] == 8 ? Int8 : Int16);
  }
  const bool is_half = number->Is(Op::OpTypeFloat) && (*number)[kWidth] == 16 &&
                       number->operands.size() <= kEncoding;
  return is_half && !module.Declares(Float16);
}

bool CanBePhi(const Instruction& type) {
  switch (type.opcode) {
    case Op::OpTypeBool:
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
    case Op::OpTypeCooperativeMatrixKHR:
    case Op::OpTypeTensorLayoutNV:
    case Op::OpTypeTensorViewNV:
      return true;
    case Op::OpTypePointer:
      return StorageOf(type) == spv::StorageClass::PhysicalStorageBuffer;
    default:
      return false;
  }
}

Id BoolType(Module& module) { return module.Intern(Op::OpTypeBool, 0, {}); }

Id UintType(Module& module) { return module.Intern(Op::OpTypeInt, 0, {Literal(32), Literal(0)}); }

Id FunctionPointerType(Module& module, Id pointee) {
  return module.Intern(Op::OpTypePointer, 0, {Literal(spv::StorageClass::Function), Ref(pointee)});
}

}  // namespace coopt::ir
