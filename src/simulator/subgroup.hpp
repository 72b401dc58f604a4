// Control flow. The invocations that stand at the earliest instruction run it together, so they
// meet again at every merge. Only an atomic that changes nothing makes them give way, as they may
// be waiting for others.
#pragma once

#include <utility>

#include "src/simulator/turn.hpp"

namespace coopt::simulator {

class Subgroup {
 public:
  Subgroup(Machine& machine, std::uint16_t index);

  Registers& registers() { return registers_; }
  // The invocations that exist.
  Lanes present() const { return present_; }

  // Goes to the entry point, with its Private variables as they are declared.
  void Start();
  // Runs until it has to meet the others, or until only `depth` calls are left. Returns false if it
  // gave way before that.
  bool Run(std::size_t depth = 0);

  // It waits at a workgroup barrier, or at an instruction on a matrix of that scope.
  bool is_waiting() const { return meeting_ != nullptr; }
  std::vector<const Step*> Calls() const;
  // Ends the wait, and returns the turn that it has yet to take.
  Turn Wake() { return TurnFor(*std::exchange(meeting_, nullptr)); }
  void Execute(const Turn& turn);

  // Runs a function whose parameters are set, in the middle of a step.
  void CallBack(std::uint32_t function, Lanes lanes);

 private:
  static constexpr std::uint32_t kReturned = ~std::uint32_t{0};

  struct Place {
    std::uint32_t step = kReturned;  // Also for an invocation that never came.
    std::uint32_t block = 0;
    std::uint32_t came_from = 0;
  };
  // One call of a function.
  struct Frame {
    const Step* call = nullptr;
    std::vector<Place> places;  // The steps of the active invocations are stale.
    Lanes active;
    std::uint32_t next = 0;
    Lanes giving_way;
    Lanes early;  // At an instruction that those who give way may come to.
  };

  Turn TurnFor(const Step& step) {
    return {machine_, *this, registers_, step, index_, frames_.back().active};
  }
  bool IsCollective(const Step& step) const;
  bool Assemble(const Step& step);
  void Suspend(Lanes lanes, Lanes& reason, std::uint32_t step);
  bool ChooseInvocations();
  void Take(const Step& step);
  void Call(std::uint32_t function, const Step* call, Lanes lanes);
  void RunPhis(std::uint32_t first);
  void Leave(const Turn& turn);

  Machine& machine_;
  const Code& code_;
  std::uint16_t index_;
  Lanes present_;
  Registers registers_;
  std::vector<Frame> frames_;
  const Step* meeting_ = nullptr;
  bool is_in_callback_ = false;
};

// A function that a matrix instruction calls.
struct Callback {
  const Turn& turn;
  std::uint32_t function;  // Its first step.

  const Value& Parameter(std::uint32_t index) const {
    return turn.machine.code.steps.at(function + index).result;
  }
  Cell& Argument(std::uint32_t index, std::uint32_t lane, std::uint64_t part = 0) const {
    return turn.registers(Parameter(index), lane, part);
  }
  void Call(Lanes lanes) const { turn.runner.CallBack(function, lanes); }
  Cell Result(std::uint32_t lane, std::uint64_t part = 0) const {
    return turn.registers.At(turn.machine.code.returned + part, lane);
  }
};

}  // namespace coopt::simulator
