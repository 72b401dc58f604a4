// A phi that an `if` decides, seen as the selection that it is. Front ends spell `c ? a : b`,
// `a && b` and an assignment under an `if` this way.
//
//        OpSelectionMerge %m None
//        OpBranchConditional %c %then %m       %x is %c ? %a : %b, though %a is computed
//   %then: %a = ...                            only where %c holds.
//   %m:    %x = OpPhi %a %then %b %header
#pragma once

#include "src/analysis/cfg.hpp"

namespace coopt::analysis {

struct Choice {
  Id condition;
  Id if_true;
  Id if_false;
  std::uint32_t branch_position;  // What comes before it was computed whichever way it goes.

  std::array<Id, 3> operands() const { return {condition, if_true, if_false}; }
};

// Empty for any other instruction, and for a phi of matrices.
std::optional<Choice> ChoiceOf(const ir::Module& module, const Cfg& cfg, const Instruction& phi);

// The condition that held on the only edge into a block.
struct EdgeCondition {
  Id condition;
  bool outcome;

  bool operator==(const EdgeCondition&) const = default;
};
std::optional<EdgeCondition> ConditionInto(const Cfg& cfg, const Block& block);
// The same for any edge.
std::optional<EdgeCondition> ConditionOnEdge(const Block& from, const Block& to);

// A condition read as `left < right` or `left <= right`.
struct Comparison {
  Id left;
  Id right;
  bool strict;
  bool is_signed;
};
// What holds when `condition` is `outcome`, if it is an ordering of integers.
std::optional<Comparison> ComparisonOf(const ir::Module& module, Id condition, bool outcome);

}  // namespace coopt::analysis
