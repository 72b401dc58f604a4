// Turns Function variables into SSA values.
//
//   sum = zero                      sum0 = zero
//   loop { sum = sum + t }          loop { sum1 = phi(sum0, sum2); sum2 = sum1 + t }
//
// Only plain loads and stores at constant indices touch the variable, so each load gives the last
// store on its path, and phis say which that is. A matrix needs more: a phi or an element's insert
// is a matrix instruction, so all of its scope must get there together. Scalars go first, since
// that proof rests on what the branch conditions are made of.

#include "passes/passes.hpp"
#include "passes/support/fold.hpp"
#include "passes/support/ssa_rewriter.hpp"
#include "src/analysis/phi_placement.hpp"
#include "src/ir/constants.hpp"

namespace coopt::passes {
namespace {

using analysis::PhiPlacement;

constexpr Reason kPromoted{"variable-promoted", "promoted this matrix variable to SSA values",
                           Reason::kEvident};
constexpr Reason kScalarPromoted{"scalar-promoted", {}, Reason::kRoutine};
constexpr Reason kCopySplit{"copy-split", {}, Reason::kRoutine};
constexpr Reason kRoundTripShortened{"round-trip-shortened", {}, Reason::kRoutine};
constexpr Reason kDivergentElement{
    "divergent-element-access",
    "the variable stays: an element is accessed where control flow may be divergent, which only a "
    "pointer allows"};
constexpr Reason kDivergentJoin{
    "divergent-join",
    "the variable stays: it needs a phi where invocations may arrive over different edges"};

// A scalar array beyond this is a table, which drivers handle better as it is.
constexpr std::uint32_t kMaxScalarSlots = 64;

std::vector<Instruction*> FindCopiesToSplit(Context& context, FunctionAnalyses& analyses) {
  const ir::Module& module = analyses.module();
  std::vector<Instruction*> copies;
  for (Instruction* copy : analyses.cfg().instructions()) {
    if (!copy->Is(Op::OpCopyMemory) || copy->operands.size() != ir::kCopySource + 1) continue;
    const Instruction& target = module.TypeOf((*copy)[ir::kCopyTarget]);
    const Instruction& source = module.TypeOf((*copy)[ir::kCopySource]);
    if (!target.Is(Op::OpTypePointer) || !source.Is(Op::OpTypePointer) ||
        target[ir::kPointee] != source[ir::kPointee]) {
      continue;
    }
    const Instruction& type = module.Def(source[ir::kPointee]);
    if (!type.holds_matrix && !ir::CanBePhi(type)) continue;
    // Copying memory is not a matrix instruction, but loading a matrix is.
    if (type.holds_matrix) {
      const Scope needed = analysis::MatrixScope(module, *ir::FirstMatrixIn(module, &type));
      if (analyses.uniformity().OfBlock(*copy->block) < needed) continue;
    }
    if (!context.Permit(kCopySplit, copy)) break;
    copies.push_back(copy);
  }
  return copies;
}

void SplitCopies(FunctionAnalyses& analyses, std::span<Instruction* const> copies) {
  ir::Module& module = analyses.module();
  for (Instruction* copy : copies) {
    const Id source = (*copy)[ir::kCopySource];
    const Id value = ir::Builder::Before(module, *copy)
                         .Value(Op::OpLoad, module.TypeOf(source)[ir::kPointee], {Ref(source)});
    ir::Rewrite(module, *copy, Op::OpStore, {Ref((*copy)[ir::kCopyTarget]), Ref(value)});
  }
}

// The variables that matrix work, addresses of stores, or branches depend on.
std::vector<bool> FindRelevantScalars(FunctionAnalyses& analyses, const LocalVariables& locals) {
  const ir::Module& module = analyses.module();
  std::vector<ir::SmallVector<const Instruction*, 2>> stores(locals.variables.size());
  for (const VariableUse& use : locals.uses) {
    if (use.instruction->Is(Op::OpStore)) stores[use.place.variable].push_back(use.instruction);
  }

  std::vector<std::uint8_t> seen(analyses.cfg().instructions().size());
  std::vector<const Instruction*> pending;
  const auto reach = [&](const Instruction& instruction) {
    if (instruction.position >= seen.size() || seen[instruction.position] != 0) return;
    seen[instruction.position] = 1;
    pending.push_back(&instruction);
  };
  for (Instruction* instruction : analyses.cfg().instructions()) {
    if (instruction->Is(Op::OpBranchConditional) || instruction->Is(Op::OpSwitch) ||
        ir::MatrixTypeUsedBy(module, *instruction) != nullptr) {
      reach(*instruction);
    } else if (instruction->Is(Op::OpStore) || instruction->Is(Op::OpLoad)) {
      const Instruction& origin = analysis::OriginOf(module, (*instruction)[ir::kPointer]);
      if (ir::PointsToMatrix(module, origin)) {
        reach(*instruction);
      } else if (analyses.effects().RootOf((*instruction)[ir::kPointer]).is_shared()) {
        reach(module.Def((*instruction)[ir::kPointer]));
      }
    }
  }

  std::vector<bool> relevant(locals.variables.size());
  while (!pending.empty()) {
    const Instruction& instruction = *pending.back();
    pending.pop_back();
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.is_id) reach(module.Def(operand.word));
    }
    const Place* place =
        instruction.Is(Op::OpVariable) ? locals.PlaceOf(instruction.result) : nullptr;
    if (place == nullptr) continue;
    relevant[place->variable] = true;
    for (const Instruction* store : stores[place->variable]) reach(*store);
  }
  return relevant;
}

class PromotionPlanner {
 public:
  explicit PromotionPlanner(FunctionAnalyses& analyses)
      : analyses_(analyses), locals_(analyses.locals()), variables_(locals_.variables) {}

  // With the obstacles that planning has met, too.
  std::span<const LocalVariable> variables() const { return variables_; }

  // Promotes those of `wanted` that can be.
  PromotionPlan Plan(Context& context, const std::vector<bool>& wanted) {
    if (std::ranges::find(wanted, true) == wanted.end()) return {};
    slots_.resize(locals_.slot_types.size());
    for (const VariableUse& use : locals_.uses) {
      if (wanted[use.place.variable]) Note(*use.instruction, use.place);
    }
    PromotionPlan plan{std::vector<bool>(wanted.size()), {}};
    PhiPlacement placement(analyses_.cfg());
    // Last variable first, but an array's slots in order: that is how Mesa orders the phis that it
    // makes itself. NVK's register allocation adds copies for any other order.
    for (std::size_t index = wanted.size(); index-- > 0;) {
      LocalVariable& variable = variables_[index];
      if (!wanted[index]) continue;
      const std::size_t phis_before = plan.phis.size();
      for (std::uint32_t i = 0; i < variable.slot_count && variable.obstacle == nullptr; ++i) {
        const std::uint32_t slot = variable.first_slot + i;
        for (const Block* join : placement.Place(slots_[slot].writers, slots_[slot].readers)) {
          plan.phis.push_back({slot, join});
          if (!IsUniformEnough(slot, &analysis::Uniformity::OfJoin, *join)) {
            variable.obstacle = &kDivergentJoin;
            variable.blocker = &analyses_.cfg().Dominator(*join)->terminator();
          }
        }
      }
      plan.promoted[index] =
          variable.obstacle == nullptr &&
          context.Permit(variable.holds_matrix ? kPromoted : kScalarPromoted, variable.declaration);
      if (!plan.promoted[index]) plan.phis.resize(phis_before);
    }
    return plan;
  }

 private:
  struct SlotUses {
    PhiPlacement::Blocks writers;
    PhiPlacement::Blocks readers;
  };

  bool IsUniformEnough(std::uint32_t slot, Scope (analysis::Uniformity::*of)(const Block&) const,
                       const Block& block) {
    const Instruction& type = analyses_.module().Def(locals_.slot_types[slot]);
    return !ir::IsMatrix(type) ||
           (analyses_.uniformity().*of)(block) >= analysis::MatrixScope(analyses_.module(), type);
  }

  void Note(const Instruction& instruction, const Place& place) {
    const bool is_store = instruction.Is(Op::OpStore);
    if (!is_store && !instruction.Is(Op::OpLoad)) return;
    const Block* block = instruction.block;
    if (place.depth != 0 && !IsUniformEnough(place.slot, &analysis::Uniformity::OfBlock, *block)) {
      variables_[place.variable].obstacle = &kDivergentElement;
      variables_[place.variable].blocker = &instruction;
    }
    const auto ends_with_block = [&](const PhiPlacement::Blocks& blocks) {
      return !blocks.empty() && blocks.back() == block;
    };
    const std::uint32_t count = place.depth != 0 ? 1 : locals_.SlotCount(place.type);
    for (SlotUses& uses : std::span(slots_).subspan(place.slot, count)) {
      if (ends_with_block(uses.writers)) continue;
      if ((!is_store || place.depth != 0) && !ends_with_block(uses.readers)) {
        uses.readers.push_back(block);
      }
      if (is_store) uses.writers.push_back(block);
    }
  }

  FunctionAnalyses& analyses_;
  const LocalVariables& locals_;
  std::vector<LocalVariable> variables_;
  std::vector<SlotUses> slots_;
};

template <typename Predicate>
std::vector<bool> Candidates(const LocalVariables& locals, Predicate predicate) {
  std::vector<bool> wanted;
  wanted.reserve(locals.variables.size());
  for (const LocalVariable& variable : locals.variables) {
    wanted.push_back(variable.obstacle == nullptr && predicate(variable));
  }
  return wanted;
}

bool IsSwitchedByConstant(const ir::Module& module, const analysis::Cfg& cfg, const Block& block) {
  for (const auto* around = cfg.ConstructOf(block); !around->is_loop(); around = around->parent) {
    const Instruction& condition = module.Def(around->header->terminator()[ir::kCondition]);
    if (around->header != &block && ir::IsSpecConstant(condition)) return true;
  }
  return false;
}

// Those that loops change only where a specialization constant says so. Once the driver knows that
// they do not, it sees one value in the variable, but not in our phis.
std::vector<bool> FindOptionalState(FunctionAnalyses& analyses, const LocalVariables& locals) {
  std::vector<bool> is_switched(locals.variables.size()), changes(is_switched.size());
  std::vector<std::uint32_t> first_store(is_switched.size(), Instruction::kNoPosition);
  for (const auto& [use, place] : locals.uses) {
    if (!use->Is(Op::OpStore)) continue;
    const std::uint32_t first = first_store[place.variable] =
        std::min(first_store[place.variable], use->position);
    const Loop* loop = analyses.cfg().LoopOf(*use->block);
    if (loop == nullptr) continue;
    const bool is_optional = first < loop->span.begin &&
                             IsSwitchedByConstant(analyses.module(), analyses.cfg(), *use->block);
    (is_optional ? is_switched : changes)[place.variable] = true;
  }
  for (std::size_t i = 0; i < changes.size(); ++i) is_switched[i] = is_switched[i] && !changes[i];
  return is_switched;
}

bool IsFewScalars(const LocalVariable& variable) {
  return !variable.holds_matrix && variable.slot_count <= kMaxScalarSlots;
}

// Drivers promote scalars as well as we do, so only those that the passes can learn from are taken.
// With --fast-math, that is any.
PromotionPlan PlanScalars(Context& context, FunctionAnalyses& analyses) {
  const LocalVariables& locals = analyses.locals();
  std::vector<bool> wanted = Candidates(locals, IsFewScalars);
  if (std::ranges::find(wanted, true) != wanted.end() && !context.options().fast_math) {
    const std::vector<bool> relevant = FindRelevantScalars(analyses, locals);
    const std::vector<bool> optional = FindOptionalState(analyses, locals);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const LocalVariable& variable = locals.variables[i];
      if ((relevant[i] && !optional[i]) || variable.holds_matrix) {
        context.irrelevant_variables().erase(variable.declaration->result);
      } else {
        context.irrelevant_variables().insert(variable.declaration->result);
        wanted[i] = false;
      }
    }
  }
  return PromotionPlanner(analyses).Plan(context, wanted);
}

// An access that comes right after a store of the whole variable.
struct RoundTrip {
  Instruction* store;
  Instruction* next;
};

// A variable that stays need not be loaded right after it is stored, nor stored twice in a row.
// This shows chains of multiply-adds for what they are.
std::vector<RoundTrip> FindRoundTrips(Context& context, std::span<const VariableUse> uses,
                                      std::span<const LocalVariable> variables) {
  std::vector<Instruction*> last_stores(variables.size());
  std::vector<RoundTrip> trips;
  for (const auto& [instruction, place] : uses) {
    const LocalVariable& variable = variables[place.variable];
    const bool is_store = instruction->Is(Op::OpStore);
    if ((!is_store && !instruction->Is(Op::OpLoad)) || variable.obstacle == nullptr ||
        !variable.is_tracked || !ir::IsMatrix(context.module().Def(variable.type))) {
      continue;
    }
    Instruction*& last = last_stores[place.variable];
    if (place.depth != 0 || (last != nullptr && last->block != instruction->block)) last = nullptr;
    if (last != nullptr) {
      if (!context.Permit(kRoundTripShortened, instruction)) break;
      trips.push_back({last, instruction});
    }
    if (is_store && place.depth == 0) last = instruction;
  }
  return trips;
}

struct MatrixPlan {
  PromotionPlan promotion;
  std::vector<RoundTrip> round_trips;

  bool empty() const { return promotion.empty() && round_trips.empty(); }
};

MatrixPlan PlanMatrices(Context& context, FunctionAnalyses& analyses) {
  const LocalVariables& locals = analyses.locals();
  PromotionPlanner planner(analyses);
  PromotionPlan promotion = planner.Plan(
      context, Candidates(locals, [](const LocalVariable& each) { return each.holds_matrix; }));
  for (const LocalVariable& variable : planner.variables()) {
    if (variable.holds_matrix && variable.obstacle != nullptr) {
      context.Missed(*variable.obstacle, variable.declaration, variable.blocker);
    }
  }
  return {std::move(promotion), FindRoundTrips(context, locals.uses, planner.variables())};
}

void PromoteMatrices(FunctionAnalyses& analyses, const MatrixPlan& plan) {
  for (const auto [store, next] : plan.round_trips) {
    if (next->Is(Op::OpStore)) {
      store->removed = true;
    } else {
      ir::Forward(analyses.module(), *next, (*store)[ir::kStored]);
    }
  }
  if (!plan.promotion.empty()) RewriteToSsa(analyses, plan.promotion);
}

}  // namespace

void PromoteScalars(FunctionSteps& steps) {
  steps.Run(Step{"split copies", FindCopiesToSplit, SplitCopies, Preserves::kControlFlow});
  if (steps.Run(Step{"promote scalars", PlanScalars, RewriteToSsa, Preserves::kControlFlow})) {
    FoldValues(steps);  // An index such as 2 * i + 1 may have become a constant.
  }
}

void PromoteAllScalars(FunctionSteps& steps) {
  const auto plan = [](Context& context, FunctionAnalyses& analyses) {
    return PromotionPlanner(analyses).Plan(context, Candidates(analyses.locals(), IsFewScalars));
  };
  steps.Run(Step{"promote all scalars", plan, RewriteToSsa, Preserves::kControlFlow});
}

void Promote(FunctionSteps& steps) {
  const auto may_matter = [&](const Instruction* each) {
    return each->Is(Op::OpVariable) &&
           !steps.context().irrelevant_variables().contains(each->result);
  };
  if (std::ranges::none_of(steps.analyses().function().blocks.front()->instructions, may_matter))
    return;

  PromoteScalars(steps);
  steps.Run(Step{"promote matrices", PlanMatrices, PromoteMatrices, Preserves::kControlFlow});
}

}  // namespace coopt::passes
