// How many registers an invocation needs at each instruction: its share of the live matrices and
// matrix variables, the live arrays and structs, and the live scalars that vary within a subgroup.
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

// A function as it would be once instructions have moved or gone. Control flow stays as it is.
struct Rearrangement {
  std::vector<std::vector<Instruction*>> blocks;  // By index.
  std::unordered_map<Id, Id> replacements;

  bool empty() const { return blocks.empty(); }
};

class Liveness {
 public:
  // With `planned`, positions are those that the function would have.
  explicit Liveness(FunctionAnalyses& analyses, const Rearrangement* planned = nullptr);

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

  void Arrange(const Rearrangement* planned);
  Point Before(const Instruction& instruction) const { return points_[instruction.position]; }
  Span Extent(const Block& first, const Block& last) const {
    return {starts_[first.index], starts_[last.index + 1]};
  }
  void AddValue(const Instruction& value, std::span<const Point> uses);
  void AddVariable(const Instruction& variable, Span accesses);

  const ir::Module& module_;
  const Cfg& cfg_;
  std::vector<const Instruction*> order_;
  std::vector<Point> points_;          // By an instruction's present position.
  std::vector<std::uint32_t> starts_;  // By block, and one for the end.
  std::vector<Interval> intervals_;    // A value has one for each block that it is live in.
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
