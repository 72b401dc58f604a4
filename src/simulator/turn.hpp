// One step, as the active invocations of one subgroup take it.
#pragma once

#include <span>

#include "src/simulator/machine.hpp"

namespace coopt::simulator {

class Subgroup;

struct Turn {
  Machine& machine;
  Subgroup& runner;
  Registers& registers;
  const Step& step;
  std::uint16_t subgroup;
  Lanes active;

  std::uint32_t InvocationOf(std::uint32_t lane) const {
    return subgroup * machine.code.subgroup_size + lane;
  }
  // Of an operand that has to be the same in all invocations.
  std::uint64_t Uniform(const Value& value, std::uint64_t part = 0) const {
    return registers(value, active.first(), part).bits;
  }
  // Outside its buffer the value is undefined, unless robustness says otherwise.
  Cell Read(const Value& pointer, Address address, std::uint32_t size, bool is_matrix) const {
    if (const std::optional<Cell> cell = machine.memory.Read(address, size))
      return cell->LoadedBy(step);
    const bool is_zero =
        machine.settings.robust_loads_give_zero && machine.IsRobust(pointer, address, is_matrix);
    return {0, is_zero ? 0 : step.index};
  }
};

// The turns of the subgroups that hold a matrix together, all at one step.
using Team = std::span<const Turn>;

// One for each kind of step.
void RunAccess(const Turn& turn);
void RunOnSubgroup(const Turn& turn);
void RunTensorSetup(const Turn& turn);
void RunOnElements(const Turn& turn);
void RunOnMatrices(Team team);
// Returns the invocations that read a word and left it as it was: they may be waiting for another.
Lanes RunAtomic(const Turn& turn);

}  // namespace coopt::simulator
