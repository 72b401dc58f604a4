// Resolves branches on constants, dissolves constructs that no longer choose or repeat anything,
// and joins the blocks that this leaves in a row.

#include "passes/support/fold.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {
namespace {

// The label that a conditional branch or a switch is sure to go to, or 0.
Id KnownTarget(const ir::Module& module, const Instruction& branch) {
  if (!branch.Is(Op::OpBranchConditional) && !branch.Is(Op::OpSwitch)) return 0;
  const auto value = ir::ConstantValue(module, branch[ir::kCondition]);
  if (!value) return 0;
  if (branch.Is(Op::OpBranchConditional)) return branch[ir::Arm(*value != 0)];
  const std::uint32_t width = module.TypeOf(branch[ir::kSelector])[ir::kWidth];
  if (width > 32) return 0;
  for (std::size_t i = ir::kFirstCase; i + 1 < branch.operands.size(); i += 2) {
    if (ir::Truncate(branch[i], width) == *value) return branch[i + 1];
  }
  return branch[ir::kDefaultCase];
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
            arm->terminator().Is(Op::OpBranch) &&
            arm->terminator()[ir::kBranchTarget] == construct->merge->label);
  });
  return is_idle ? construct->merge->label : 0;
}

struct Resolution {
  Block* block;
  bool drops_merge;
  Id target;  // 0 if the branch stays as it is.
};

std::vector<Resolution> PlanResolutions(Context& context, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  std::vector<Resolution> plan;
  for (Block* block : cfg.blocks()) {
    const Loop* loop = cfg.HeadedBy(*block);
    if (loop != nullptr && !cfg.IsReachable(*loop->latch) && CanDissolve(cfg, *loop) &&
        block->terminator().Is(Op::OpBranch)) {
      plan.push_back({block, true, 0});
    }
    Id target = KnownTarget(context.module(), block->terminator());
    if (target == 0) target = TargetOfIdleSelection(cfg, *block);
    // A continue construct must keep its way to the back edge.
    if (target == 0 || cfg.IsInContinueConstruct(*block)) continue;
    const bool heads_selection = loop == nullptr && block->merge() != nullptr;
    if (!heads_selection || CanDissolve(cfg, *cfg.ConstructOf(*block))) {
      plan.push_back({block, heads_selection, target});
    }
  }
  return plan;
}

void Resolve(FunctionAnalyses& analyses, std::span<const Resolution> plan) {
  for (const auto [block, drops_merge, target] : plan) {
    if (drops_merge) block->instructions.erase(block->instructions.end() - 2);
    if (target != 0)
      ir::Rewrite(analyses.module(), block->terminator(), Op::OpBranch, {Ref(target)});
  }
}

struct Absorption {
  Block* head;
  Block* next;
};

std::vector<Absorption> PlanAbsorptions(Context& context, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  const auto can_absorb = [&](const Block& next) {
    const Loop* loop = cfg.LoopOf(next);
    return cfg.Predecessors(next).size() == 1 && cfg.MergedAt(next) == nullptr &&
           (loop == nullptr || loop->continue_target != &next) && next.phis().empty();
  };
  std::vector<Absorption> plan;
  std::vector<Block*> heads(cfg.blocks().begin(), cfg.blocks().end());
  for (const Block* block : cfg.blocks()) {
    if (!block->terminator().Is(Op::OpBranch) || block->merge() != nullptr) continue;
    Block& next = context.module().BlockOf(block->terminator()[ir::kBranchTarget]);
    if (!can_absorb(next)) continue;
    heads[next.index] = heads[block->index];
    plan.push_back({heads[next.index], &next});
  }
  return plan;
}

void Absorb(FunctionAnalyses& analyses, std::span<const Absorption> plan) {
  for (const auto [head, next] : plan) {
    head->instructions.pop_back();
    head->instructions.insert(head->instructions.end(), next->instructions.begin(),
                              next->instructions.end());
    next->instructions.clear();
    ir::RenamePredecessor(analyses.module(), *head, next->label);
  }
  std::erase_if(analyses.function().blocks,
                [](const Block* block) { return block->instructions.empty(); });
}

}  // namespace

bool FoldBranches(FunctionSteps& steps) {
  bool changed = false;
  for (; steps.Run(Step{"resolve branches", PlanResolutions, Resolve}); changed = true) {
    FoldValues(steps);
  }
  return steps.Run(Step{"join blocks", PlanAbsorptions, Absorb, Preserves::kBlockOrder}) || changed;
}

}  // namespace coopt::passes
