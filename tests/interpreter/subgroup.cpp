#include "tests/interpreter/subgroup.hpp"

#include <algorithm>

namespace coopt::interpreter {
namespace {

using enum spv::Op;

constexpr std::uint64_t kMaxSteps = 10'000'000;

}  // namespace

Subgroup::Subgroup(const Code& code, Memory& memory, std::uint32_t index)
    : code_(code), memory_(memory), index_(index), registers_(code, memory, index) {
  Call(code.entry_point, nullptr);
}

template <typename Visit>
void Subgroup::ForEachActive(Visit visit) {
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    if (frames_.back().active[lane]) visit(lane);
  }
}

const Step* Subgroup::Run() {
  while (!frames_.empty()) {
    const Step& step = code_.steps[frames_.back().next++];
    if (++steps_taken_ > kMaxSteps) throw Violation("an endless loop");
    if (step.involves_matrix && !frames_.back().active.all()) {
      throw Violation("a matrix instruction in divergent control flow");
    }
    matrix_loads_ += step.opcode == OpCooperativeMatrixLoadKHR ? 1 : 0;
    if (step.opcode == OpControlBarrier || step.opcode == OpMemoryBarrier) {
      if (Synchronize(step)) return &step;
    } else if (step.opcode == OpFunctionCall) {
      Call(step.operands[0], &step);
    } else if (step.opcode >= OpBranch && step.opcode <= OpUnreachable) {
      Leave(step);
    } else if (!registers_.ExecuteTogether(step)) {
      ForEachActive([&](std::uint32_t lane) { registers_.Execute(step, lane); });
    }
  }
  return nullptr;
}

void Subgroup::Call(Id function, const Step* call) {
  Frame frame{.call = call, .block = code_.EntryOf(function), .next = code_[function].at};
  frame.active = frames_.empty() ? ~frame.active : frames_.back().active;
  for (std::size_t i = 1; code_.steps[frame.next].opcode == OpFunctionParameter; ++i) {
    const Id parameter = code_.steps[frame.next++].result;
    ForEachActive([&](std::uint32_t lane) {
      std::ranges::copy(registers_.Of(call->operands[i], lane),
                        registers_.Of(parameter, lane).begin());
    });
  }
  frames_.push_back(frame);
}

void Subgroup::Leave(const Step& terminator) {
  Frame& frame = frames_.back();
  ForEachActive([&](std::uint32_t lane) {
    frame.came_from[lane] = frame.block;
    frame.waits_at[lane] = TargetOf(terminator, lane);
    if (terminator.opcode != OpReturnValue) return;
    std::ranges::copy(registers_.Of(terminator.operands[0], lane),
                      registers_.Of(frame.call->result, lane).begin());
  });
  EnterNextBlock();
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

void Subgroup::EnterNextBlock() {
  Frame& frame = frames_.back();
  frame.block = std::ranges::min(frame.waits_at, {}, [&](Id label) {
    return label == 0 ? code_.steps.size() : code_[label].at;
  });
  if (frame.block == 0) {
    frames_.pop_back();
    return;
  }
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    frame.active[lane] = frame.waits_at[lane] == frame.block;
  }
  frame.next = code_[frame.block].at;
  RunPhis();
}

// All at once, as one may name another.
void Subgroup::RunPhis() {
  Frame& frame = frames_.back();
  std::vector<std::pair<Cell*, Cell>> writes;
  for (; code_.steps[frame.next].opcode == OpPhi; ++frame.next) {
    const Step& phi = code_.steps[frame.next];
    if (phi.involves_matrix &&
        (!frame.active.all() ||
         std::ranges::count(frame.came_from, frame.came_from[0]) != kLanes)) {
      throw Violation("a matrix phi in divergent control flow");
    }
    ForEachActive([&](std::uint32_t lane) {
      const Id incoming = std::ranges::find(phi.operands, frame.came_from[lane])[-1];
      Cell* target = registers_.Of(phi.result, lane).data();
      for (const Cell cell : registers_.Of(incoming, lane)) writes.emplace_back(target++, cell);
    });
  }
  for (const auto& [target, cell] : writes) *target = cell;
}

bool Subgroup::Synchronize(const Step& barrier) {
  const bool meets = barrier.opcode == OpControlBarrier;
  if (!frames_.back().active.all()) {
    if (meets) throw Violation("a barrier in divergent control flow");
    return false;
  }
  const auto constant = [&](Id id) { return static_cast<std::uint32_t>(registers_.Uniform(id)); };
  const auto memory = barrier.operands.last(2);
  memory_.Release(index_, spv::Scope{constant(memory[0])}, constant(memory[1]));
  if (meets && spv::Scope{constant(barrier.operands[0])} == spv::Scope::Workgroup) return true;
  if (meets) memory_.Meet(index_, index_);
  Acquire(barrier);
  return false;
}

void Subgroup::Acquire(const Step& barrier) {
  const auto constant = [&](Id id) { return static_cast<std::uint32_t>(registers_.Uniform(id)); };
  const auto memory = barrier.operands.last(2);
  memory_.Acquire(index_, spv::Scope{constant(memory[0])}, constant(memory[1]));
}

}  // namespace coopt::interpreter
