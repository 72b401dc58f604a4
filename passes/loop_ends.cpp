#include "passes/loop_ends.hpp"

#include <set>

#include "passes/loop_shape.hpp"
#include "passes/passes.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kFinalValues{"final-values-folded", {}, Reason::kRoutine};
constexpr Reason kNoSecondTrip{"dead-loop", "removed a loop that its first test is sure to end",
                               Reason::kEnables};

// Bound the time for each loop.
constexpr std::uint32_t kMaxCountedTrips = 4096;
constexpr std::size_t kMaxCountedValues = 64;

// Computes some of a loop's integers, trip by trip.
class LoopCounter {
 public:
  using Value = std::optional<std::uint64_t>;

  LoopCounter(const ir::Module& module, const Loop& loop, std::vector<Id> wanted)
      : module_(module), loop_(loop) {
    for (std::set<Id> seen; !wanted.empty() && steps_.size() < kMaxCountedValues;) {
      const Instruction& value = module.Def(wanted.back());
      wanted.pop_back();
      if (!loop.Contains(value) || !seen.insert(value.result).second) continue;
      if (!IsCounter(value) && !ir::IsIntegerArithmetic(module, value)) continue;
      steps_.push_back(&value);
      for (const ir::Operand& operand : value.operands) {
        if (operand.is_id) wanted.push_back(operand.word);
      }
    }
    std::ranges::sort(steps_, {}, &Instruction::position);
    values_.resize(steps_.size());
    RunTrip(*loop.entry);
  }

  void NextTrip() { RunTrip(*loop_.latch); }

  Value Of(Id id) const {
    const Instruction& value = module_.Def(id);
    if (!loop_.Contains(value)) return ir::ConstantValue(module_, id);
    const auto step = std::ranges::lower_bound(steps_, value.position, {}, &Instruction::position);
    return step != steps_.end() && *step == &value ? values_[step - steps_.begin()] : std::nullopt;
  }

 private:
  bool IsCounter(const Instruction& value) const {
    return value.Is(Op::OpPhi) && value.block == loop_.header;
  }

  void RunTrip(const Block& from) {
    incoming_.clear();
    for (const Instruction* step : steps_) {
      if (IsCounter(*step)) incoming_.push_back(Of(ir::IncomingValue(*step, from.label)));
    }
    std::ranges::copy(incoming_, values_.begin());
    for (std::size_t i = incoming_.size(); i < steps_.size(); ++i) {
      values_[i] = ir::EvaluateWith(module_, *steps_[i], [&](Id id) { return Of(id); });
    }
  }

  const ir::Module& module_;
  const Loop& loop_;
  std::vector<const Instruction*> steps_;  // In order, and so the counters first.
  std::vector<Value> values_;
  std::vector<Value> incoming_;
};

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

bool FoldFinalValues(Context& context, const Loop& loop, const LoopShape::Test& test,
                     std::span<ir::Operand* const> uses) {
  ir::Module& module = context.module();
  std::vector<Id> wanted;
  for (const ir::Operand* use : uses) wanted.push_back(use->word);
  wanted.push_back(test.condition());
  LoopCounter counter(module, loop, std::move(wanted));
  for (std::uint32_t trip = 0; counter.Of(test.condition()) != !test.stays_if; ++trip) {
    if (!counter.Of(test.condition()) || trip == kMaxCountedTrips) return false;
    counter.NextTrip();
  }
  const auto is_known = [&](const ir::Operand* use) { return counter.Of(use->word).has_value(); };
  if (std::ranges::none_of(uses, is_known) || !context.Permit(kFinalValues, loop.header->merge())) {
    return false;
  }
  for (ir::Operand* use : uses) {
    if (const auto value = counter.Of(use->word)) {
      use->word = ir::Constant(module, module.Def(use->word).type, *value);
    }
  }
  return true;
}

// If a test ends the first trip, there is no other trip in which it could go otherwise.
bool FoldFirstTest(Context& context, const analysis::Cfg& cfg, const Loop& loop,
                   const LoopShape::Test& test) {
  ir::Module& module = context.module();
  if (ir::ConstantValue(module, test.condition()) ||
      cfg.IsInContinueConstruct(*test.branch->block) ||
      LoopCounter(module, loop, {test.condition()}).Of(test.condition()) != !test.stays_if ||
      !context.Permit(kNoSecondTrip, loop.header->merge())) {
    return false;
  }
  test.branch->operands[0] = Ref(ir::BoolConstant(module, !test.stays_if));
  return true;
}

bool FoldSomeLoopEnds(Context& context, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  const auto uses = FindUsesAfterLoops(analyses);
  bool changed = false;
  for (const Loop* loop : cfg.loops()) {
    if (loop->entry == nullptr) continue;
    const LoopShape shape = ShapeOf(cfg, *loop);
    if (shape.has_one_exit && !uses[loop->index].empty()) {
      changed |= FoldFinalValues(context, *loop, shape.tests[0], uses[loop->index]);
    }
    for (const LoopShape::Test& test : shape.tests) {
      changed |= FoldFirstTest(context, cfg, *loop, test);
    }
  }
  return changed;
}

}  // namespace

bool FoldLoopEnds(Context& context, FunctionAnalyses& analyses) {
  bool changed = false;
  for (; FoldSomeLoopEnds(context, analyses); changed = true) {
    analyses.InvalidateCode();
    FoldValues(analyses);
    FoldBranches(analyses);
  }
  return changed;
}

}  // namespace coopt::passes
