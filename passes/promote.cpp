// Turns Function variables into SSA values. Scalars go first, since the proof that a matrix may be
// promoted rests on what the branch conditions are made of.

#include "passes/passes.hpp"
#include "passes/phi_placement.hpp"
#include "passes/ssa_rewriter.hpp"
#include "src/ir/edit.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kPromoted{"variable-promoted", "promoted this matrix variable to SSA values"};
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

bool SplitCopies(Context& context, FunctionAnalyses& analyses) {
  ir::Module& module = analyses.module();
  bool changed = false;
  for (Instruction* copy : analyses.cfg().instructions()) {
    if (!copy->Is(Op::OpCopyMemory) || copy->operands.size() != 2) continue;
    const Instruction& target = module.TypeOf((*copy)[0]);
    const Instruction& source = module.TypeOf((*copy)[1]);
    if (!target.Is(Op::OpTypePointer) || !source.Is(Op::OpTypePointer) || target[1] != source[1]) {
      continue;
    }
    if (!module.Def(source[1]).holds_matrix && !ir::CanBePhi(module.Def(source[1]))) continue;
    // Copying memory is not a matrix instruction, but loading a matrix is.
    if (module.Def(source[1]).holds_matrix) {
      const Instruction load{.opcode = Op::OpLoad, .type = source[1]};
      const Scope needed = analysis::MatrixScope(module, *ir::MatrixTypeUsedBy(module, load));
      if (analyses.uniformity().OfBlock(*copy->block) < needed) continue;
    }
    if (!context.Permit(kCopySplit, copy)) break;
    const Id value =
        ir::Builder::Before(module, *copy).Value(Op::OpLoad, source[1], {copy->operands[1]});
    ir::Rewrite(module, *copy, Op::OpStore, {copy->operands[0], Ref(value)});
    changed = true;
  }
  if (changed) analyses.InvalidateCode();
  return changed;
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
      const Instruction& origin = analysis::OriginOf(module, (*instruction)[0]);
      if (ir::PointsToMatrix(module, origin)) {
        reach(*instruction);
      } else if (analyses.effects().RootOf((*instruction)[0]).is_shared()) {
        reach(module.Def((*instruction)[0]));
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
  PromotionPlanner(FunctionAnalyses& analyses, LocalVariables& locals)
      : analyses_(analyses), locals_(locals), slots_(locals.slot_types.size()) {}

  // Promotes those of `wanted` that can be, and records the obstacle of the others.
  PromotionPlan Plan(Context& context, const std::vector<bool>& wanted) {
    for (const VariableUse& use : locals_.uses) {
      if (wanted[use.place.variable]) Note(*use.instruction, use.place);
    }
    PromotionPlan plan{std::vector<bool>(wanted.size()), {}};
    PhiPlacement placement(analyses_.cfg());
    // Last variable first, but an array's slots in order: that is how Mesa orders the phis that it
    // makes itself. NVK's register allocation adds copies for any other order.
    for (std::size_t index = wanted.size(); index-- > 0;) {
      LocalVariable& variable = locals_.variables[index];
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
      locals_.variables[place.variable].obstacle = &kDivergentElement;
      locals_.variables[place.variable].blocker = &instruction;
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
  LocalVariables& locals_;
  std::vector<SlotUses> slots_;
};

bool Any(const std::vector<bool>& flags) { return std::ranges::find(flags, true) != flags.end(); }

template <typename Predicate>
std::vector<bool> Candidates(const LocalVariables& locals, Predicate predicate) {
  std::vector<bool> wanted;
  wanted.reserve(locals.variables.size());
  for (const LocalVariable& variable : locals.variables) {
    wanted.push_back(variable.obstacle == nullptr && predicate(variable));
  }
  return wanted;
}

bool PromoteScalars(Context& context, FunctionAnalyses& analyses, LocalVariables& locals) {
  std::vector<bool> wanted = Candidates(locals, [](const LocalVariable& variable) {
    return !variable.holds_matrix && variable.slot_count <= kMaxScalarSlots;
  });
  if (Any(wanted) && !context.options().fast_math) {
    const std::vector<bool> relevant = FindRelevantScalars(analyses, locals);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const LocalVariable& variable = locals.variables[i];
      wanted[i] = wanted[i] && relevant[i];
      variable.declaration->is_irrelevant = !relevant[i] && !variable.holds_matrix;
    }
  }
  if (!Any(wanted)) return false;
  RewriteToSsa(analyses, locals, PromotionPlanner(analyses, locals).Plan(context, wanted));
  return true;
}

// A variable that stays need not be loaded right after it is stored, nor stored twice in a row.
// This shows chains of multiply-adds for what they are.
bool ShortenRoundTrips(Context& context, const LocalVariables& locals) {
  ir::Module& module = context.module();
  std::vector<Instruction*> last_stores(locals.variables.size());
  bool changed = false;
  for (const auto& [instruction, place] : locals.uses) {
    const LocalVariable& variable = locals.variables[place.variable];
    const bool is_store = instruction->Is(Op::OpStore);
    if ((!is_store && !instruction->Is(Op::OpLoad)) || variable.obstacle == nullptr ||
        !variable.is_tracked || !ir::IsMatrix(module.Def(variable.type))) {
      continue;
    }
    Instruction*& last = last_stores[place.variable];
    if (place.depth != 0 || (last != nullptr && last->block != instruction->block)) last = nullptr;
    if (last != nullptr && !context.Permit(kRoundTripShortened, instruction)) break;
    if (last != nullptr && is_store) last->removed = true;
    if (last != nullptr && !is_store) ir::Forward(module, *instruction, (*last)[1]);
    changed |= last != nullptr;
    if (is_store && place.depth == 0) last = instruction;
  }
  return changed;
}

bool PromoteMatrices(Context& context, FunctionAnalyses& analyses, LocalVariables& locals) {
  const std::vector<bool> wanted =
      Candidates(locals, [](const LocalVariable& variable) { return variable.holds_matrix; });
  const PromotionPlan plan =
      Any(wanted) ? PromotionPlanner(analyses, locals).Plan(context, wanted) : PromotionPlan();
  for (const LocalVariable& variable : locals.variables) {
    if (variable.holds_matrix && variable.obstacle != nullptr) {
      context.Missed(*variable.obstacle, variable.declaration, variable.blocker);
    }
  }
  const bool shortened = ShortenRoundTrips(context, locals);
  if (Any(plan.promoted)) {
    RewriteToSsa(analyses, locals, plan);
  } else if (shortened) {
    analyses.Commit();
  }
  return shortened || Any(plan.promoted);
}

}  // namespace

bool Promote(Context& context, FunctionAnalyses& analyses) {
  if (std::ranges::none_of(analyses.function().blocks.front()->instructions,
                           [](const Instruction* each) {
                             return each->Is(Op::OpVariable) && !each->is_irrelevant;
                           })) {
    return false;
  }
  bool changed = SplitCopies(context, analyses);
  std::optional<LocalVariables> locals(std::in_place, analyses.module(), analyses.cfg());
  if (PromoteScalars(context, analyses, *locals)) {
    changed = true;
    // An index such as 2 * i + 1 may have become a constant.
    FoldValues(analyses);
    locals.emplace(analyses.module(), analyses.cfg());
  }
  return PromoteMatrices(context, analyses, *locals) || changed;
}

}  // namespace coopt::passes
