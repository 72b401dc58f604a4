// Which invocations agree on a value, and which run a block all together or not at all.
//
//   %id = OpLoad %SubgroupId                 %id and %c are uniform over a subgroup,
//   %c  = OpIEqual %id %zero                 so a subgroup enters %then whole or not at all.
//         OpBranchConditional %c %then %end  Only a subgroup: the workgroup splits.
//
// Beside what follows from values, it uses what a valid program must obey: a block that is
// control-equivalent to one with a matrix instruction, or with a workgroup barrier, is uniform.
// Function parameters, call results and memory of the invocation's own count as varying.
#pragma once

#include <functional>

#include "src/analysis/cfg.hpp"
#include "src/analysis/effects.hpp"

namespace coopt::analysis {

// The scope over which instructions on this matrix type must be uniform.
Scope MatrixScope(const ir::Module& module, const Instruction& matrix_type);

class Uniformity {
 public:
  Uniformity(const ir::Module& module, const ir::Function& function, const Cfg& cfg,
             const ModuleEffects& effects);

  // Each gives the widest scope that is proven.
  Scope OfValue(Id id) const;
  Scope OfBlock(const Block& block) const { return blocks_[block.index]; }
  // Of the edges out of `from`.
  Scope OfExit(const Block& from) const {
    return std::min(blocks_[from.index], branches_[from.index]);
  }
  // The scope that is sure to arrive over a single edge, as a matrix phi needs.
  Scope OfJoin(const Block& block) const;

 private:
  void FindAnchors();
  void FindCodeAfterSynchronization(bool is_entry_point);
  bool Update(const Block& block);
  Scope Control(const Block& block) const;
  Scope Branch(const Block& block) const;
  Scope Value(Instruction& instruction) const;
  Scope Load(Instruction& load) const;
  Scope Operands(const Instruction& instruction) const;

  const ir::Module& module_;
  const Cfg& cfg_;
  const ModuleEffects& effects_;
  Scope entry_ = Scope::kInvocation;
  // The narrowest uniform flow that is sure to meet again at a merge block.
  Scope reconverging_ = Scope::kWorkgroup;
  std::vector<Scope> anchors_;
  std::vector<Scope> blocks_;
  std::vector<Scope> branches_;
  std::vector<Scope> escapes_;  // For each construct, the least uniform way out but the merge.
  std::vector<Scope> values_;
  // By position, or empty if there is none: the code that an atomic or a fence may precede, with no
  // workgroup barrier between. There, invocations may have taken turns.
  std::vector<bool> follows_synchronization_;
};

// Computes it when first called. Many questions about memory are answered without.
using LazyUniformity = std::function<const Uniformity&()>;

}  // namespace coopt::analysis
