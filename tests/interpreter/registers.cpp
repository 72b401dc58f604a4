#include "tests/interpreter/registers.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace coopt::interpreter {

using enum spv::Op;

Registers::Registers(const Code& code, Memory& memory, std::uint32_t subgroup)
    : code_(code), memory_(memory), subgroup_(subgroup) {
  lanes_.fill(code.first_registers);
}

Cell Registers::Defined(Id id, std::uint32_t lane) {
  if (Of(id, lane)[0] == kUndefined) throw Violation("an undefined address or condition");
  return Of(id, lane)[0];
}

Cell Registers::Uniform(Id id) {
  for (std::uint32_t lane = 1; lane < kLanes; ++lane) {
    if (Of(id, lane)[0] != Of(id, 0)[0]) throw Violation("a matrix operand that is not uniform");
  }
  return Defined(id, 0);
}

std::span<Cell> Registers::Declare(const Step& variable, std::uint32_t lane) {
  const std::uint32_t first = code_[variable.result].at + 1;
  Of(variable.result, lane)[0] = Pointer(0, first);
  const auto contents = std::span(lanes_[lane])
                            .subspan(first, code_[code_.TypeOf(variable.result).operands[1]].cells);
  std::ranges::fill(contents, kUndefined);
  if (variable.operands.size() > 1)
    std::ranges::copy(Of(variable.operands[1], lane), contents.begin());
  return contents;
}

void Registers::Execute(const Step& step, std::uint32_t lane) {
  const auto& operands = step.operands;
  const std::span<Cell> result = Of(step.result, lane);
  switch (step.opcode) {
    case OpUndef:
      break;
    case OpVariable:
      Declare(step, lane);
      break;
    case OpAccessChain:
      result[0] = Descend(step, lane);
      break;
    case OpLoad:
      Transfer(operands[0], step.result, Memory::kRead, lane);
      break;
    case OpStore:
      Transfer(operands[0], operands[1], Memory::kWrite, lane);
      break;
    case OpAtomicIAdd: {
      Cell& word = memory_.Access(Defined(operands[0], lane), Memory::kAtomic, {subgroup_, lane});
      result[0] = word;
      word = Calculate(OpIAdd, word, Of(operands[3], lane)[0]);
      break;
    }
    case OpCopyObject:
    case OpCopyLogical:
    case OpCompositeConstruct: {
      auto next = result.begin();
      for (const Id part : operands) next = std::ranges::copy(Of(part, lane), next).out;
      std::fill(next, result.end(), result[0]);
      break;
    }
    case OpCompositeExtract:
      std::copy_n(
          &Of(operands[0], lane)[OffsetOfPart(code_[operands[0]].step.type, operands.subspan(1))],
          result.size(), result.begin());
      break;
    case OpCompositeInsert:
      std::ranges::copy(Of(operands[1], lane), result.begin());
      std::ranges::copy(Of(operands[0], lane),
                        &result[OffsetOfPart(step.type, operands.subspan(2))]);
      break;
    case OpSelect:
      std::ranges::copy(Of(operands[Defined(operands[0], lane) != 0 ? 1 : 2], lane),
                        result.begin());
      break;
    case OpCooperativeMatrixLengthKHR:
      result[0] = kSide;
      break;
    case OpExtInst:
      if (operands[1] != GLSLstd450UMin) throw Violation("an unknown extended instruction");
      result[0] = std::min(Defined(operands[2], lane), Defined(operands[3], lane));
      break;
    default:
      Compute(step, lane);
  }
}

void Registers::Compute(const Step& step, std::uint32_t lane) {
  if (step.type == 0 || step.operands.empty()) Calculate(step.opcode, 1, 1);  // It objects.
  const bool scales = step.opcode == OpMatrixTimesScalar;
  const std::span<Cell> result = Of(step.result, lane);
  const std::span<Cell> left = Of(step.operands.front(), lane);
  const std::span<Cell> right = Of(step.operands.back(), lane);
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = Calculate(scales ? OpIMul : step.opcode, left[i], right[scales ? 0 : i]);
  }
}

bool Registers::ExecuteTogether(const Step& step) {
  switch (step.opcode) {
    case OpCooperativeMatrixLoadKHR:
      TransferMatrix(step, step.result, Memory::kRead);
      return true;
    case OpCooperativeMatrixStoreKHR:
      TransferMatrix(step, step.operands[1], Memory::kWrite);
      return true;
    case OpCooperativeMatrixMulAddKHR:
      MultiplyAdd(step);
      return true;
    case OpMatrixTimesScalar:
      Uniform(step.operands[1]);
      return false;
    case OpCompositeConstruct:
      if (code_[step.type].step.opcode == OpTypeCooperativeMatrixKHR) Uniform(step.operands[0]);
      return false;
    default:
      return false;
  }
}

// An index out of range makes a pointer that must not be used.
Cell Registers::Descend(const Step& chain, std::uint32_t lane) {
  const Cell base = Of(chain.operands[0], lane)[0];
  Id type = code_.TypeOf(chain.operands[0]).operands[1];
  std::uint64_t offset = 0;
  for (const Id id : chain.operands.subspan(1)) {
    if (Of(id, lane)[0] >= code_.MemberCount(type)) return kUndefined;
    const auto index = static_cast<std::uint32_t>(Of(id, lane)[0]);
    offset += base >> 32 == 0 ? code_.CellOffset(type, index) : code_.ByteOffset(type, index);
    type = code_.MemberType(type, index);
  }
  return base == kUndefined || offset >> 31 != 0 ? kUndefined : base + offset;
}

std::uint32_t Registers::OffsetOfPart(Id type, std::span<const std::uint32_t> path) const {
  std::uint32_t offset = 0;
  for (const std::uint32_t index : path) {
    if (index >= code_.MemberCount(type)) throw Violation("an element out of bounds");
    offset += code_.CellOffset(type, index);
    type = code_.MemberType(type, index);
  }
  return offset;
}

void Registers::Transfer(Id pointer, Id value, Memory::Mode mode, std::uint32_t lane) {
  const Cell start = Defined(pointer, lane);
  const std::span<Cell> cells = Of(value, lane);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    Cell& place = start >> 32 == 0 ? lanes_[lane][start + i]
                                   : memory_.Access(start + 4 * i, mode, {subgroup_, lane});
    if (mode == Memory::kRead) {
      cells[i] = place;
    } else {
      place = cells[i];
    }
  }
}

void Registers::TransferMatrix(const Step& access, Id matrix, Memory::Mode mode) {
  const auto addressing = access.operands.subspan(mode == Memory::kRead ? 1 : 2);
  const Cell start = Uniform(access.operands[0]);
  const bool row_major = Uniform(addressing[0]) == 0;
  const std::uint64_t pitch =
      Uniform(addressing[1]) * 4 * code_[code_.TypeOf(access.operands[0]).operands[1]].cells;
  const std::uint32_t bytes = code_[code_.TypeOf(matrix).operands[0]].step.operands[0] / 8;
  if (pitch >> 28 != 0) throw Violation("an access out of bounds");
  for (std::uint32_t column = 0; column < kSide; ++column) {
    for (std::uint32_t row = 0; row < kSide; ++row) {
      const Cell at =
          start + (row_major ? row * pitch + column * bytes : column * pitch + row * bytes);
      Cell& word = memory_.Access(at, mode, {subgroup_, Accessor::kMatrix});
      Cell& element = Of(matrix, column)[row];
      if (mode == Memory::kWrite) {
        word = element;
      } else {
        element = bytes == 4 || word == kUndefined ? word : word >> (at % 4 * 8) & 0xFF;
      }
    }
  }
}

void Registers::MultiplyAdd(const Step& step) {
  for (std::uint32_t column = 0; column < kSide; ++column) {
    for (std::uint32_t row = 0; row < kSide; ++row) {
      Cell sum = Of(step.operands[2], column)[row];
      for (std::uint32_t k = 0; k < kSide; ++k) {
        sum = Calculate(
            OpIAdd, sum,
            Calculate(OpIMul, Of(step.operands[0], k)[row], Of(step.operands[1], column)[k]));
      }
      Of(step.result, column)[row] = sum;
    }
  }
}

}  // namespace coopt::interpreter
