#include "src/simulator/subgroup.hpp"

#include <algorithm>
#include <utility>

#include "src/ir/constants.hpp"
#include "src/simulator/values.hpp"

namespace coopt::simulator {
namespace {

constexpr std::size_t kMaxCallDepth = 1024;

bool IsControlBarrier(const Step& step) {
  return step.Is(Op::OpControlBarrier) || step.Is(Op::OpControlBarrierArriveINTEL) ||
         step.Is(Op::OpControlBarrierWaitINTEL);
}

bool IsGroupOperation(const Step& step) {
  return (step.opcode >= Op::OpGroupNonUniformElect &&
          step.opcode <= Op::OpGroupNonUniformQuadSwap) ||
         step.Is(Op::OpGroupNonUniformRotateKHR);
}

bool IsIntegerDivision(const Step& step) {
  return step.opcode >= Op::OpUDiv && step.opcode <= Op::OpSMod && !step.Is(Op::OpFDiv);
}

void CheckDivisor(const Turn& turn) {
  const Value& divisor = turn.step[ir::kRight];
  for (const std::uint32_t lane : turn.active) {
    for (std::uint64_t part = 0; part < divisor.type->cells; ++part) {
      const Cell cell = turn.registers(divisor, lane, part);
      if (cell.bits != 0 || !cell.is_defined()) continue;
      turn.Report(FaultKind::kUndefinedBehavior, Lanes::Only(lane), "a division by zero");
    }
  }
}

// The first step of a block, or 0 to leave the function.
std::uint32_t TargetOf(const Turn& turn, std::uint32_t lane) {
  constexpr const char* kAsCondition = "decides a branch";
  const Step& step = turn.step;
  if (step.Is(Op::OpBranch)) return step[ir::kBranchTarget].at;
  if (step.Is(Op::OpBranchConditional)) {
    return step[ir::Arm(turn.Defined(step[ir::kCondition], lane, kAsCondition) != 0)].at;
  }
  if (step.Is(Op::OpSwitch)) {
    const std::uint64_t selector = turn.Defined(step[ir::kSelector], lane, kAsCondition);
    const std::uint32_t width = 8 * SizeOf(step[ir::kSelector].type->scalar);
    const std::size_t words = width > 32 ? 2 : 1;
    for (std::size_t i = ir::kFirstCase; i < step.operands.size(); i += words + 1) {
      const std::uint64_t literal = step[i].at | std::uint64_t{step[i + 1].at} << 32;
      if (ir::Truncate(literal, width) == selector) return step[i + words].at;
    }
    return step[ir::kDefaultCase].at;
  }
  if (!step.Is(Op::OpReturn) && !step.Is(Op::OpReturnValue)) {
    turn.Report(FaultKind::kUndefinedBehavior, Lanes::Only(lane), "unreachable code is reached");
  }
  return 0;
}

}  // namespace

Subgroup::Subgroup(Machine& machine, std::uint16_t index)
    : machine_(machine),
      code_(machine.code),
      index_(index),
      present_(Lanes::Below(
          std::min(code_.subgroup_size, code_.invocations() - index * code_.subgroup_size))),
      registers_(code_.first_registers, code_.subgroup_size) {}

void Subgroup::Start() {
  Call(code_.entry_point, nullptr, present_);
  for (const std::uint32_t index : code_.variables) {
    const Step& variable = code_.steps[index];
    if (variable.result.type->storage == spv::StorageClass::Private) RunAccess(TurnFor(variable));
  }
}

bool Subgroup::Run() {
  while (!frames_.empty() && barrier_ == nullptr) {
    Frame& frame = frames_.back();
    if (frame.active.empty()) {
      if (!ChooseInvocations()) return false;
      continue;
    }
    const Step& step = code_.steps.at(frame.next);
    if (machine_.steps_left-- == 0) {
      throw Refusal(
          "workgroup " + machine_.memory.workgroup_name() + " has not ended within the limit of " +
          std::to_string(machine_.settings.step_limit) + " steps, at " +
          Describe(code_.SiteOf(step)) + "; if that is no endless loop, raise --step-limit");
    }
    if (step.obstacle != nullptr) code_.Refuse(step, step.obstacle);
    if (frame.active != present_ && IsCollective(step) && !Assemble(step)) continue;
    ++frame.next;
    Take(step);
  }
  return true;
}

// A block's phis go together, so the first stands for all.
bool Subgroup::IsCollective(const Step& step) const {
  for (std::size_t i = step.index; code_.steps[i].Is(Op::OpPhi); ++i) {
    if (code_.steps[i].involves_matrix) return true;
  }
  return step.involves_matrix || IsControlBarrier(step) || IsGroupOperation(step);
}

// Takes in those who wait here. Returns false if they must all wait on, for some who gave way.
bool Subgroup::Assemble(const Step& step) {
  Frame& frame = frames_.back();
  for (const std::uint32_t lane : present_ - frame.active) {
    if (frame.places[lane].step == step.index) frame.active |= Lanes::Only(lane);
  }
  frame.early -= frame.active;
  frame.giving_way -= frame.active;
  if ((frame.giving_way | frame.early).empty()) return true;
  Suspend(frame.active, frame.early, step.index);
  return false;
}

void Subgroup::Suspend(Lanes lanes, Lanes& reason, std::uint32_t step) {
  Frame& frame = frames_.back();
  for (const std::uint32_t lane : lanes) frame.places[lane].step = step;
  reason |= lanes;
  frame.active -= lanes;
}

// Returns false if all that could run have given way. They may run again the next time.
bool Subgroup::ChooseInvocations() {
  Frame& frame = frames_.back();
  const Lanes ready = present_ - frame.giving_way - frame.early;
  frame.next = kReturned;
  for (const std::uint32_t lane : ready) frame.next = std::min(frame.next, frame.places[lane].step);
  if (frame.next != kReturned) {
    for (const std::uint32_t lane : ready) {
      if (frame.places[lane].step == frame.next) frame.active |= Lanes::Only(lane);
    }
  } else if (!frame.giving_way.empty()) {
    frame.giving_way = {};
    return false;
  } else if (!frame.early.empty()) {
    frame.early = {};
  } else {
    frames_.pop_back();
  }
  return true;
}

void Subgroup::Take(const Step& step) {
  const Turn turn = TurnFor(step);
  if (step.Is(Op::OpPhi)) return RunPhis(step.index);
  if (step.involves_matrix && turn.active != Lanes::Below(code_.subgroup_size)) {
    turn.Report(FaultKind::kDivergence, turn.active,
                "a matrix instruction in divergent control flow");
  }
  if (IsIntegerDivision(step)) CheckDivisor(turn);

  if (step.opcode >= Op::OpBranch && step.opcode <= Op::OpUnreachable) {
    Leave(turn);
  } else if (step.Is(Op::OpFunctionCall)) {
    Call(step[ir::kCallee].at, &step, turn.active);
  } else if (IsControlBarrier(step) || step.Is(Op::OpMemoryBarrier)) {
    Synchronize(turn);
  } else if (IsAtomic(step.opcode)) {
    // They stay together, though only some may wait.
    if (!RunAtomic(turn).empty()) Suspend(turn.active, frames_.back().giving_way, step.index + 1);
  } else if (!(step.involves_matrix && RunOnMatrices(turn)) &&
             !(IsGroupOperation(step) && RunOnSubgroup(turn)) && !RunAccess(turn) &&
             !Compute(step, registers_, turn.active)) {
    code_.Refuse(step, step.Is(Op::OpExtInst)
                           ? "instruction " + std::to_string(step[ir::kExtendedNumber].at) +
                                 " of GLSL.std.450 is not simulated"
                           : "this instruction is not simulated");
  }
}

void Subgroup::Call(std::uint32_t function, const Step* call, Lanes lanes) {
  if (frames_.size() == kMaxCallDepth) throw Refusal("calls nest more than 1,024 deep");
  Frame frame = {.call = call, .active = lanes, .next = function};
  for (std::size_t i = ir::kFirstArgument; call != nullptr && i < call->operands.size(); ++i) {
    registers_.Copy((*call)[i], code_.steps.at(frame.next++).result, lanes);
  }
  frame.places.assign(code_.subgroup_size, {.block = frame.next});
  frames_.push_back(std::move(frame));
}

// All at once, as one may name another.
void Subgroup::RunPhis(std::uint32_t first) {
  Frame& frame = frames_.back();
  const std::uint32_t first_edge = frame.places[frame.active.first()].came_from;
  std::vector<std::pair<Cell*, Cell>> writes;
  for (frame.next = first; code_.steps[frame.next].Is(Op::OpPhi); ++frame.next) {
    const Step& phi = code_.steps[frame.next];
    if (phi.obstacle != nullptr) code_.Refuse(phi, phi.obstacle);
    bool is_uniform = frame.active == Lanes::Below(code_.subgroup_size);
    for (const std::uint32_t lane : frame.active) {
      std::size_t edge = 0;
      while (phi[ir::PhiParent(edge)].at != frame.places[lane].came_from) ++edge;
      is_uniform &= frame.places[lane].came_from == first_edge;
      for (std::uint64_t i = 0; i < phi.result.type->cells; ++i) {
        writes.emplace_back(&registers_(phi.result, lane, i),
                            registers_(phi[ir::PhiValue(edge)], lane, i));
      }
    }
    if (phi.involves_matrix && !is_uniform) {
      TurnFor(phi).Report(FaultKind::kDivergence, frame.active,
                          "a matrix phi in divergent control flow");
    }
  }
  for (const auto& [target, cell] : writes) *target = cell;
}

void Subgroup::Leave(const Turn& turn) {
  Frame& frame = frames_.back();
  for (const std::uint32_t lane : turn.active) {
    const std::uint32_t target = TargetOf(turn, lane);
    frame.places[lane] = {target != 0 ? target : kReturned, target, frame.places[lane].block};
  }
  if (turn.step.Is(Op::OpReturnValue) && frame.call != nullptr) {
    registers_.Copy(turn.step[ir::kReturned], frame.call->result, turn.active);
  }
  frame.active = {};
}

void Subgroup::Synchronize(const Turn& turn) {
  const Step& step = turn.step;
  Ordering& ordering = machine_.memory.ordering();
  const Semantics semantics =
      turn.SemanticsAt(IsControlBarrier(step) ? std::size_t{ir::kMemoryScope} : ir::kFenceScope);
  const bool arrives = !step.Is(Op::OpControlBarrierWaitINTEL);
  if (arrives) ordering.Release(index_, turn.active, semantics);
  if (IsControlBarrier(step)) {
    if (turn.active != present_) {
      turn.Report(FaultKind::kDivergence, turn.active, "a barrier in divergent control flow");
    }
    const auto scope = static_cast<spv::Scope>(registers_(step[ir::kExecutionScope], 0).bits);
    if (arrives) ordering.Arrive(index_, turn.active, scope);
    if (step.Is(Op::OpControlBarrierArriveINTEL)) return;
    if (scope == spv::Scope::Workgroup) {
      ++machine_.counts.workgroup_barriers;
      barrier_ = &step;
      return;
    }
    ++machine_.counts.subgroup_barriers;
    ordering.Depart(index_, turn.active, scope);
  }
  ordering.Acquire(index_, turn.active, semantics);
}

void Subgroup::PassBarrier(bool with_all) {
  const Turn turn = TurnFor(*std::exchange(barrier_, nullptr));
  if (!with_all) {
    turn.Report(FaultKind::kDivergence, turn.active,
                "a workgroup barrier that not all subgroups reach");
  }
  machine_.memory.ordering().Depart(index_, turn.active, spv::Scope::Workgroup);
  machine_.memory.ordering().Acquire(index_, turn.active, turn.SemanticsAt(ir::kMemoryScope));
}

}  // namespace coopt::simulator
