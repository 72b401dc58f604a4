#pragma once

#include "passes/first_trip.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {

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
  void Substitute(Id original, Id value) { copies_.back()[original] = value; }

  // Code goes under the guard until Leave, which turns values made there into ones usable after it.
  void Enter(const Guard& guard);
  void Leave(std::span<Id> values);

  // Opens a loop `for (index = 0; index < count; ++index)`, and returns its index.
  Id BeginLoop(Id count);
  void EndLoop();

 private:
  struct Arm {
    const Block* skipped;
    Instruction* resume;
  };

  bool IsInLoop(const Instruction& instruction) const;
  Id Lookup(Id value) const;
  std::vector<Id> InputsOf(const Instruction& instruction) const;
  Id Copy(const Instruction& original);

  ir::Module& module_;
  ir::Function& function_;
  Block& header_;
  std::span<Instruction* const> body_;
  std::uint32_t first_position_;
  Instruction& entry_branch_;
  std::vector<Id*> header_mentions_;  // Where other constructs end or continue at the header.
  std::unordered_map<Id, analysis::Choice> choices_;
  Instruction* exit_ = nullptr;    // The branch to the header.
  Instruction* cursor_ = nullptr;  // Code goes before it.
  std::vector<Arm> arms_;
  std::vector<std::unordered_map<Id, Id>> copies_{1};
};

// Commits a function whose control flow was edited, and restores its form.
void FinishEdits(FunctionAnalyses& analyses);

}  // namespace coopt::passes
