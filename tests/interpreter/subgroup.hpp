// Control flow. The invocations that wait at the earliest block run it together, so they meet again
// at every merge.
#pragma once

#include <bitset>

#include "tests/interpreter/registers.hpp"

namespace coopt::interpreter {

class Subgroup {
 public:
  Subgroup(const Code& code, Memory& memory, std::uint32_t index);

  Registers& registers() { return registers_; }
  // Runs to the next workgroup barrier and returns it, or to the end and returns null.
  const Step* Run();
  // After all subgroups have met at that barrier.
  void Acquire(const Step& barrier);
  std::uint64_t matrix_loads() const { return matrix_loads_; }

 private:
  // One call of a function. Labels are 0 for an invocation that has returned, or never came.
  struct Frame {
    const Step* call = nullptr;
    std::array<Id, kLanes> waits_at{};
    std::array<Id, kLanes> came_from{};
    std::bitset<kLanes> active;
    Id block = 0;
    std::uint32_t next = 0;
  };

  template <typename Visit>
  void ForEachActive(Visit visit);
  void Call(Id function, const Step* call);
  void EnterNextBlock();
  void RunPhis();
  void Leave(const Step& terminator);
  Id TargetOf(const Step& terminator, std::uint32_t lane);
  // Returns whether other subgroups must come too.
  bool Synchronize(const Step& barrier);

  const Code& code_;
  Memory& memory_;
  std::uint32_t index_;
  Registers registers_;
  std::vector<Frame> frames_;
  std::uint64_t steps_taken_ = 0;
  std::uint64_t matrix_loads_ = 0;
};

}  // namespace coopt::interpreter
