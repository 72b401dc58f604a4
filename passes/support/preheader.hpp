#pragma once

#include "passes/support/cloner.hpp"
#include "passes/support/context.hpp"
#include "src/analysis/first_trip.hpp"

namespace coopt::passes {

using analysis::FirstTrip;
using analysis::Guard;

// Adds code on the edge into a loop. Make it while the analyses are valid. It then needs none, so
// several loops that do not contain one another can be edited in turn.
class Preheader {
 public:
  Preheader(FunctionAnalyses& analyses, const Loop& loop);

  ir::Builder Here();
  // Computes here what the value is in the first trip.
  Id Compute(Id value);
  // Computes an invariant value anew, at some other place that the loop's entry dominates.
  Id ComputeBefore(Instruction& place, Id value);
  // From now on, the value stands for `original` in what is computed.
  void Substitute(Id original, Id value) { cloner_.Substitute(original, value); }

  // Code goes under the guard until Leave, which turns values made there into ones usable after it.
  void Enter(const Guard& guard);
  void Leave(std::span<Id> values);

  // Opens a loop `for (index = 0; index < count; ++index)`, and returns its index.
  Id BeginLoop(Id count);
  // Leaves the innermost loop or test, with no value.
  void Close();

 private:
  struct Arm {
    const Block* skipped;
    Instruction* resume;
  };

  bool IsInLoop(const Instruction& instruction) const { return cloner_.IsNumbered(instruction); }
  bool IsMissing(Id value) const;
  std::vector<Id> InputsOf(const Instruction& instruction) const;
  void Copy(const Instruction& original);

  ir::Module& module_;
  ir::Function& function_;
  Block& header_;
  Cloner cloner_;
  Instruction& entry_branch_;
  std::vector<Id*> header_mentions_;  // Where other constructs end or continue at the header.
  std::unordered_map<Id, analysis::Choice> choices_;
  Instruction* cursor_ = nullptr;  // Code goes before it.
  std::vector<Arm> arms_;
};

}  // namespace coopt::passes
