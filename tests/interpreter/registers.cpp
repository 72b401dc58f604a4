#include "tests/interpreter/registers.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace coopt::interpreter {

using enum spv::Op;

namespace {

// From an access's memory operands.
Use::Sharing SharingOf(std::span<const std::uint32_t> operands) {
  using Flag = spv::MemoryAccessMask;
  const auto has = [&](Flag any_of) {
    return !operands.empty() && (operands[0] & static_cast<unsigned>(any_of)) != 0;
  };
  if (has(Flag::MakePointerAvailable | Flag::MakePointerVisible)) return Use::kCoherent;
  return has(Flag::NonPrivatePointer) ? Use::kNonPrivate : Use::kPrivate;
}

// A value of `bits` at the address `at`, within the word that holds it.
Cell PartOf(Cell word, Cell at, std::uint32_t bits) {
  return bits == kWordBits || word == kUndefined ? word : Extend(word >> (at % 4 * 8), bits);
}

Cell WithPart(Cell word, Cell at, std::uint32_t bits, Cell part) {
  if (bits == kWordBits) return part;
  if (word == kUndefined || part == kUndefined) return kUndefined;
  return word ^ (PartOf(word, at, bits) ^ Extend(part, bits)) << (at % 4 * 8);
}

}  // namespace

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

Semantics Registers::SemanticsOf(std::span<const Id> ids) const {
  using Bit = spv::MemorySemanticsMask;
  const std::uint32_t bits = code_.Constant(ids[1]);
  if (code_.memory_model != spv::MemoryModel::Vulkan &&
      (bits & static_cast<unsigned>(Bit::MakeAvailable | Bit::MakeVisible)) != 0) {
    throw Violation("semantics that the memory model lacks");
  }
  return {spv::Scope{code_.Constant(ids[0])}, bits};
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
    case OpPtrAccessChain:
      result[0] = Descend(step, lane);
      break;
    case OpLoad:
      Transfer(step, step.result, Use::kRead, lane);
      break;
    case OpStore:
      Transfer(step, operands[1], Use::kWrite, lane);
      break;
    case OpAtomicLoad:
    case OpAtomicStore:
    case OpAtomicIAdd:
      Atomic(step, lane);
      break;
    case OpUConvert:
    case OpSConvert:
      result[0] = Extend(
          Extend(Of(operands[0], lane)[0], code_.BitsOf(operands[0]), step.opcode == OpSConvert),
          code_.BitsOf(step.result));
      break;
    case OpConvertUToPtr:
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
    case OpExtInst: {
      if (operands[1] != GLSLstd450UMin && operands[1] != GLSLstd450UMax) {
        throw Violation("an unknown extended instruction");
      }
      const auto [low, high] = std::minmax({Of(operands[2], lane)[0], Of(operands[3], lane)[0]});
      result[0] = operands[1] == GLSLstd450UMin && high != kUndefined ? low : high;
      break;
    }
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
      TransferMatrix(step, step.result, Use::kRead);
      return true;
    case OpCooperativeMatrixStoreKHR:
      TransferMatrix(step, step.operands[1], Use::kWrite);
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
  const bool steps = chain.opcode == OpPtrAccessChain;
  if (steps) {
    const Cell element = Of(chain.operands[1], lane)[0];
    if (element == kUndefined) return kUndefined;
    offset = element * code_[code_[chain.operands[0]].step.type].array_stride;
  }
  for (const Id id : chain.operands.subspan(steps ? 2 : 1)) {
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

void Registers::Transfer(const Step& access, Id value, Use::Mode mode, std::uint32_t lane) {
  const Cell start = Defined(access.operands[0], lane);
  const std::span<Cell> cells = Of(value, lane);
  const bool reads = mode == Use::kRead;
  if (start >> 32 == 0) {
    Cell* variable = &lanes_[lane][start];
    std::copy_n(reads ? variable : cells.data(), cells.size(), reads ? cells.data() : variable);
    return;
  }
  const Use use{mode, SharingOf(access.operands.subspan(reads ? 1 : 2)), {subgroup_, lane}};
  const std::uint32_t bits = code_.BitsOf(value);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    Cell& word = memory_.Access(start + 4 * i, use);
    if (reads) {
      cells[i] = PartOf(word, start, bits);
    } else {
      word = WithPart(word, start, bits, cells[i]);
    }
  }
}

void Registers::Atomic(const Step& step, std::uint32_t lane) {
  const Cell pointer = Defined(step.operands[0], lane);
  const Semantics semantics = SemanticsOf(step.operands.subspan(1));
  if (semantics.scope == spv::Scope::Subgroup) throw Violation("an unknown scope of an atomic");
  const Accessor self{subgroup_, lane};
  Ordering& ordering = memory_.ordering();
  const bool reads = step.opcode != OpAtomicStore;
  if (reads) {
    Of(step.result, lane)[0] = memory_.Access(pointer, {Use::kRead, Use::kAtomic, self});
    ordering.Receive(self, pointer);
    ordering.Acquire(self, semantics);
  }
  if (step.opcode == OpAtomicLoad) return;
  Cell& word = memory_.Access(pointer, {Use::kWrite, Use::kAtomic, self});
  const Cell value = Of(step.operands[3], lane)[0];
  word = reads ? Calculate(OpIAdd, word, value) : value;
  ordering.Release(self, semantics);
  ordering.Send(self, pointer, reads);
}

void Registers::TransferMatrix(const Step& access, Id matrix, Use::Mode mode) {
  const auto addressing = access.operands.subspan(mode == Use::kRead ? 1 : 2);
  const Cell start = Uniform(access.operands[0]);
  const bool row_major = Uniform(addressing[0]) == 0;
  const std::uint64_t pitch =
      Uniform(addressing[1]) * 4 * code_[code_.TypeOf(access.operands[0]).operands[1]].cells;
  const std::uint32_t bits = code_.BitsOf(matrix);
  const std::uint32_t bytes = bits / 8;
  const Use use{mode, SharingOf(addressing.subspan(2)), {subgroup_, Accessor::kMatrix}};
  if (pitch >> 28 != 0) throw Violation("an access out of bounds");
  for (std::uint32_t column = 0; column < kSide; ++column) {
    for (std::uint32_t row = 0; row < kSide; ++row) {
      const Cell at =
          start + (row_major ? row * pitch + column * bytes : column * pitch + row * bytes);
      Cell& word = memory_.Access(at, use);
      Cell& element = Of(matrix, column)[row];
      if (mode == Use::kWrite) {
        word = WithPart(word, at, bits, element);
      } else {
        element = PartOf(word, at, bits);
      }
    }
  }
}

void Registers::MultiplyAdd(const Step& step) {
  for (std::uint32_t column = 0; column < kSide; ++column) {
    for (std::uint32_t row = 0; row < kSide; ++row) {
      Cell sum = Of(step.operands[2], column)[row];
      for (std::uint32_t k = 0; k < kSide && sum != kUndefined; ++k) {
        const Cell a = Of(step.operands[0], k)[row];
        const Cell b = Of(step.operands[1], column)[k];
        sum = a == kUndefined || b == kUndefined ? kUndefined : (sum + a * b) & 0xFFFFFFFF;
      }
      Of(step.result, column)[row] = sum;
    }
  }
}

}  // namespace coopt::interpreter
