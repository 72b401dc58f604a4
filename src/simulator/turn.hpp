// One step, as the active invocations of one subgroup take it.
#pragma once

#include "src/simulator/memory.hpp"

namespace coopt::simulator {

// What all subgroups of a dispatch share.
struct Machine {
  Machine(const Code& its_code, const Settings& its_settings)
      : code(its_code), settings(its_settings), faults(code), memory(code, settings, faults) {}

  const Code& code;
  const Settings& settings;
  FaultLog faults;
  Memory memory;
  Counts counts;
  std::uint64_t steps_left = 0;  // For this workgroup.
};

struct Turn {
  Machine& machine;
  Registers& registers;
  const Step& step;
  std::uint16_t subgroup;
  Lanes active;

  std::uint32_t InvocationOf(std::uint32_t lane) const {
    return subgroup * machine.code.subgroup_size + lane;
  }

  // A fault of these invocations, and not of some memory.
  void Report(FaultKind kind, Lanes lanes, const char* problem) const;
  // The bits of a scalar, with a fault if they are undefined. `effect` is what the value does.
  std::uint64_t Defined(const Value& value, std::uint32_t lane, const char* effect) const;
  void RequireUniform(const Value& value) const;
  // For an operand that must be the same, and defined, in all invocations.
  std::uint64_t Uniform(const Value& value) const;
  // From the ids of a scope, and of the memory semantics that follow it.
  Semantics SemanticsAt(std::size_t scope) const;
  Use UseOf(bool writes, std::size_t memory_operands, Lanes lanes, bool is_matrix) const;
  void Count(Address address, Traffic MemoryCounts::* kind, std::uint64_t bytes) const;
};

// Each of these returns false if the step is not of its kind.
bool RunAccess(const Turn& turn);
bool RunOnMatrices(const Turn& turn);
bool RunOnSubgroup(const Turn& turn);

// Returns the invocations that read a word and left it as it was: they may be waiting for another.
Lanes RunAtomic(const Turn& turn);

}  // namespace coopt::simulator
