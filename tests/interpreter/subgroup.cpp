#include "tests/interpreter/subgroup.hpp"

#include <algorithm>
#include <utility>

namespace coopt::interpreter {
namespace {

using enum spv::Op;

constexpr std::uint64_t kMaxSteps = 2'000'000;

bool IsControlBarrier(const Step& step) {
  return step.opcode == OpControlBarrier || step.opcode == OpControlBarrierArriveINTEL ||
         step.opcode == OpControlBarrierWaitINTEL;
}

}  // namespace

Subgroup::Subgroup(const Code& code, Memory& memory, std::uint32_t index)
    : code_(code), ordering_(memory.ordering()), index_(index), registers_(code, memory, index) {
  Call(code.entry_point, nullptr);
}

template <typename Visit>
void Subgroup::ForEachActive(Visit visit) {
  const LaneMask active = frames_.back().active;
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    if (active[lane]) visit(lane);
  }
}

bool Subgroup::Run() {
  while (!frames_.empty() && barrier_ == nullptr) {
    Frame& frame = frames_.back();
    if (frame.active.none()) {
      if (!ChooseInvocations()) return false;
      continue;
    }
    const Step& step = code_.steps[frame.next++];
    if (++steps_taken_ > kMaxSteps) throw Violation("an endless loop");
    if ((step.involves_matrix || IsControlBarrier(step)) && !frame.active.all()) {
      AwaitOthers(step);
      continue;
    }
    matrix_loads_ += step.opcode == OpCooperativeMatrixLoadKHR ? 1 : 0;
    if (IsControlBarrier(step) || step.opcode == OpMemoryBarrier) {
      Synchronize(step);
    } else if (step.opcode == OpFunctionCall) {
      Call(step.operands[0], &step);
    } else if (step.opcode >= OpBranch && step.opcode <= OpUnreachable) {
      Leave(step);
    } else if (!registers_.ExecuteTogether(step)) {
      ForEachActive([&](std::uint32_t lane) { registers_.Execute(step, lane); });
      if (step.opcode == OpAtomicLoad) Suspend(frame.giving_way, frame.next);
    }
  }
  return true;
}

void Subgroup::Call(Id function, const Step* call) {
  Frame frame{.call = call, .next = code_[function].at};
  frame.active = frames_.empty() ? ~frame.active : frames_.back().active;
  for (std::size_t i = 1; code_.steps[frame.next].opcode == OpFunctionParameter; ++i) {
    const Id parameter = code_.steps[frame.next++].result;
    ForEachActive([&](std::uint32_t lane) {
      std::ranges::copy(registers_.Of(call->operands[i], lane),
                        registers_.Of(parameter, lane).begin());
    });
  }
  for (Place& place : frame.places) place.block = code_.EntryOf(function);
  frames_.push_back(frame);
}

void Subgroup::Suspend(LaneMask& reason, std::uint32_t step) {
  Frame& frame = frames_.back();
  ForEachActive([&](std::uint32_t lane) { frame.places[lane].step = step; });
  reason |= std::exchange(frame.active, {});
}

// Puts the instruction back, until those who gave way have come to it.
void Subgroup::AwaitOthers(const Step& step) {
  Frame& frame = frames_.back();
  Suspend(frame.early, --frame.next);
  if (std::ranges::count(frame.places, frame.next, &Place::step) == kLanes) {
    frame.giving_way = frame.early = {};
  } else if (frame.giving_way.none()) {
    throw Violation(std::string(step.involves_matrix ? "a matrix instruction" : "a barrier") +
                    " in divergent control flow");
  }
}

void Subgroup::Leave(const Step& terminator) {
  Frame& frame = frames_.back();
  ForEachActive([&](std::uint32_t lane) {
    const Id target = TargetOf(terminator, lane);
    frame.places[lane] = {target != 0 ? code_[target].at : kReturned, target,
                          frame.places[lane].block};
    if (terminator.opcode != OpReturnValue) return;
    std::ranges::copy(registers_.Of(terminator.operands[0], lane),
                      registers_.Of(frame.call->result, lane).begin());
  });
  frame.active.reset();
}

Id Subgroup::TargetOf(const Step& terminator, std::uint32_t lane) {
  const auto& operands = terminator.operands;
  switch (terminator.opcode) {
    case OpBranch:
      return operands[0];
    case OpBranchConditional:
      return operands[registers_.Defined(operands[0], lane) != 0 ? 1 : 2];
    case OpSwitch:
      for (std::size_t i = 2; i < operands.size(); i += 2) {
        if (operands[i] == registers_.Defined(operands[0], lane)) return operands[i + 1];
      }
      return operands[1];
    case OpReturn:
    case OpReturnValue:
      return 0;
    default:
      throw Violation("unreachable code is reached");
  }
}

// Returns false if all that could run have given way. They may run again the next time.
bool Subgroup::ChooseInvocations() {
  Frame& frame = frames_.back();
  const LaneMask ready = ~(frame.giving_way | frame.early);
  frame.next = kReturned;
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    if (ready[lane]) frame.next = std::min(frame.next, frame.places[lane].step);
  }
  if (frame.next == kReturned) {
    frame.giving_way = frame.early = {};
    if (ready.all()) frames_.pop_back();
    return ready.all();
  }
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    frame.active[lane] = ready[lane] && frame.places[lane].step == frame.next;
  }
  RunPhis();
  return true;
}

// All at once, as one may name another.
void Subgroup::RunPhis() {
  Frame& frame = frames_.back();
  std::vector<std::pair<Cell*, Cell>> writes;
  for (; code_.steps[frame.next].opcode == OpPhi; ++frame.next) {
    const Step& phi = code_.steps[frame.next];
    if (phi.involves_matrix &&
        (!frame.active.all() || std::ranges::count(frame.places, frame.places[0].came_from,
                                                   &Place::came_from) != kLanes)) {
      throw Violation("a matrix phi in divergent control flow");
    }
    ForEachActive([&](std::uint32_t lane) {
      const Id incoming = std::ranges::find(phi.operands, frame.places[lane].came_from)[-1];
      Cell* target = registers_.Of(phi.result, lane).data();
      for (const Cell cell : registers_.Of(incoming, lane)) writes.emplace_back(target++, cell);
    });
  }
  for (const auto& [target, cell] : writes) *target = cell;
}

Semantics Subgroup::SemanticsOf(const Step& barrier) const {
  return registers_.SemanticsOf(barrier.operands.last(2));
}

void Subgroup::Synchronize(const Step& barrier) {
  const Semantics semantics = SemanticsOf(barrier);
  if (barrier.opcode != OpControlBarrierWaitINTEL) {
    ForEachActive([&](std::uint32_t lane) { ordering_.Release({index_, lane}, semantics); });
  }
  if (barrier.opcode != OpMemoryBarrier) {
    const spv::Scope scope{code_.Constant(barrier.operands[0])};
    if (barrier.opcode != OpControlBarrierWaitINTEL) ordering_.Arrive(index_, scope);
    if (barrier.opcode == OpControlBarrierArriveINTEL) return;
    if (scope == spv::Scope::Workgroup) {
      barrier_ = &barrier;
      return;
    }
    ordering_.Depart(index_, scope);
  }
  ForEachActive([&](std::uint32_t lane) { ordering_.Acquire({index_, lane}, semantics); });
}

void Subgroup::PassBarrier() {
  const Semantics semantics = SemanticsOf(*std::exchange(barrier_, nullptr));
  ordering_.Depart(index_, spv::Scope::Workgroup);
  ForEachActive([&](std::uint32_t lane) { ordering_.Acquire({index_, lane}, semantics); });
}

}  // namespace coopt::interpreter
