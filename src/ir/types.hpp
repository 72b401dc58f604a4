// Questions about types.
#pragma once

#include "src/ir/module.hpp"
#include "src/ir/scalar.hpp"

namespace coopt::ir {

inline bool IsMatrix(const Instruction& type) { return type.Is(Op::OpTypeCooperativeMatrixKHR); }
inline bool IsAggregate(const Instruction& type) {
  return type.Is(Op::OpTypeArray) || type.Is(Op::OpTypeStruct);
}
inline bool IsPointer(const Instruction& type) {
  return type.Is(Op::OpTypePointer) || type.Is(Op::OpTypeUntypedPointerKHR);
}
inline spv::StorageClass StorageOf(const Instruction& pointer_type) {
  return spv::StorageClass{pointer_type[kStorage]};
}

// Whether the instruction's result is or contains a matrix.
inline bool YieldsMatrix(const Module& module, const Instruction& instruction) {
  return instruction.type != 0 && module.Def(instruction.type).holds_matrix;
}

// Whether its result points to something that is or contains a matrix.
bool PointsToMatrix(const Module& module, const Instruction& instruction);

// For a type that is or contains a matrix.
const Instruction* FirstMatrixIn(const Module& module, const Instruction* type);

// The type of the matrix that an instruction yields or takes, or null. Such an instruction needs
// all invocations of the matrix's scope to be active, or none.
inline const Instruction* MatrixTypeUsedBy(const Module& module, const Instruction& instruction) {
  const Instruction* type = nullptr;
  switch (instruction.opcode) {
    case Op::OpStore:
    case Op::OpCooperativeMatrixStoreKHR:
    case Op::OpCooperativeMatrixStoreTensorNV:
      type = &module.TypeOf(instruction[kStored]);
      break;
    case Op::OpCompositeExtract:
      type = &module.TypeOf(instruction[kComposite]);
      break;
    case Op::OpReturnValue:
      type = &module.TypeOf(instruction[kReturned]);
      break;
    case Op::OpUndef:
      return nullptr;
    default:
      if (instruction.type == 0) return nullptr;
      type = instruction.Is(kOpArrayFromMatrix) || instruction.Is(kOpMatrixGetCoordinate)
                 ? &module.TypeOf(instruction[kSource])
                 : &module.Def(instruction.type);
  }
  return type->holds_matrix ? FirstMatrixIn(module, type) : nullptr;
}

// 1 for bool, the width of an integer, and 0 for any other type.
inline std::uint32_t IntegerWidth(const Instruction& type) {
  if (type.Is(Op::OpTypeInt)) return type[kWidth] <= 64 ? type[kWidth] : 0;
  return type.Is(Op::OpTypeBool) ? 1 : 0;
}

// Empty for any type but a boolean or a number of a known format.
std::optional<Scalar> ScalarOf(const Instruction& type);

// The size of a number, or of a vector of two or four. Other types have no size to rely on: 0.
std::uint32_t PackedBytes(const Module& module, const Instruction& type);

// The number of members of a struct, or of an array whose length is a known constant.
std::optional<std::uint64_t> MemberCount(const Module& module, const Instruction& aggregate);
Id MemberType(const Instruction& composite, std::uint32_t index);

// Whether it is, or is made of, an 8- or 16-bit number that the module may only load, store and
// convert. Such a type has no constants and no phis.
bool IsOnlyForStorage(const Module& module, const Instruction& type);

// Whether OpPhi may yield this type, on every driver.
bool CanBePhi(const Instruction& type);

Id BoolType(Module& module);
Id UintType(Module& module);
Id FunctionPointerType(Module& module, Id pointee);

}  // namespace coopt::ir
