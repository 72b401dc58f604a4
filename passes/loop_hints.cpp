// Asks the driver to unroll the loops that multiply matrices, or not to.
//
//   for (k = 0; k < 64; k += 16)        [[dont_unroll]] for (k = 0; k < 64; k += 16)
//     sum = a * b + sum                   sum = a * b + sum
//
// These two loop controls are requests that change no meaning. A loop with any other control is
// left alone, since some of those exclude them.

#include "passes/passes.hpp"
#include "src/analysis/trip_bounds.hpp"

namespace coopt::passes {
namespace {

using Control = spv::LoopControlMask;

constexpr Reason kHinted{"loop-hinted", "changed this loop's request for unrolling"};
constexpr Reason kNoHotLoop{"no-hot-loop",
                            "no loop that multiplies matrices is left to take the hint"};
constexpr Reason kIndexesVariable{
    "indexes-variable", "the loop keeps its hint: rolled, it would keep a variable in memory"};
constexpr Reason kTooLongToUnroll{
    "growth-limit",
    "the loop gets no hint: unrolled, it could pass the growth limit; "
    "--unroll-limit raises it, and --spec may tell its trips"};

using HintPlan = std::vector<Instruction*>;

// Inner ones first.
std::vector<const Loop*> FindHotLoops(const analysis::Cfg& cfg) {
  std::vector<bool> is_hot(cfg.constructs().size());
  for (const Instruction* each : cfg.instructions()) {
    if (!each->Is(Op::OpCooperativeMatrixMulAddKHR)) continue;
    for (const Loop* loop = cfg.LoopOf(*each->block); loop != nullptr; loop = loop->outer_loop) {
      is_hot[loop->index] = true;
    }
  }
  std::vector<const Loop*> loops(cfg.loops().rbegin(), cfg.loops().rend());
  std::erase_if(loops, [&](const Loop* loop) { return !is_hot[loop->index]; });
  return loops;
}

bool CanTake(const Loop& loop, Control hint) {
  const Control present{(*loop.header->merge())[ir::kLoopControl]};
  return present != hint && (present == Control::MaskNone || present == Control::Unroll ||
                             present == Control::DontUnroll);
}

const Instruction* FindVariableIndexedByTrip(FunctionAnalyses& analyses, const Loop& loop) {
  std::unordered_set<Id> varying;
  const auto varies = [&](const ir::Operand& each) {
    return each.is_id && varying.contains(each.word);
  };
  for (const Instruction* each : analyses.cfg().instructions(loop.span)) {
    if (!RecurrenceOf(loop, *each) && std::ranges::none_of(each->operands, varies)) continue;
    if (analysis::BaseOperand(each->opcode) && !each->Is(Op::OpCopyObject)) {
      const analysis::Space space = analyses.effects().RootOf(each->result).space;
      if (space == analysis::Space::kFunction || space == analysis::Space::kPrivate) return each;
    }
    if (!each->Is(Op::OpLoad) && !analysis::IsMatrixLoad(*each)) varying.insert(each->result);
  }
  return nullptr;
}

HintPlan PlanRolling(Context& context, FunctionAnalyses& analyses) {
  HintPlan plan;
  for (const Loop* loop : FindHotLoops(analyses.cfg())) {
    Instruction* merge = loop->header->merge();
    if (!CanTake(*loop, Control::DontUnroll)) continue;
    if (const Instruction* chain = FindVariableIndexedByTrip(analyses, *loop)) {
      context.Missed(kIndexesVariable, merge, chain);
    } else if (context.Permit(kHinted, merge)) {
      plan.push_back(merge);
    }
  }
  return plan;
}

// Whether a driver could know it on every trip: it follows from constants, open ones included.
bool NeedsNoInput(const ir::Module& module, Id value) {
  std::unordered_set<Id> seen;
  for (std::vector<Id> pending = {value}; !pending.empty();) {
    const Instruction& each = module.Def(pending.back());
    pending.pop_back();
    if (each.Is(Op::OpLoad) || each.Is(Op::OpFunctionParameter)) return false;
    for (const ir::Operand& operand : each.operands) {
      if (operand.is_id && seen.insert(operand.word).second) pending.push_back(operand.word);
    }
  }
  return true;
}

// One part of one test is enough to bound a loop.
bool IsCounted(const ir::Module& module, const analysis::Cfg& cfg, const Loop& loop) {
  std::vector<Id> parts;
  for (const auto& test : ShapeOf(cfg, loop).tests) parts.push_back(test.condition());
  for (std::unordered_set<Id> seen; !parts.empty();) {
    const Instruction& part = module.Def(parts.back());
    parts.pop_back();
    if (!seen.insert(part.result).second || part.block == nullptr) continue;
    if (part.Is(Op::OpLogicalAnd) || part.Is(Op::OpLogicalOr) || part.Is(Op::OpLogicalNot) ||
        part.Is(Op::OpPhi)) {
      for (const ir::Operand& operand : part.operands) {
        if (!module.Def(operand.word).Is(Op::OpLabel)) parts.push_back(operand.word);
      }
    } else if (NeedsNoInput(module, part.result)) {
      return true;
    }
  }
  return false;
}

// Drivers obey the hint however long a counted loop is. If only the dispatch tells its trips, they
// make a few copies at most.
HintPlan PlanUnrolling(Context& context, FunctionAnalyses& analyses) {
  constexpr std::uint32_t kMostTrips = 1 << 16;
  const analysis::Cfg& cfg = analyses.cfg();
  const std::uint64_t limit = context.options().unroll_limit;
  std::vector<std::uint64_t> growth(cfg.constructs().size());
  HintPlan plan;
  for (const Loop* loop : FindHotLoops(cfg)) {
    const auto end = KnownEndOf(analyses.module(), cfg, *loop, kMostTrips);
    const bool is_counted = end || IsCounted(analyses.module(), cfg, *loop);
    const std::uint64_t copies = !is_counted ? 1 : end ? end->whole_trips : kMostTrips;
    const std::uint64_t unrolled = (loop->span.size() + growth[loop->index]) * copies;
    bool is_unrolled = HasLoopControl(*loop, Control::Unroll);
    if (CanTake(*loop, Control::Unroll)) {
      Instruction* merge = loop->header->merge();
      if (copies > 1 && unrolled > limit) {
        context.Missed(kTooLongToUnroll, merge);
      } else if (context.Permit(kHinted, merge)) {
        plan.push_back(merge);
        is_unrolled = true;
      }
    }
    if (loop->outer_loop == nullptr) continue;
    growth[loop->outer_loop->index] +=
        is_unrolled ? std::min(unrolled, limit) : growth[loop->index];
  }
  return plan;
}

template <typename Planner>
void GiveHints(FunctionSteps& steps, Control hint, Planner plan) {
  const auto takes_it = [&](const Loop* loop) { return CanTake(*loop, hint); };
  if (std::ranges::none_of(FindHotLoops(steps.analyses().cfg()), takes_it)) {
    steps.context().Missed(kNoHotLoop, steps.analyses().function().definition);
  }
  const auto apply = [&](FunctionAnalyses&, const HintPlan& merges) {
    for (Instruction* merge : merges) merge->operands[ir::kLoopControl] = Literal(hint);
  };
  steps.Run(Step{"hint", plan, apply, Preserves::kControlFlow});
}

}  // namespace

void HintUnroll(FunctionSteps& steps) { GiveHints(steps, Control::Unroll, PlanUnrolling); }
void HintDontUnroll(FunctionSteps& steps) { GiveHints(steps, Control::DontUnroll, PlanRolling); }

}  // namespace coopt::passes
