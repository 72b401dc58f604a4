// Variables, pointers, loads, stores and atomics, of each invocation by itself.

#include <spirv/unified1/GLSL.std.450.h>

#include <utility>

#include "src/simulator/numbers.hpp"
#include "src/simulator/turn.hpp"

namespace coopt::simulator {
namespace {

void Declare(const Turn& turn) {
  const Step& step = turn.step;
  const Value contents = {step.result.at + 1, step.result.type->element};
  if (contents.type == nullptr || contents.type->obstacle != nullptr) return;
  if (step.operands.size() > ir::kInitializer) {
    turn.registers.Copy(step[ir::kInitializer], contents, turn.active);
  } else {
    turn.registers.Fill(contents.at, contents.type->cells, {0, Cell::kUnwritten}, turn.active);
  }
}

// An index out of range is no fault until the pointer is used.
void Descend(const Turn& turn, Cell& pointer, const Type*& type, std::int64_t index,
             bool is_in_array) {
  const Type& whole = *type;
  const bool is_struct = whole.opcode == Op::OpTypeStruct;
  const bool is_in_range = index >= 0 && static_cast<std::uint64_t>(index) < whole.count;
  const Part part = whole.PartAt(is_struct ? index : 0);
  type = part.type;
  if (!is_in_range && whole.count != Type::kUnbounded) pointer.bits |= Address::kStrayed;
  const Address address = {pointer.bits};
  if (turn.step.result.type->points_to_registers()) {
    pointer.bits += is_in_range ? whole.PartAt(index).cell : 0;
  } else if (whole.is_descriptor_array) {
    const auto descriptor = static_cast<std::uint64_t>(index);
    const bool is_bound = descriptor < turn.machine.memory.WindowOf(address).descriptors;
    pointer.bits = Address::StartOf(is_bound ? address.window() + descriptor : 0).bits;
  } else {
    pointer.bits =
        address.Plus(static_cast<std::int64_t>(part.byte)).Plus(index, whole.stride).bits;
    // The rows of an array of arrays follow one another, so a tile may span them.
    if (!pointer.is_defined() || (is_in_array && !is_struct)) return;
    const std::uint64_t end = address.offset() + whole.bytes;
    pointer.detail = whole.opcode == Op::OpTypeArray && end == static_cast<std::uint32_t>(end)
                         ? static_cast<std::uint32_t>(end)
                         : 0;
  }
}

void Chain(const Turn& turn, bool is_untyped, bool steps_aside) {
  const Step& step = turn.step;
  const std::size_t base = is_untyped ? std::size_t{ir::kUntypedBase} : ir::kBase;
  const Type& pointer = *step[base].type;
  const Type* pointee = is_untyped ? step[ir::kUntypedBaseType].type : pointer.element;
  if (pointee == nullptr || (steps_aside && pointer.points_to_registers())) {
    turn.machine.code.Refuse(step, "its base is no pointer to memory");
  }
  const std::uint64_t stride = pointer.stride != 0 ? pointer.stride : pointee->bytes;
  for (const std::uint32_t lane : turn.active) {
    Cell cell = turn.registers(step[base], lane);
    const Type* type = pointee;
    bool is_in_array = cell.detail != 0;
    for (const Value& operand : step.From(base + 1)) {
      const Cell given = turn.registers(operand, lane);
      const std::int64_t index = Number{operand.type->scalar, given.bits}.as_signed();
      if (steps_aside && &operand == &step[base + 1]) {
        cell.bits = Address{cell.bits}.Plus(index, stride).bits;
      } else {
        const bool enters_array = type->opcode != Op::OpTypeStruct && !type->is_descriptor_array;
        Descend(turn, cell, type, index, std::exchange(is_in_array, enters_array));
      }
      cell = cell.After(given);
    }
    turn.registers(step.result, lane) = cell;
  }
}

void MeasureArray(const Turn& turn, const Type* block, const Value& pointer) {
  if (block == nullptr) ir::ThrowMissingOperand();
  const Part array = block->PartAt(turn.step.operands.back().at);
  for (const std::uint32_t lane : turn.active) {
    const Address address = {turn.registers(pointer, lane).bits};
    const std::uint64_t size = turn.machine.memory.WindowOf(address).size;
    const std::uint64_t rest = size - std::min(size, address.offset() + array.byte);
    turn.registers(turn.step.result,
                   lane) = {rest / std::max<std::uint64_t>(array.type->stride, 1)};
  }
}

// Moves `cells` cells between what `pointer` points to and `value(lane, part)`.
template <typename ValueOf>
void Transfer(const Turn& turn, const Value& pointer, bool writes, std::size_t memory_operands,
              std::uint64_t cells, ValueOf value) {
  const Step& step = turn.step;
  if (pointer.type->points_to_registers()) {
    for (const std::uint32_t lane : turn.active) {
      const Address address = {turn.registers(pointer, lane).bits};
      for (std::uint64_t i = 0; i < cells; ++i) {
        if (!writes) {
          value(lane, i) = address.has_strayed()
                               ? Cell{0, step.index}
                               : turn.registers.At(address.bits + i, lane).LoadedBy(step);
        } else if (!address.has_strayed()) {
          turn.registers.At(address.bits + i, lane) = value(lane, i);
        }
      }
    }
    return;
  }

  std::vector<Piece>& pieces = turn.machine.pieces;
  pieces.clear();
  for (const std::uint32_t lane : turn.active) {
    const Address address = {turn.registers(pointer, lane).bits};
    for (const auto [byte, size] : step.runs)
      pieces.push_back({address.Plus(static_cast<std::int64_t>(byte)), size, lane});
    for (std::size_t i = 0; i < step.leaves.size(); ++i) {
      const auto [byte, size] = step.leaves[i];
      const Address at = address.Plus(static_cast<std::int64_t>(byte));
      if (writes) {
        turn.machine.memory.Write(at, size, value(lane, i), step.index);
      } else {
        value(lane, i) = turn.Read(pointer, at, size, false);
      }
    }
  }
  turn.machine.Tell(&Observer::OnAccess,
                    Access{turn, Access::kPlain, writes, pointer, memory_operands, pieces});
}

void LoadOrStore(const Turn& turn, bool writes) {
  const Value& value = writes ? turn.step[ir::kStored] : turn.step.result;
  // Most stores are of whole local variables.
  if (const Value& pointer = turn.step[ir::kPointer]; writes && turn.step.names_variable)
    return turn.registers.Copy(value.at, pointer.at + 1, value.type->cells, turn.active);
  Transfer(turn, turn.step[ir::kPointer], writes, writes ? ir::kStoreFlags : ir::kLoadFlags,
           value.type->cells, [&](std::uint32_t lane, std::uint64_t part) -> Cell& {
             return turn.registers(value, lane, part);
           });
}

void CopyMemory(const Turn& turn) {
  const std::size_t cells = turn.step.leaves.size();
  std::vector<Cell> copies(cells * turn.machine.code.subgroup_size);
  const auto copy = [&](std::uint32_t lane, std::uint64_t part) -> Cell& {
    return copies[lane * cells + part];
  };
  Transfer(turn, turn.step[ir::kCopySource], false, ir::kStoreFlags, cells, copy);
  Transfer(turn, turn.step[ir::kCopyTarget], true, ir::kStoreFlags, cells, copy);
}

// How an atomic combines the word with its operand. Null if it only loads, stores or exchanges.
Calculation UpdateOf(Op opcode) {
  using enum spv::Op;
  // clang-format off
  switch (opcode) {
    case OpAtomicIAdd: case OpAtomicIIncrement: return CalculationOf(OpIAdd);
    case OpAtomicISub: case OpAtomicIDecrement: return CalculationOf(OpISub);
    case OpAtomicAnd: return CalculationOf(OpBitwiseAnd);
    case OpAtomicOr: return CalculationOf(OpBitwiseOr);
    case OpAtomicXor: return CalculationOf(OpBitwiseXor);
    case OpAtomicFAddEXT: return CalculationOf(OpFAdd);
    case OpAtomicSMin: return GlslCalculationOf(GLSLstd450SMin);
    case OpAtomicUMin: return GlslCalculationOf(GLSLstd450UMin);
    case OpAtomicSMax: return GlslCalculationOf(GLSLstd450SMax);
    case OpAtomicUMax: return GlslCalculationOf(GLSLstd450UMax);
    case OpAtomicFMinEXT: return GlslCalculationOf(GLSLstd450FMin);
    case OpAtomicFMaxEXT: return GlslCalculationOf(GLSLstd450FMax);
    default: return nullptr;
  }
  // clang-format on
}

// What an atomic writes over `old`, if anything.
std::optional<Cell> Updated(const Turn& turn, std::uint32_t lane, Scalar type, Cell old) {
  const Step& step = turn.step;
  if (step.Is(Op::OpAtomicLoad)) return std::nullopt;
  if (step.Is(Op::OpAtomicCompareExchange)) {
    if (old.bits != turn.registers(step[ir::kComparator], lane).bits) return std::nullopt;
    return turn.registers(step[ir::kExchanged], lane).After(old);
  }
  const bool has_operand = step.operands.size() > ir::kAtomicValue;
  const Cell operand = has_operand ? turn.registers(step[ir::kAtomicValue], lane) : Cell{1};
  const Calculation update = UpdateOf(step.opcode);
  if (update == nullptr) return operand;
  const std::uint64_t bits = *update({Number{type, old.bits}, Number{type, operand.bits}}, type);
  return Cell{ir::Truncate(bits, 8 * SizeOf(type))}.After(old).After(operand);
}

}  // namespace

void RunAccess(const Turn& turn) {
  using enum spv::Op;
  const Step& step = turn.step;
  // clang-format off
  switch (step.opcode) {
    case OpLoad: case OpStore: return LoadOrStore(turn, step.Is(OpStore));
    case OpCopyMemory: return CopyMemory(turn);
    case OpVariable: return Declare(turn);
    case OpAccessChain: case OpInBoundsAccessChain: return Chain(turn, false, false);
    case OpPtrAccessChain: case OpInBoundsPtrAccessChain: return Chain(turn, false, true);
    case OpArrayLength: return MeasureArray(turn, step[ir::kBase].type->element, step[ir::kBase]);
    case OpUntypedArrayLengthKHR: return MeasureArray(turn, step[ir::kUntypedBaseType].type, step[ir::kUntypedBase]);
    default: return Chain(turn, true, step.opcode >= OpUntypedPtrAccessChainKHR);
  }
  // clang-format on
}

Lanes RunAtomic(const Turn& turn) {
  const Step& step = turn.step;
  Machine& machine = turn.machine;
  const Value& pointer = step[ir::kPointer];
  const auto scope = static_cast<spv::Scope>(turn.Uniform(step[ir::kMemoryScope]));
  const bool reads = !step.Is(Op::OpAtomicStore);
  const Type& type = *(reads ? step.result : step[ir::kAtomicValue]).type;
  if (scope == spv::Scope::Subgroup || scope == spv::Scope::Invocation || type.cells != 1) {
    machine.code.Refuse(step,
                        "only atomics on scalars, of workgroup scope or wider, are simulated");
  }
  machine.pieces.clear();
  for (const std::uint32_t lane : turn.active)
    machine.pieces.push_back({{turn.registers(pointer, lane).bits}, SizeOf(type.scalar), lane});
  machine.Tell(&Observer::OnAccess, Access{turn, Access::kAtomic, !step.Is(Op::OpAtomicLoad),
                                           pointer, step.operands.size(), machine.pieces});
  Lanes idle;
  for (const Piece& word : machine.pieces) {
    Cell old;
    if (reads) {
      old = turn.registers(step.result, word.lane) =
          turn.Read(pointer, word.address, word.size, false);
      machine.Tell(&Observer::OnAtomic, turn, word, false);
    }
    const std::optional<Cell> updated = Updated(turn, word.lane, type.scalar, old);
    if (reads && updated.value_or(old).bits == old.bits) idle |= Lanes::Only(word.lane);
    if (!updated) continue;
    machine.memory.Write(word.address, word.size, *updated, step.index);
    machine.Tell(&Observer::OnAtomic, turn, word, true);
  }
  return idle;
}

}  // namespace coopt::simulator
