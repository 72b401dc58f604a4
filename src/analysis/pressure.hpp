// How many registers an invocation needs at each instruction: its share of the live matrices and
// matrix variables, and the live scalars that vary within a subgroup.
//
// A 16x16 float accumulator takes 8 registers in a subgroup of 32. An f16 operand takes 4, or 8 on
// a GPU that holds it twice. Sizes that are yet to be specialized count as 16, and such arrays
// as 1.
#pragma once

#include "coopt/options.hpp"
#include "src/analysis/function_analyses.hpp"

namespace coopt::analysis {

// Bytes for each element of a matrix type, times the copies that the subgroup holds.
std::uint32_t HeldBytesPerElement(const ir::Module& module, const Instruction& matrix,
                                  const GpuModel& gpu);
std::uint32_t RegistersOf(const ir::Module& module, Id id, const GpuModel& gpu);

class Liveness {
 public:
  explicit Liveness(FunctionAnalyses& analyses);

  // One for each value and variable.
  std::vector<Id> TypesLiveAt(std::uint32_t position);
  // The position after the last at which the value is live.
  std::uint32_t LiveUntil(const Instruction& value) const;

  // By position: what is live after that instruction, without the GPU's reserved registers.
  std::vector<std::uint32_t> Pressure(const GpuModel& gpu) const;

 private:
  struct Interval {
    Id type;
    Span span;
  };

  void AddValue(const Instruction& value, std::span<const Point> uses);
  void AddVariable(const Instruction& variable, Span accesses);

  const ir::Module& module_;
  const Cfg& cfg_;
  std::vector<Interval> intervals_;  // A value has one for each block that it is live in.
  std::vector<Interval> variables_;
  bool is_sorted_ = false;
  std::vector<std::uint32_t> live_until_;
  struct BlockState {
    const Instruction* value = nullptr;
    std::size_t interval = 0;
  };
  std::vector<BlockState> blocks_;
};

}  // namespace coopt::analysis
