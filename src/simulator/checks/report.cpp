#include "src/simulator/checks/report.hpp"

#include "src/simulator/tensors.hpp"

namespace coopt::simulator {

std::string Whereabouts(const Turn& turn, Lanes lanes) {
  return (lanes.size() == 1 ? ", in invocation " + std::to_string(turn.InvocationOf(lanes.first()))
                            : ", in subgroup " + std::to_string(turn.subgroup)) +
         " of workgroup " + turn.machine.workgroup_name;
}

std::uint64_t PlaceOfLanes(const Turn& turn, Lanes lanes) {
  return PlaceOf({turn.machine.workgroup, turn.subgroup, lanes.low, lanes.high});
}

void Report(const Turn& turn, FaultKind kind, Lanes lanes, const char* problem) {
  turn.machine.faults.Add(kind, turn.step.index, 0, PlaceOfLanes(turn, lanes),
                          [&] { return problem + Whereabouts(turn, lanes); });
}

void Report(const Turn& turn, FaultKind kind, const Piece& piece, std::uint64_t word,
            std::uint32_t other, const std::function<std::string()>& describe) {
  Machine& machine = turn.machine;
  const Memory::Storage& storage = machine.memory.StorageOf(piece.address);
  const bool may_be_padded = storage.kind == MemoryKind::kShared;
  const std::uint64_t array = PlaceOf({storage.identity, may_be_padded ? storage.size : 0});
  // A store beyond a buffer is worse than a load there.
  const bool stores = kind == FaultKind::kOutOfBounds && turn.step.result.type->cells == 0;
  Fault& fault =
      machine.faults.Add(kind, turn.step.index, other, PlaceOf({array, word, stores}),
                         [&] { return describe() + ", in workgroup " + machine.workgroup_name; });
  fault.arrays.insert(array);
  fault.culprits.insert(
      PlaceOf({storage.identity, machine.workgroup, turn.InvocationOf(piece.lane), stores}));
}

std::string WhoDoesWhat(const Access& access, const Piece& piece) {
  std::string who = "invocation " + std::to_string(access.turn.InvocationOf(piece.lane));
  if (access.matrix != nullptr)
    who = access.matrix->spans_workgroup ? "the workgroup"
                                         : "subgroup " + std::to_string(access.turn.subgroup);
  return who + (access.writes ? " writes" : " reads");
}

Semantics SemanticsOf(const Turn& turn) {
  const std::size_t scope =
      turn.step.Is(Op::OpMemoryBarrier) ? std::size_t{ir::kFenceScope} : ir::kMemoryScope;
  return {static_cast<spv::Scope>(turn.Uniform(turn.step[scope])),
          static_cast<std::uint32_t>(turn.Uniform(turn.step[scope + 1]))};
}

std::vector<const Value*> AddressOperandsOf(const Step& step) {
  if (step.Is(Op::OpLoad) || step.Is(Op::OpStore) || step.kind == Step::kAtomic)
    return {&step[ir::kPointer]};
  if (step.Is(Op::OpCopyMemory)) return {&step[ir::kCopyTarget], &step[ir::kCopySource]};
  if (step.Is(Op::OpCooperativeMatrixLoadKHR) || step.Is(Op::OpCooperativeMatrixStoreKHR)) {
    const std::size_t layout =
        step.Is(Op::OpCooperativeMatrixLoadKHR) ? ir::kLoadLayout : ir::kStoreLayout;
    return {&step[ir::kPointer], &step[layout], &step[layout + 1]};
  }
  if (!step.addresses_tensor()) return {};
  std::vector<const Value*> operands = {&step[ir::kPointer], &step[ir::kTensorLayout]};
  if (const Value* view = TensorOperandsOf(step).view) operands.push_back(view);
  return operands;
}

}  // namespace coopt::simulator
