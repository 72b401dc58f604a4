// Resolves branches on constants, dissolves constructs that no longer choose or repeat anything,
// and joins the blocks that this leaves in a row.

#include "passes/passes.hpp"
#include "src/ir/block_order.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {
namespace {

// The label that a conditional branch or a switch is sure to go to, or 0.
Id KnownTarget(const ir::Module& module, const Instruction& branch) {
  if (!branch.Is(Op::OpBranchConditional) && !branch.Is(Op::OpSwitch)) return 0;
  const auto value = ir::ConstantValue(module, branch[0]);
  if (!value) return 0;
  if (branch.Is(Op::OpBranchConditional)) return branch[*value != 0 ? 1 : 2];
  const std::uint32_t width = module.TypeOf(branch[0])[0];
  if (width > 32) return 0;
  for (std::size_t i = 2; i + 1 < branch.operands.size(); i += 2) {
    if (ir::Truncate(branch[i], width) == *value) return branch[i + 1];
  }
  return branch[1];
}

// Whether all branches stay legal when the construct is gone: none is a break, and none falls
// through to another case on a condition.
bool CanDissolve(const analysis::Cfg& cfg, const analysis::Construct& construct) {
  const auto is_reached_plainly = [&](const Block* target) {
    return std::ranges::all_of(cfg.Predecessors(*target), [&](const Block* from) {
      if (!construct.Contains(*from) || cfg.Dominates(*target, *from)) return true;
      if (from == construct.header && !construct.is_loop()) return true;
      return cfg.ConstructOf(*from) == &construct && from->terminator().Is(Op::OpBranch);
    });
  };
  return is_reached_plainly(construct.merge) &&
         (!construct.header->terminator().Is(Op::OpSwitch) ||
          std::ranges::all_of(cfg.Successors(*construct.header), is_reached_plainly));
}

// For an `if` whose arms do nothing, its merge; otherwise 0.
Id TargetOfIdleSelection(const analysis::Cfg& cfg, const Block& block) {
  const analysis::Construct* construct = cfg.ConstructOf(block);
  if (construct == nullptr || construct->header != &block || construct->is_loop() ||
      !construct->merge->phis().empty()) {
    return 0;
  }
  const bool is_idle = std::ranges::all_of(cfg.Successors(block), [&](const Block* arm) {
    return arm == construct->merge ||
           (construct->Contains(*arm) && arm->instructions.size() == 1 &&
            arm->terminator().Is(Op::OpBranch) && arm->terminator()[0] == construct->merge->label);
  });
  return is_idle ? construct->merge->label : 0;
}

void DropMerge(Block& header) { header.instructions.erase(header.instructions.end() - 2); }

bool ResolveBranches(ir::Module& module, const analysis::Cfg& cfg) {
  bool changed = false;
  for (Block* block : cfg.blocks()) {
    const Loop* loop = cfg.HeadedBy(*block);
    if (loop != nullptr && !cfg.IsReachable(*loop->latch) && CanDissolve(cfg, *loop) &&
        block->terminator().Is(Op::OpBranch)) {
      DropMerge(*block);
      changed = true;
    }
    Id target = KnownTarget(module, block->terminator());
    if (target == 0) target = TargetOfIdleSelection(cfg, *block);
    // A continue construct must keep its way to the back edge.
    if (target == 0 || cfg.IsInContinueConstruct(*block)) continue;
    if (loop == nullptr && block->merge() != nullptr) {
      if (!CanDissolve(cfg, *cfg.ConstructOf(*block))) continue;
      DropMerge(*block);
    }
    ir::Rewrite(module, block->terminator(), Op::OpBranch, {Ref(target)});
    changed = true;
  }
  return changed;
}

bool JoinBlocks(ir::Module& module, ir::Function& function, const analysis::Cfg& cfg) {
  const auto can_absorb = [&](const Block& next) {
    const Loop* loop = cfg.LoopOf(next);
    return cfg.Predecessors(next).size() == 1 && cfg.MergedAt(next) == nullptr &&
           (loop == nullptr || loop->continue_target != &next) && next.phis().empty();
  };
  bool changed = false;
  for (Block* block : cfg.blocks()) {
    Id last_label = 0;
    while (!block->instructions.empty() && block->terminator().Is(Op::OpBranch) &&
           block->merge() == nullptr) {
      Block& next = module.BlockOf(block->terminator()[0]);
      if (!can_absorb(next)) break;
      block->instructions.pop_back();
      block->instructions.insert(block->instructions.end(), next.instructions.begin(),
                                 next.instructions.end());
      next.instructions.clear();
      last_label = next.label;
    }
    if (last_label == 0) continue;
    ir::RenamePredecessor(module, *block, last_label);
    changed = true;
  }
  std::erase_if(function.blocks, [](const Block* block) { return block->instructions.empty(); });
  return changed;
}

}  // namespace

bool FoldBranches(FunctionAnalyses& analyses) {
  bool changed = false;
  while (ResolveBranches(analyses.module(), analyses.cfg())) {
    changed = true;
    ir::OrderBlocks(analyses.module(), analyses.function());
    analyses.Invalidate();
    FoldValues(analyses);
  }
  if (JoinBlocks(analyses.module(), analyses.function(), analyses.cfg())) {
    changed = true;
    analyses.Invalidate();
  }
  return changed;
}

}  // namespace coopt::passes
