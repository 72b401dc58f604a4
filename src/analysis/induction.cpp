#include "src/analysis/induction.hpp"

#include <algorithm>
#include <set>

#include "src/analysis/choices.hpp"
#include "src/ir/constants.hpp"

namespace coopt::analysis {
namespace {

// Bounds the time for each trip.
constexpr std::size_t kMaxWalkedValues = 64;

bool IsConstantInteger(const ir::Module& module, Id id) {
  const Instruction& value = module.Def(id);
  return (value.Is(Op::OpConstant) || value.Is(Op::OpSpecConstant) ||
          value.Is(Op::OpSpecConstantOp)) &&
         ir::IntegerWidth(module.Def(value.type)) == 32;
}

}  // namespace

LoopShape ShapeOf(const Cfg& cfg, const Loop& loop) {
  LoopShape shape;
  const Block* onward = loop.header;
  const Block* last_onward = nullptr;
  for (const Block* block = loop.latch; loop.Contains(*block); block = cfg.Dominator(*block)) {
    const Instruction& branch = block->terminator();
    const bool only_way_on = block == loop.latch || cfg.Predecessors(*onward).size() == 1;
    if (only_way_on && cfg.LoopOf(*block) == &loop && branch.Is(Op::OpBranchConditional) &&
        branch[ir::kIfTrue] != branch[ir::kIfFalse]) {
      shape.tests.insert(shape.tests.begin(), {&branch, branch[ir::kIfTrue] == onward->label});
      last_onward = onward;
    }
    onward = block;
  }

  const auto exits = cfg.Predecessors(*loop.merge);
  if (shape.tests.size() == 1 && exits.size() == 1) {
    const Block& test = *shape.tests[0].branch->block;
    shape.has_one_exit =
        exits[0] == &test || (last_onward != loop.header && cfg.Dominates(test, *exits[0]) &&
                              !cfg.Dominates(*last_onward, *exits[0]));
  }
  const auto arrivals = cfg.Predecessors(*loop.continue_target);
  // Without a merge of its own, such a branch is structured only as a `continue`.
  const auto forks = [&](const Block& block) {
    const auto targets = cfg.Successors(block);
    return targets.size() > 1 && std::ranges::find(targets, loop.merge) == targets.end();
  };
  shape.has_continue =
      loop.continue_target != loop.header &&
      (arrivals.size() != 1 || cfg.ConstructOf(*arrivals[0]) != &loop || forks(*arrivals[0]));
  return shape;
}

bool HasLoopControl(const Loop& loop, spv::LoopControlMask control) {
  return ((*loop.header->merge())[ir::kLoopControl] & static_cast<unsigned>(control)) != 0;
}

std::optional<Counter> CounterOf(const ir::Module& module, const Cfg& cfg, const Loop& loop) {
  const LoopShape shape = ShapeOf(cfg, loop);
  if (!shape.has_one_exit || loop.escapes) return std::nullopt;
  const LoopShape::Test& exit = shape.tests.front();
  const auto test = ComparisonOf(module, exit.condition(), exit.stays_if);
  if (!test || !test->strict || exit.branch->block == loop.latch) return std::nullopt;
  const Instruction& phi = module.Def(test->left);
  const auto recurrence = RecurrenceOf(loop, phi);
  if (!recurrence) return std::nullopt;
  const Instruction& next = module.Def(recurrence->next);
  if (!next.Is(Op::OpIAdd) || (next[ir::kLeft] != phi.result && next[ir::kRight] != phi.result)) {
    return std::nullopt;
  }

  const Counter counter{&phi,
                        recurrence->first,
                        test->right,
                        next[next[ir::kLeft] == phi.result ? ir::kRight : ir::kLeft],
                        test->is_signed,
                        &module.BlockOf((*exit.branch)[ir::Arm(exit.stays_if)])};
  for (const Id id : {counter.first, counter.bound, counter.step}) {
    if (!IsConstantInteger(module, id)) return std::nullopt;
  }
  return counter;
}

TripWalker::TripWalker(const ir::Module& module, const Loop& loop, std::vector<Id> wanted,
                       std::function<Value(Id)> outside)
    : module_(module), loop_(loop), outside_(std::move(outside)) {
  for (std::set<Id> seen; !wanted.empty() && steps_.size() < kMaxWalkedValues;) {
    const Instruction& value = module.Def(wanted.back());
    wanted.pop_back();
    if (!loop.Contains(value) || !seen.insert(value.result).second) continue;
    if (!RecurrenceOf(loop, value) && !ir::IsIntegerArithmetic(module, value)) continue;
    steps_.push_back(&value);
    for (const ir::Operand& operand : value.operands) {
      if (operand.is_id) wanted.push_back(operand.word);
    }
  }
  std::ranges::sort(steps_, {}, &Instruction::position);
  values_.resize(steps_.size());
  RunTrip(&Recurrence::first);
}

TripWalker::Value TripWalker::Of(Id id) const {
  const Instruction& value = module_.Def(id);
  if (!loop_.Contains(value)) return outside_(id);
  const auto step = std::ranges::lower_bound(steps_, value.position, {}, &Instruction::position);
  return step != steps_.end() && *step == &value ? values_[step - steps_.begin()] : std::nullopt;
}

void TripWalker::RunTrip(Id Recurrence::* source) {
  incoming_.clear();
  for (const Instruction* step : steps_) {
    if (const auto recurrence = RecurrenceOf(loop_, *step)) {
      incoming_.push_back(Of((*recurrence).*source));
    }
  }
  std::ranges::copy(incoming_, values_.begin());
  for (std::size_t i = incoming_.size(); i < steps_.size(); ++i) {
    values_[i] = ir::EvaluateWith(module_, *steps_[i], [&](Id id) { return Of(id); });
  }
}

}  // namespace coopt::analysis
