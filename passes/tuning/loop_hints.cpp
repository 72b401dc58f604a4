// Asks the driver to unroll the loops that multiply matrices, or not to.
//
//   for (k = 0; k < 64; k += 16)        [[dont_unroll]] for (k = 0; k < 64; k += 16)
//     sum = a * b + sum                   sum = a * b + sum
//
// These two loop controls are requests that change no meaning. A loop with any other control is
// left alone, since some of those exclude them.

#include <ranges>

#include "passes/cost/code_size.hpp"
#include "passes/passes.hpp"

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

// All the loops of the function share the limit, inner ones first.
HintPlan PlanUnrolling(Context& context, FunctionAnalyses& analyses) {
  const std::uint32_t limit = context.options().unroll_limit;
  const analysis::Cfg& cfg = analyses.cfg();
  const std::vector<const Loop*> hot = FindHotLoops(cfg);
  const std::unordered_set<const Loop*> is_hot(hot.begin(), hot.end());
  // As doubles, since nests multiply them past any integer.
  const std::vector<std::uint64_t> rolled = CompiledSizes(cfg);
  std::vector<double> sizes(rolled.begin(), rolled.end()), copies(rolled.size(), 1);
  for (const Loop* loop : cfg.loops()) {
    if (is_hot.contains(loop) || HasLoopControl(*loop, Control::Unroll))
      copies[loop->index] =
          static_cast<double>(CopiesByDriver(analyses, *loop, rolled[loop->index], limit));
  }

  double room = limit;
  HintPlan plan;
  for (const Loop* loop : std::views::reverse(cfg.loops())) {
    const double growth = sizes[loop->index] * (copies[loop->index] - 1);
    double in_all = growth;
    for (const Loop* outer = loop->outer_loop; outer != nullptr; outer = outer->outer_loop) {
      if (HasLoopControl(*outer, Control::Unroll)) in_all *= copies[outer->index];
    }
    if (!HasLoopControl(*loop, Control::Unroll)) {
      if (!is_hot.contains(loop) || !CanTake(*loop, Control::Unroll)) continue;
      Instruction* merge = loop->header->merge();
      if (in_all > room) {
        context.Missed(kTooLongToUnroll, merge);
        continue;
      }
      if (!context.Permit(kHinted, merge)) break;
      plan.push_back(merge);
    }
    if (is_hot.contains(loop)) room -= std::min(in_all, room);
    for (const Loop* outer = loop->outer_loop; outer != nullptr; outer = outer->outer_loop)
      sizes[outer->index] += growth;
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
