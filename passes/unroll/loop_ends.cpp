#include "passes/unroll/loop_ends.hpp"

#include "passes/support/fold.hpp"
#include "src/analysis/induction.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kFinalValues{"final-values-folded", {}, Reason::kRoutine};
constexpr Reason kNoSecondTrip{"dead-loop", "removed a loop that its first test is sure to end",
                               Reason::kEnables};

// Bounds the time for each loop.
constexpr std::uint32_t kMaxCountedTrips = 4096;

using analysis::LoopShape;
// The operands that become constants.
using KnownOperands = std::map<ir::Operand*, Id>;

// For each loop, the operands outside it that name one of its integers.
std::vector<std::vector<ir::Operand*>> FindUsesAfterLoops(FunctionAnalyses& analyses) {
  const ir::Module& module = analyses.module();
  const analysis::Cfg& cfg = analyses.cfg();
  std::vector<std::vector<ir::Operand*>> uses(cfg.constructs().size());
  for (const Instruction* user : cfg.instructions()) {
    for (ir::Operand& operand : user->operands) {
      if (!operand.is_id) continue;
      const Instruction& value = module.Def(operand.word);
      if (value.block == nullptr || value.block == user->block || value.type == 0) continue;
      const Loop* loop = cfg.LoopOf(*value.block);
      if (loop != nullptr && !loop->Contains(*user) &&
          ir::IntegerWidth(module.Def(value.type)) != 0) {
        uses[loop->index].push_back(&operand);
      }
    }
  }
  return uses;
}

class LoopEndPlanner {
 public:
  LoopEndPlanner(Context& context, const analysis::Cfg& cfg)
      : context_(context), module_(context.module()), cfg_(cfg) {}

  void PlanFinalValues(const Loop& loop, const LoopShape::Test& test,
                       std::span<ir::Operand* const> uses) {
    std::vector<Id> wanted;
    for (const ir::Operand* use : uses) wanted.push_back(use->word);
    wanted.push_back(test.condition());
    analysis::TripWalker walker = Walk(loop, std::move(wanted));
    for (std::uint32_t trip = 0; walker.Of(test.condition()) != !test.stays_if; ++trip) {
      if (!walker.Of(test.condition()) || trip == kMaxCountedTrips) return;
      walker.NextTrip();
    }
    const auto is_known = [&](const ir::Operand* use) { return walker.Of(use->word).has_value(); };
    if (std::ranges::none_of(uses, is_known) ||
        !context_.Permit(kFinalValues, loop.header->merge()))
      return;
    for (ir::Operand* use : uses) {
      if (const auto value = walker.Of(use->word)) {
        known_[use] = ir::Constant(module_, module_.Def(use->word).type, *value);
        final_values_[use->word] = *value;
      }
    }
  }

  // If a test ends the first trip, there is no other trip in which it could go otherwise.
  void PlanFirstTest(const Loop& loop, const LoopShape::Test& test) {
    ir::Operand* condition = &test.branch->operands[ir::kCondition];
    if (ir::ConstantValue(module_, condition->word) || known_.contains(condition) ||
        cfg_.IsInContinueConstruct(*test.branch->block) ||
        Walk(loop, {condition->word}).Of(condition->word) != !test.stays_if ||
        !context_.Permit(kNoSecondTrip, loop.header->merge())) {
      return;
    }
    known_[condition] = ir::BoolConstant(module_, !test.stays_if);
  }

  KnownOperands TakePlan() { return std::move(known_); }

 private:
  // It sees what earlier loops end with, so that a row of them takes one step.
  analysis::TripWalker Walk(const Loop& loop, std::vector<Id> wanted) const {
    return {module_, loop, std::move(wanted), [this, &loop](Id id) {
              const auto last = final_values_.find(id);
              const bool has_ended = last != final_values_.end() &&
                                     !cfg_.LoopOf(*module_.Def(id).block)->Contains(*loop.header);
              return has_ended ? std::optional(last->second) : ir::ConstantValue(module_, id);
            }};
  }

  Context& context_;
  ir::Module& module_;
  const analysis::Cfg& cfg_;
  KnownOperands known_;
  std::unordered_map<Id, std::uint64_t> final_values_;
};

KnownOperands PlanLoopEnds(Context& context, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  const auto uses = FindUsesAfterLoops(analyses);
  LoopEndPlanner planner(context, cfg);
  for (const Loop* loop : cfg.loops()) {
    if (loop->entry == nullptr) continue;
    const LoopShape shape = ShapeOf(cfg, *loop);
    if (shape.has_one_exit && !uses[loop->index].empty()) {
      planner.PlanFinalValues(*loop, shape.tests.front(), uses[loop->index]);
    }
    for (const LoopShape::Test& test : shape.tests) planner.PlanFirstTest(*loop, test);
  }
  return planner.TakePlan();
}

void SetOperands(FunctionAnalyses& /*analyses*/, const KnownOperands& known) {
  for (const auto& [operand, constant] : known) operand->word = constant;
}

}  // namespace

void FoldLoopEnds(FunctionSteps& steps) {
  while (steps.Run(Step{"fold loop ends", PlanLoopEnds, SetOperands, Preserves::kControlFlow})) {
    FoldValues(steps);
    FoldBranches(steps);
  }
}

}  // namespace coopt::passes
