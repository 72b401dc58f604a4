// What a loop computes in its first trip, and whether that can be done ahead of it.
//
// Nothing is speculated. Code moves out under a guard made of the very tests that lead to it in
// the first trip, and only if it could never run in the loop once that guard has failed.
#pragma once

#include "src/analysis/function_analyses.hpp"

namespace coopt::analysis {

// Tests to make one after the other.
using Guard = std::vector<EdgeCondition>;

// The innermost loop around the block that can run more than once.
const Loop* RepeatingLoopOf(const Cfg& cfg, const Block& block);

class FirstTrip {
 public:
  FirstTrip(FunctionAnalyses& analyses, const Loop& loop);

  // Whether the value is the same in every trip. Matrices are not, until MarkInvariant says so.
  bool IsInvariant(Id id) const { return KindOf(id) == Kind::kInvariant; }
  void MarkInvariant(const Instruction& instruction);
  // Whether its first value can be computed ahead of the loop. For a float, that is up to rounding.
  bool IsComputable(Id id) const { return KindOf(id) != Kind::kOpaque; }

  // Empty if `block` may run in a later trip without having run in the first, or if less than
  // `scope` may run the guard together.
  std::optional<Guard> GuardOf(const Block& block, Scope scope);

 private:
  enum class Kind : std::uint8_t { kOpaque, kComputable, kInvariant };

  Kind KindOf(Id id) const;
  Kind Classify(Instruction& instruction);
  bool DependsOnRounding(const Instruction& instruction) const;
  bool FailsForGood(const Block& from, const Block& to, EdgeCondition test);

  FunctionAnalyses& analyses_;
  const Loop& loop_;
  std::vector<Kind> kinds_;
  std::vector<bool> is_rounded_;  // A copy made ahead of the loop could have other bits.
};

}  // namespace coopt::analysis
