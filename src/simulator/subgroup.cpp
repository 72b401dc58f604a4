#include "src/simulator/subgroup.hpp"

#include <algorithm>
#include <utility>

#include "src/ir/constants.hpp"
#include "src/simulator/values.hpp"

namespace coopt::simulator {
namespace {

constexpr std::size_t kMaxCallDepth = 1024;

// The first step of a block, or 0 to leave the function.
std::uint32_t TargetOf(const Turn& turn, std::uint32_t lane) {
  const Step& step = turn.step;
  if (step.Is(Op::OpBranch)) return step[ir::kBranchTarget].at;
  if (step.Is(Op::OpBranchConditional)) {
    return step[ir::Arm(turn.registers(step[ir::kCondition], lane).bits != 0)].at;
  }
  if (step.Is(Op::OpSwitch)) {
    const std::uint64_t selector = turn.registers(step[ir::kSelector], lane).bits;
    const std::uint32_t width = 8 * SizeOf(step[ir::kSelector].type->scalar);
    const std::size_t words = width > 32 ? 2 : 1;
    for (std::size_t i = ir::kFirstCase; i < step.operands.size(); i += words + 1) {
      const std::uint64_t literal = step[i].at | std::uint64_t{step[i + 1].at} << 32;
      if (ir::Truncate(literal, width) == selector) return step[i + words].at;
    }
    return step[ir::kDefaultCase].at;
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

bool Subgroup::Run(std::size_t depth) {
  while (frames_.size() > depth && meeting_ == nullptr) {
    Frame& frame = frames_.back();
    if (frame.active.empty()) {
      if (!ChooseInvocations()) return false;
      continue;
    }
    const Step& step = code_.steps.at(frame.next);
    if (machine_.steps_left-- == 0) {
      throw Refusal("workgroup " + machine_.workgroup_name + " has not ended within the limit of " +
                    std::to_string(machine_.settings.step_limit) + " steps, at " +
                    Describe(code_.SiteOf(step)) +
                    "; if that is no endless loop, raise --step-limit");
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
  return step.involves_matrix || step.is_control_barrier() || step.kind == Step::kGroup;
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
  for (Observer* watcher : machine_.watchers[step.index]) watcher->OnStep(turn);
  const bool meets = step.is_control_barrier()
                         ? !step.Is(Op::OpControlBarrierArriveINTEL) &&
                               static_cast<spv::Scope>(turn.Uniform(step[ir::kExecutionScope])) ==
                                   spv::Scope::Workgroup
                         : step.spans_workgroup && step.kind != Step::kPhi;
  if (meets) {
    meeting_ = &step;
  } else {
    Execute(turn);
  }
}

void Subgroup::Execute(const Turn& turn) {
  const Step& step = turn.step;
  // clang-format off
  switch (step.kind) {
    case Step::kValue: Compute(step, registers_, turn.active); break;
    case Step::kPhi: RunPhis(step.index); break;
    case Step::kBranch: Leave(turn); break;
    case Step::kCall: Call(step[ir::kCallee].at, &step, turn.active); break;
    case Step::kBarrier: break;  // Only observers care what it orders.
    case Step::kAccess: RunAccess(turn); break;
    case Step::kGroup: RunOnSubgroup(turn); break;
    case Step::kTensorSetup: RunTensorSetup(turn); break;
    case Step::kOnElements: RunOnElements(turn); break;
    case Step::kOnMatrices: RunOnMatrices({&turn, 1}); break;
    case Step::kAtomic:
      // They stay together, though only some may wait.
      if (!RunAtomic(turn).empty()) Suspend(turn.active, frames_.back().giving_way, step.index + 1);
  }
  // clang-format on
}

std::vector<const Step*> Subgroup::Calls() const {
  std::vector<const Step*> calls;
  for (const Frame& frame : frames_) {
    if (frame.call != nullptr) calls.push_back(frame.call);
  }
  return calls;
}

void Subgroup::CallBack(std::uint32_t function, Lanes lanes) {
  if (is_in_callback_) throw Refusal("a callback has a matrix instruction");
  is_in_callback_ = true;
  while (code_.steps.at(function).Is(Op::OpFunctionParameter)) ++function;
  const std::size_t depth = frames_.size();
  Call(function, nullptr, lanes);
  while (!Run(depth)) {
  }
  if (meeting_ != nullptr) code_.Refuse(*meeting_, "a callback may not wait for others");
  is_in_callback_ = false;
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
  std::vector<std::pair<Cell*, Cell>> writes;
  for (frame.next = first; code_.steps[frame.next].Is(Op::OpPhi); ++frame.next) {
    const Step& phi = code_.steps[frame.next];
    if (phi.obstacle != nullptr) code_.Refuse(phi, phi.obstacle);

    for (const std::uint32_t lane : frame.active) {
      std::size_t edge = 0;
      while (phi[ir::PhiParent(edge)].at != frame.places[lane].came_from) ++edge;

      for (std::uint64_t i = 0; i < phi.result.type->cells; ++i) {
        writes.emplace_back(&registers_(phi.result, lane, i),
                            registers_(phi[ir::PhiValue(edge)], lane, i));
      }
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
  for (Lanes rest = turn.active; !rest.empty();) {
    const std::uint32_t target = frame.places[rest.first()].block;
    Lanes together;
    for (const std::uint32_t lane : rest) {
      if (frame.places[lane].block == target) together |= Lanes::Only(lane);
    }
    if (target != 0) machine_.Tell(&Observer::OnJump, turn, together, target);
    rest -= together;
  }
  if (turn.step.Is(Op::OpReturnValue)) {
    const Value& value = turn.step[ir::kReturned];
    if (frame.call != nullptr) {
      registers_.Copy(value, frame.call->result, turn.active);
    } else {
      registers_.Copy(value.at, code_.returned,
                      std::min<std::uint64_t>(value.type->cells, Code::kMaxReturnedCells),
                      turn.active);
    }
  }
  frame.active = {};
}

}  // namespace coopt::simulator
