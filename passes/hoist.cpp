// Moves matrix loads and operations that are the same in every trip out of their loops, one level
// at a time, until they reach the outermost loop that allows it.
//
//   for (k = 0; k < n; ++k)         if (0 < n) t = load(p)
//     sum += load(p)                for (k = 0; k < n; ++k) sum += t
//
// The operands are invariant, and Interference::Throughout shows that the tile is on every trip
// what it was before the loop. The guard repeats the tests that lead to the instruction in the
// first trip, and FirstTrip shows that no later trip gets there if the first does not. So it runs
// ahead exactly where it would have run at all, and in the same invocations.

#include "passes/cost/budget.hpp"
#include "passes/cost/habits.hpp"
#include "passes/passes.hpp"
#include "passes/support/fold.hpp"
#include "passes/support/preheader.hpp"
#include "passes/support/seeds.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kLoadHoisted{"load-hoisted", "moved this invariant load out of a loop"};
constexpr Reason kOperationHoisted{"operation-hoisted",
                                   "moved this invariant operation out of a loop"};
// To a driver, a matrix of one number is that number.
constexpr Reason kFillHoisted{kOperationHoisted.code, kOperationHoisted.message, Reason::kEvident};
constexpr Reason kConditional{
    "not-sure-to-run",
    "it is invariant, but a later trip may be the first to run it, a test before it depends on "
    "rounding, or invocations may enter the loop apart; move it above the branches before it"};

struct Move {
  Instruction* instruction;
  Guard guard;
};

bool IsCandidate(const ir::Module& module, const Instruction& instruction) {
  if (instruction.type == 0 || !ir::IsMatrix(module.Def(instruction.type))) return false;
  if (IsSeed(module, instruction)) return false;
  const analysis::Behavior behavior = analysis::BehaviorOf(module, instruction);
  return analysis::IsMatrixLoad(instruction) || behavior == analysis::Behavior::kPure ||
         behavior == analysis::Behavior::kCallback;
}

// A tensor load over its own last result gives what the first one gave.
bool FeedsItself(const ir::Module& module, const Instruction& load, std::size_t operand,
                 const Loop& loop) {
  if (!load.Is(Op::OpCooperativeMatrixLoadTensorNV) || operand != ir::kTensorObject) {
    return false;
  }
  const auto object = analysis::RecurrenceOf(loop, module.Def(load[operand]));
  return object && object->next == load.result;
}

std::vector<Move> PlanMoves(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                            std::span<Instruction* const> candidates, RegisterBudget& budget) {
  const ir::Module& module = analyses.module();
  FirstTrip first_trip(analyses, loop);
  std::vector<Move> moves;
  for (Instruction* candidate : candidates) {
    bool is_invariant = true;
    for (std::size_t i = 0; i < candidate->operands.size() && is_invariant; ++i) {
      is_invariant = !candidate->operands[i].is_id || first_trip.IsInvariant((*candidate)[i]) ||
                     FeedsItself(module, *candidate, i, loop);
    }
    if (!is_invariant) continue;

    const auto load = analysis::ViewAccess(module, *candidate);
    const analysis::MaybeConflict conflict =
        load ? analyses.interference().Throughout(*load, loop)
             : analyses.interference().InCallbacks(*candidate, loop.span);
    if (conflict) {
      context.Missed(*conflict, *candidate);
      continue;
    }
    std::optional<Guard> guard = first_trip.GuardOf(
        *candidate->block, analysis::MatrixScope(module, module.Def(candidate->type)));
    if (!guard) {
      context.Missed(kConditional, candidate, loop.header->merge());
      continue;
    }
    if (load && CounterOf(module, analyses.cfg(), loop) &&
        PartsBarriers(context, analyses, loop, *candidate))
      continue;
    if (load && CostsCopiesIfKept(context, analyses, loop, *guard, *load)) continue;
    if (!budget.KeepAcrossLoop(*candidate, candidate->type, loop, &GpuModel::hoisting_registers))
      continue;
    const Reason& otherwise =
        candidate->Is(Op::OpCompositeConstruct) ? kFillHoisted : kOperationHoisted;
    if (!context.Permit(load ? kLoadHoisted : otherwise, candidate)) break;
    first_trip.MarkInvariant(*candidate);
    moves.push_back({candidate, std::move(*guard)});
  }
  return moves;
}

void MoveAhead(Preheader& preheader, std::span<const Move> moves) {
  while (!moves.empty()) {
    const auto group =
        moves.first(std::ranges::find_if(
                        moves, [&](const Move& move) { return move.guard != moves[0].guard; }) -
                    moves.begin());
    preheader.Enter(group[0].guard);
    std::vector<Id> values;
    for (const Move& move : group) values.push_back(preheader.Compute(move.instruction->result));
    preheader.Leave(values);
    for (std::size_t i = 0; i < group.size(); ++i) {
      Instruction& original = *group[i].instruction;
      preheader.Substitute(original.result, values[i]);
      ir::Replace(original, values[i]);
    }
    moves = moves.subspan(group.size());
  }
}

using HoistingPlan = std::vector<std::pair<Preheader, std::vector<Move>>>;

// Inner loops first. A loop around one that has a plan waits for the next level.
HoistingPlan PlanOneLevel(Context& context, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  std::map<std::uint32_t, std::vector<Instruction*>, std::greater<>> candidates;
  for (const Block* block : cfg.blocks()) {
    const Loop* loop = RepeatingLoopOf(cfg, *block);
    if (loop == nullptr) continue;
    for (Instruction* instruction : block->instructions) {
      if (IsCandidate(analyses.module(), *instruction))
        candidates[loop->index].push_back(instruction);
    }
  }

  HoistingPlan plans;
  RegisterBudget budget(context, analyses);
  const Loop* last_planned = nullptr;
  for (const auto& [index, instructions] : candidates) {
    const Loop& loop = cfg.constructs()[index];
    if (last_planned != nullptr && loop.Contains(*last_planned->header)) continue;
    std::vector<Move> moves = PlanMoves(context, analyses, loop, instructions, budget);
    if (moves.empty()) continue;
    plans.emplace_back(Preheader(analyses, loop), std::move(moves));
    last_planned = &loop;
  }
  return plans;
}

void HoistOneLevel(FunctionAnalyses& /*analyses*/, HoistingPlan& plan) {
  for (auto& [preheader, moves] : plan) MoveAhead(preheader, moves);
}

}  // namespace

void Hoist(FunctionSteps& steps) {
  while (steps.Run(Step{"hoist", PlanOneLevel, HoistOneLevel})) {
    steps.context().ForgetMissed();
    // Guards that are always true, and the phis of those further in, would hide the next step.
    FoldValues(steps);
    FoldBranches(steps);
  }
}

}  // namespace coopt::passes
