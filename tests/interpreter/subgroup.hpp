// Control flow. The invocations that stand at the earliest instruction run it together, so they
// meet again at every merge. Only an atomic load makes them give way, as they may be waiting for
// others.
#pragma once

#include "tests/interpreter/registers.hpp"

namespace coopt::interpreter {

class Subgroup {
 public:
  Subgroup(const Code& code, Memory& memory, std::uint32_t index);

  Registers& registers() { return registers_; }
  // Runs to the next workgroup barrier or to the end. Returns false if it gave way before that.
  bool Run();
  // The workgroup barrier that it waits at, or null.
  const Step* barrier() const { return barrier_; }
  // After all subgroups have come to that barrier.
  void PassBarrier();
  std::uint64_t matrix_loads() const { return matrix_loads_; }

 private:
  static constexpr std::uint32_t kReturned = ~std::uint32_t{0};

  struct Place {
    std::uint32_t step = kReturned;  // Also for an invocation that never came.
    Id block = 0;
    Id came_from = 0;
  };
  // One call of a function.
  struct Frame {
    const Step* call = nullptr;
    std::array<Place, kLanes> places;  // The steps of the active invocations are stale.
    LaneMask active;
    std::uint32_t next = 0;
    LaneMask giving_way;
    LaneMask early;  // At an instruction that needs those who give way too.
  };

  template <typename Visit>
  void ForEachActive(Visit visit);
  void Call(Id function, const Step* call);
  void Suspend(LaneMask& reason, std::uint32_t step);
  void AwaitOthers(const Step& step);
  bool ChooseInvocations();
  void RunPhis();
  void Leave(const Step& terminator);
  Id TargetOf(const Step& terminator, std::uint32_t lane);
  void Synchronize(const Step& barrier);
  Semantics SemanticsOf(const Step& barrier) const;

  const Code& code_;
  Ordering& ordering_;
  std::uint32_t index_;
  Registers registers_;
  std::vector<Frame> frames_;
  const Step* barrier_ = nullptr;
  std::uint64_t steps_taken_ = 0;
  std::uint64_t matrix_loads_ = 0;
};

}  // namespace coopt::interpreter
