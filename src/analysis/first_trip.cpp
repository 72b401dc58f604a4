#include "src/analysis/first_trip.hpp"

#include "src/analysis/rounding.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

constexpr std::size_t kMaxGuardTests = 8;

bool LeadsStraightOut(const Cfg& cfg, const Loop& loop, const Block* block) {
  while (block != loop.merge && cfg.Successors(*block).size() == 1 && block != loop.header &&
         cfg.Successors(*block)[0]->index > block->index) {
    block = cfg.Successors(*block)[0];
  }
  return block == loop.merge || cfg.Successors(*block).empty();
}

}  // namespace

const Loop* RepeatingLoopOf(const Cfg& cfg, const Block& block) {
  const Loop* loop = cfg.LoopOf(block);
  while (loop != nullptr && !cfg.IsReachable(*loop->latch)) loop = loop->outer_loop;
  return loop;
}

FirstTrip::FirstTrip(FunctionAnalyses& analyses, const Loop& loop)
    : analyses_(analyses),
      loop_(loop),
      kinds_(loop.span.size(), Kind::kOpaque),
      is_rounded_(loop.span.size()) {
  for (Instruction* instruction : analyses.cfg().instructions(loop.span)) {
    const Kind kind = instruction->result != 0 ? Classify(*instruction) : Kind::kOpaque;
    if (kind == Kind::kOpaque) continue;
    const bool is_rounded = DependsOnRounding(*instruction);
    // Anything but a float could decide a branch or an address.
    if (is_rounded && !IsFloatType(analyses.module(), instruction->type)) continue;
    kinds_[instruction->position - loop.span.begin] = kind;
    is_rounded_[instruction->position - loop.span.begin] = is_rounded;
  }
}

bool FirstTrip::DependsOnRounding(const Instruction& instruction) const {
  const ir::Module& module = analyses_.module();
  // A recurrence starts from a value that is not copied.
  if (instruction.Is(Op::OpPhi) && instruction.block == loop_.header) return false;
  return MayRound(module, instruction) ||
         std::ranges::any_of(instruction.operands, [&](const ir::Operand& operand) {
           if (!operand.is_id) return false;
           const Instruction& value = module.Def(operand.word);
           return value.type != 0 && loop_.Contains(value) &&
                  is_rounded_[value.position - loop_.span.begin];
         });
}

FirstTrip::Kind FirstTrip::KindOf(Id id) const {
  const Instruction& definition = analyses_.module().Def(id);
  if (!loop_.Contains(definition)) return Kind::kInvariant;
  return kinds_[definition.position - loop_.span.begin];
}

void FirstTrip::MarkInvariant(const Instruction& instruction) {
  kinds_[instruction.position - loop_.span.begin] = Kind::kInvariant;
}

FirstTrip::Kind FirstTrip::Classify(Instruction& instruction) {
  const ir::Module& module = analyses_.module();
  if (const auto choice = ChoiceOf(module, analyses_.cfg(), instruction)) {
    return std::min({KindOf(choice->condition), KindOf(choice->if_true), KindOf(choice->if_false)});
  }
  if (instruction.Is(Op::OpPhi)) {
    return instruction.block == loop_.header ? Kind::kComputable : Kind::kOpaque;
  }
  const bool is_load = instruction.Is(Op::OpLoad);
  if (!is_load && BehaviorOf(module, instruction) != Behavior::kPure) {
    return Kind::kOpaque;
  }
  Kind kind = Kind::kInvariant;
  for (const ir::Operand& operand : instruction.operands) {
    if (operand.is_id) kind = std::min(kind, KindOf(operand.word));
  }
  if (kind == Kind::kOpaque || ir::MatrixTypeUsedBy(module, instruction) != nullptr)
    return Kind::kOpaque;
  if (!is_load) return kind;
  const Access load = *ViewAccess(module, instruction);
  if (!load.is_volatile() && analyses_.effects().ReadsFixedMemory(load)) return kind;
  return analyses_.interference().Throughout(load, loop_) ? Kind::kOpaque : kind;
}

std::optional<Guard> FirstTrip::GuardOf(const Block& block, Scope scope) {
  const Cfg& cfg = analyses_.cfg();
  const auto parts_at = [&](const Block& from) {
    return scope != Scope::kInvocation && analyses_.uniformity().OfExit(from) < scope;
  };
  if (loop_.entry == nullptr) return std::nullopt;

  Guard guard;
  for (const Block* to = &block; to != loop_.header;) {
    const Construct* merged = cfg.MergedAt(*to);
    const Loop* headed = cfg.HeadedBy(*to);
    if (merged != nullptr && !merged->escapes && headed == nullptr) {
      to = merged->header;
      continue;
    }
    const auto predecessors = cfg.Predecessors(*to);
    const Block* from = predecessors.size() == 1 ? predecessors[0] : nullptr;
    if (headed != nullptr) from = headed->entry;
    // Which trip of an inner loop leaves it, no guard can tell.
    if (from == nullptr || RepeatingLoopOf(cfg, *from) != &loop_) return std::nullopt;
    if (cfg.Successors(*from).size() != 1) {
      const Instruction& branch = from->terminator();
      if (!branch.Is(Op::OpBranchConditional)) return std::nullopt;
      const EdgeCondition test{branch[ir::kCondition], branch[ir::kIfTrue] == to->label};
      if (!IsComputable(test.condition) || parts_at(*from) || !FailsForGood(*from, *to, test) ||
          guard.size() == kMaxGuardTests) {
        return std::nullopt;
      }
      guard.insert(guard.begin(), test);
    }
    to = from;
  }
  // Those who run the moved code are those who ran it in the first trip, so only the phis at the
  // end of a guard need a proof.
  if (!guard.empty() && parts_at(*loop_.entry)) return std::nullopt;
  return guard;
}

// Whether a test that fails in the first trip keeps all later trips from `to` as well.
bool FirstTrip::FailsForGood(const Block& from, const Block& to, EdgeCondition test) {
  const Cfg& cfg = analyses_.cfg();
  const auto targets = cfg.Successors(from);
  if (IsInvariant(test.condition) || cfg.RunsEveryTrip(to, loop_) ||
      LeadsStraightOut(cfg, loop_, targets[targets[0] == &to ? 1 : 0])) {
    return true;
  }
  // `counter < bound` stays false while the counter grows.
  const auto comparison = ComparisonOf(analyses_.module(), test.condition, test.outcome);
  if (!comparison || !IsInvariant(comparison->right) ||
      ir::IntegerWidth(analyses_.module().TypeOf(comparison->left)) != 32) {
    return false;
  }
  const std::uint64_t limit = comparison->is_signed ? Range::kMax / 2 : Range::kMax;
  return analyses_.ranges().NeverFalls(analyses_.values().Of(comparison->left), loop_, from, limit);
}

}  // namespace coopt::analysis
