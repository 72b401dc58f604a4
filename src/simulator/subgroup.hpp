// Control flow. The invocations that stand at the earliest instruction run it together, so they
// meet again at every merge. Only an atomic that changes nothing makes them give way, as they may
// be waiting for others.
#pragma once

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
  // Runs to the next workgroup barrier or to the end. Returns false if it gave way before that.
  bool Run();
  // The workgroup barrier that it waits at, or null.
  const Step* barrier() const { return barrier_; }
  // Once no subgroup can go on. If they are not all at this barrier, that is a fault.
  void PassBarrier(bool with_all);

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
    return {machine_, registers_, step, index_, frames_.back().active};
  }
  bool IsCollective(const Step& step) const;
  bool Assemble(const Step& step);
  void Suspend(Lanes lanes, Lanes& reason, std::uint32_t step);
  bool ChooseInvocations();
  void Take(const Step& step);
  void Call(std::uint32_t function, const Step* call, Lanes lanes);
  void RunPhis(std::uint32_t first);
  void Leave(const Turn& turn);
  void Synchronize(const Turn& turn);

  Machine& machine_;
  const Code& code_;
  std::uint16_t index_;
  Lanes present_;
  Registers registers_;
  std::vector<Frame> frames_;
  const Step* barrier_ = nullptr;
};

}  // namespace coopt::simulator
