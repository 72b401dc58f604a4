// The values of one subgroup, and the instructions that make them. Control flow is not here.
#pragma once

#include "tests/interpreter/memory.hpp"

namespace coopt::interpreter {

class Registers {
 public:
  Registers(const Code& code, Memory& memory, std::uint32_t subgroup);

  std::span<Cell> Of(Id id, std::uint32_t lane) {
    return std::span(lanes_[lane]).subspan(code_[id].at, code_[id].cells);
  }
  // Each throws if the scalar is undefined, and the second if invocations differ on it.
  Cell Defined(Id id, std::uint32_t lane);
  Cell Uniform(Id id);
  // From the ids of a scope and of memory semantics.
  Semantics SemanticsOf(std::span<const Id> ids) const;

  // Points a Function, Private or Input variable to its registers, and returns those.
  std::span<Cell> Declare(const Step& variable, std::uint32_t lane);
  void Execute(const Step& step, std::uint32_t lane);
  // Returns false for an instruction that each invocation runs by itself.
  bool ExecuteTogether(const Step& step);

 private:
  Cell Descend(const Step& chain, std::uint32_t lane);
  std::uint32_t OffsetOfPart(Id type, std::span<const std::uint32_t> path) const;
  void Transfer(const Step& access, Id value, Use::Mode mode, std::uint32_t lane);
  void Atomic(const Step& step, std::uint32_t lane);
  void TransferMatrix(const Step& access, Id matrix, Use::Mode mode);
  void MultiplyAdd(const Step& step);
  void Compute(const Step& step, std::uint32_t lane);

  const Code& code_;
  Memory& memory_;
  std::uint32_t subgroup_;
  std::array<std::vector<Cell>, kLanes> lanes_;
};

}  // namespace coopt::interpreter
