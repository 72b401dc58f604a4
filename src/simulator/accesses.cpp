// Variables, pointers, loads, stores and atomics, of each invocation by itself.

#include <spirv/unified1/GLSL.std.450.h>

#include "src/simulator/banks.hpp"
#include "src/simulator/numbers.hpp"
#include "src/simulator/turn.hpp"

namespace coopt::simulator {
namespace {

constexpr const char* kAsAddress = "decides an address";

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
Address Descend(const Turn& turn, Address address, const Type*& type, std::int64_t index) {
  const bool is_in_range = index >= 0 && static_cast<std::uint64_t>(index) < type->count;
  const Type& whole = *type;
  const Part part = whole.PartAt(whole.opcode == Op::OpTypeStruct ? index : 0);
  type = part.type;
  if (!is_in_range && whole.count != Type::kUnbounded) address.bits |= Address::kStrayed;
  if (turn.step.result.type->points_to_registers()) {
    return {address.bits + (is_in_range ? whole.PartAt(index).cell : 0)};
  }
  if (whole.is_descriptor_array) {
    const auto descriptor = static_cast<std::uint64_t>(index);
    const bool is_bound = descriptor < turn.machine.memory.WindowOf(address).descriptors;
    return Address::StartOf(is_bound ? address.window() + descriptor : 0);
  }
  return address.Plus(static_cast<std::int64_t>(part.byte)).Plus(index, whole.stride);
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
    for (const Value& operand : step.From(base + 1)) {
      const Cell given = turn.registers(operand, lane);
      const std::int64_t index = Number{operand.type->scalar, given.bits}.as_signed();
      const Address address = {cell.bits};
      const bool is_element = steps_aside && &operand == &step[base + 1];
      cell.bits =
          (is_element ? address.Plus(index, stride) : Descend(turn, address, type, index)).bits;
      cell = cell.After(given);
    }
    turn.registers(step.result, lane) = cell;
  }
}

void MeasureArray(const Turn& turn, const Type* block, const Value& pointer) {
  if (block == nullptr) ir::ThrowMissingOperand();
  const Part array = block->PartAt(turn.step.operands.back().at);
  for (const std::uint32_t lane : turn.active) {
    const Address address = {turn.Defined(pointer, lane, kAsAddress)};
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
      const Address address = {turn.Defined(pointer, lane, kAsAddress)};
      if (address.has_strayed()) {
        turn.Report(FaultKind::kOutOfBounds, Lanes::Only(lane),
                    "an index is beyond a local variable's array, vector or matrix");
      }
      for (std::uint64_t i = 0; i < cells; ++i) {
        if (!writes) {
          value(lane, i) = address.has_strayed()
                               ? Cell()
                               : turn.registers.At(address.bits + i, lane).LoadedBy(step);
        } else if (!address.has_strayed()) {
          turn.registers.At(address.bits + i, lane) = value(lane, i);
        }
      }
    }
    return;
  }

  Memory& memory = turn.machine.memory;
  std::array<std::int64_t, kMaxSubgroupSize> starts{};
  std::uint64_t bytes = 0;
  Address address = {};
  for (const std::uint32_t lane : turn.active) {
    address = {turn.Defined(pointer, lane, kAsAddress)};
    starts[lane] = address.offset();
    const Use use = turn.UseOf(writes, memory_operands, Lanes::Only(lane), false);
    for (std::size_t i = 0; i < step.leaves.size(); ++i) {
      const auto [byte, size] = step.leaves[i];
      const Address at = address.Plus(static_cast<std::int64_t>(byte));
      if (writes) {
        memory.Write(at, size, value(lane, i), use);
      } else {
        value(lane, i) = memory.Read(at, size, use);
      }
      bytes += size;
    }
  }
  turn.Count(address, writes ? &MemoryCounts::stores : &MemoryCounts::loads, bytes);
  if (pointer.type->storage == spv::StorageClass::Workgroup) {
    turn.machine.counts.bank_conflicts += ConflictsOf(starts, turn.active, step.leaves);
  }
}

void LoadOrStore(const Turn& turn, bool writes) {
  const Value& value = writes ? turn.step[ir::kStored] : turn.step.result;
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
    if (old.bits != turn.Defined(step[ir::kComparator], lane, "decides an exchange"))
      return std::nullopt;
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

bool RunAccess(const Turn& turn) {
  using enum spv::Op;
  const Step& step = turn.step;
  switch (step.opcode) {
    case OpVariable:
      Declare(turn);
      return true;
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain:
      Chain(turn, false, step.Is(OpPtrAccessChain) || step.Is(OpInBoundsPtrAccessChain));
      return true;
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR:
      Chain(turn, true, step.opcode >= OpUntypedPtrAccessChainKHR);
      return true;
    case OpArrayLength:
      MeasureArray(turn, step[ir::kBase].type->element, step[ir::kBase]);
      return true;
    case OpUntypedArrayLengthKHR:
      MeasureArray(turn, step[ir::kUntypedBaseType].type, step[ir::kUntypedBase]);
      return true;
    case OpLoad:
    case OpStore:
      LoadOrStore(turn, step.Is(OpStore));
      return true;
    case OpCopyMemory:
      CopyMemory(turn);
      return true;
    default:
      return false;
  }
}

Lanes RunAtomic(const Turn& turn) {
  const Step& step = turn.step;
  Memory& memory = turn.machine.memory;
  const Semantics semantics = turn.SemanticsAt(ir::kMemoryScope);
  const bool reads = !step.Is(Op::OpAtomicStore);
  const Type& type = *(reads ? step.result : step[ir::kAtomicValue]).type;
  if (semantics.scope == spv::Scope::Subgroup || semantics.scope == spv::Scope::Invocation ||
      type.cells != 1) {
    turn.machine.code.Refuse(step,
                             "only atomics on scalars, of workgroup scope or wider, are simulated");
  }
  const std::uint32_t size = SizeOf(type.scalar);
  Lanes idle;
  Address address = {};
  for (const std::uint32_t lane : turn.active) {
    address = {turn.Defined(step[ir::kPointer], lane, kAsAddress)};
    const Lanes self = Lanes::Only(lane);
    Use use = {{self, turn.subgroup, false}, step.index, false, Use::kAtomic};
    Cell old;
    if (reads) {
      old = turn.registers(step.result, lane) = memory.Read(address, size, use);
      memory.ordering().Receive(turn.InvocationOf(lane), memory.Identify(address));
      memory.ordering().Acquire(turn.subgroup, self, semantics);
    }
    const std::optional<Cell> updated = Updated(turn, lane, type.scalar, old);
    if (reads && updated.value_or(old).bits == old.bits) idle |= self;
    if (!updated) continue;
    use.writes = true;
    memory.Write(address, size, *updated, use);
    memory.ordering().Release(turn.subgroup, self, semantics);
    memory.ordering().Send(turn.InvocationOf(lane), memory.Identify(address), reads);
  }
  turn.Count(address, &MemoryCounts::atomics, size * turn.active.size());
  return idle;
}

}  // namespace coopt::simulator
