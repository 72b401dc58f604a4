#include "src/simulator/turn.hpp"

namespace coopt::simulator {
namespace {

std::string Whereabouts(const Turn& turn, Lanes lanes) {
  return (lanes.size() == 1 ? ", in invocation " + std::to_string(turn.InvocationOf(lanes.first()))
                            : ", in subgroup " + std::to_string(turn.subgroup)) +
         " of workgroup " + turn.machine.memory.workgroup_name();
}

std::uint64_t PlaceOfLanes(const Turn& turn, Lanes lanes) {
  return PlaceOf({turn.machine.memory.workgroup(), turn.subgroup, lanes.low, lanes.high});
}

}  // namespace

void Turn::Report(FaultKind kind, Lanes lanes, const char* problem) const {
  machine.faults.Add(kind, step.index, 0, PlaceOfLanes(*this, lanes),
                     [&] { return problem + Whereabouts(*this, lanes); });
}

std::uint64_t Turn::Defined(const Value& value, std::uint32_t lane, const char* effect) const {
  const Cell cell = registers(value, lane);
  if (!cell.is_defined()) {
    machine.faults.AddUndefined(cell.undefined_by, step.index,
                                PlaceOfLanes(*this, Lanes::Only(lane)),
                                [&] { return effect + Whereabouts(*this, Lanes::Only(lane)); });
  }
  return cell.bits;
}

void Turn::RequireUniform(const Value& value) const {
  const Cell first = registers(value, active.first());
  for (const std::uint32_t lane : active) {
    const Cell cell = registers(value, lane);
    if (cell.bits == first.bits || !cell.After(first).is_defined()) continue;
    Report(FaultKind::kDivergence, active, "an operand of a matrix instruction is not uniform");
    return;
  }
}

std::uint64_t Turn::Uniform(const Value& value) const {
  RequireUniform(value);
  for (const std::uint32_t lane : active) Defined(value, lane, "decides an address");
  return registers(value, active.first()).bits;
}

Semantics Turn::SemanticsAt(std::size_t scope) const {
  using Bit = spv::MemorySemanticsMask;
  const auto constant = [&](std::size_t operand) {
    return static_cast<std::uint32_t>(registers(step[operand], 0).bits);
  };
  const Semantics semantics = {spv::Scope{constant(scope)}, constant(scope + 1)};
  if (!machine.code.has_vulkan_memory_model &&
      semantics.Has(Bit::MakeAvailable | Bit::MakeVisible)) {
    Report(FaultKind::kUndefinedBehavior, active, "the memory model lacks these semantics");
  }
  return semantics;
}

Use Turn::UseOf(bool writes, std::size_t memory_operands, Lanes lanes, bool is_matrix) const {
  using Flag = spv::MemoryAccessMask;
  const auto has = [&](Flag any_of) {
    return (step.MaskAt(memory_operands) & static_cast<std::uint32_t>(any_of)) != 0;
  };
  Use::Sharing sharing = has(Flag::NonPrivatePointer) ? Use::kNonPrivate : Use::kPrivate;
  if (has(Flag::MakePointerAvailable | Flag::MakePointerVisible)) sharing = Use::kCoherent;
  return {{lanes, subgroup, is_matrix}, step.index, writes, sharing};
}

void Turn::Count(Address address, Traffic MemoryCounts::* kind, std::uint64_t bytes) const {
  const MemoryKind memory = machine.memory.KindOf(address);
  if (memory == MemoryKind::kPushConstants) return;
  MemoryCounts& counts =
      memory == MemoryKind::kShared ? machine.counts.shared : machine.counts.global;
  Traffic& traffic = counts.*kind;
  ++traffic.accesses;
  traffic.bytes += bytes;
}

}  // namespace coopt::simulator
