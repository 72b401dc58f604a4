// Tries the schedules that bring a tile's users together. One is kept if it fits in registers and
// saves loads, or if it lowers a peak that did not fit.

#include <utility>

#include "passes/budget.hpp"
#include "passes/passes.hpp"
#include "passes/schedule.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kRescheduled{"schedule-changed", {}, Reason::kRoutine};
constexpr Reason kMoved{"multiply-add-moved", "moved this next to the other user of its tile"};
constexpr Reason kReusedNearby{"load-reused",
                               "replaced this load by another of the same tile, now close by"};

constexpr std::int64_t kClearFall = 48;
constexpr std::int64_t kOneTile = 8;
// What plain GEMMs need beyond their live values.
constexpr std::int64_t kLeastReserve = 32;

// Such a DebugValue may now come before its value, so it goes.
bool DescribesMovedValue(const ir::Module& module, const Instruction& instruction,
                         const Schedule& schedule) {
  if (!module.IsDebug(instruction, ir::DebugOp::kValue)) return false;
  const Instruction& value = module.Def(instruction[3]);
  return value.block != nullptr && schedule.moves.contains(value.position);
}

// Applies a schedule, and takes it back unless it is kept.
class Trial {
 public:
  Trial(FunctionAnalyses& analyses, const Schedule& schedule) : analyses_(analyses) {
    const analysis::Cfg& cfg = analyses.cfg();
    std::unordered_map<Id, Id> replacements;
    for (const Reuse* reuse : schedule.reuses) {
      const auto further = replacements.find(reuse->supply.value);
      const Id value = further != replacements.end() ? further->second : reuse->supply.value;
      replacements[reuse->instruction->result] = value;
    }

    std::vector<std::vector<std::pair<double, Instruction*>>> blocks(cfg.blocks().size());
    for (Instruction* instruction : cfg.instructions()) {
      if (replacements.contains(instruction->result)) continue;
      for (ir::Operand& operand : instruction->operands) {
        const auto replacement =
            operand.is_id ? replacements.find(operand.word) : replacements.end();
        if (replacement == replacements.end()) continue;
        old_operands_.emplace_back(&operand, operand.word);
        operand.word = replacement->second;
      }
      if (DescribesMovedValue(analyses.module(), *instruction, schedule)) continue;
      Schedule::Slot slot{instruction->block, 1.0 * instruction->position};
      if (const auto move = schedule.moves.find(instruction->position);
          move != schedule.moves.end()) {
        slot = move->second;
        moved_.push_back(instruction);
      }
      blocks[slot.block->index].emplace_back(slot.order, instruction);
    }
    for (Block* block : cfg.blocks()) {
      old_blocks_.push_back(std::exchange(block->instructions, {}));
      std::ranges::sort(blocks[block->index], {}, &std::pair<double, Instruction*>::first);
      for (const auto& [order, instruction] : blocks[block->index])
        block->instructions.push_back(instruction);
    }
    analyses.InvalidateCode();
  }

  std::span<const Instruction* const> moved() const { return moved_; }

  void TakeBack() {
    for (const auto& [operand, word] : old_operands_) operand->word = word;
    for (std::size_t i = 0; i < old_blocks_.size(); ++i) {
      analyses_.function().blocks[i]->instructions = std::move(old_blocks_[i]);
    }
    analyses_.InvalidateCode();
  }

 private:
  FunctionAnalyses& analyses_;
  std::vector<std::vector<Instruction*>> old_blocks_;
  std::vector<std::pair<ir::Operand*, Id>> old_operands_;
  std::vector<const Instruction*> moved_;
};

// For each GPU, about what `excess` would be if all these reuses were made where they stand.
std::vector<std::int64_t> WithReuses(const Context& context, std::span<const Reuse> reuses,
                                     std::vector<std::int64_t> excess) {
  for (std::size_t i = 0; i < excess.size(); ++i) {
    for (const Reuse& reuse : reuses) {
      excess[i] +=
          analysis::RegistersOf(context.module(), reuse.instruction->type, context.gpus()[i]);
    }
  }
  return excess;
}

// Past the spill limit the model is poor, so it takes a clear fall to count as one there.
bool IsBetter(std::span<const GpuModel> gpus, std::span<const std::int64_t> before,
              std::span<const std::int64_t> after, bool saves_loads) {
  bool gains = saves_loads;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const bool falls = before[i] > 0 && (after[i] <= 0 || after[i] <= before[i] - kClearFall);
    // The reserve is for what the model misses, which a peak that stays put already includes.
    const bool stays =
        after[i] <= before[i] + kOneTile && after[i] + kLeastReserve <= gpus[i].reserved_registers;
    if (after[i] > 0 && !falls && !stays) return false;
    gains |= falls;
  }
  return gains;
}

}  // namespace

bool Reorder(Context& context, FunctionAnalyses& analyses) {
  const auto multiply_adds = std::ranges::count(
      analyses.cfg().instructions(), Op::OpCooperativeMatrixMulAddKHR, &Instruction::opcode);
  if (context.gpus().empty() || multiply_adds < 2) return false;
  const std::vector<Reuse> reuses = FindReuses(context, analyses);
  context.ForgetMissed();  // Numbering reports those.
  if (PlanSchedule(analyses, reuses, {true, true, true, true}).moves.empty()) return false;

  const std::vector<std::int64_t> before = RegisterBudget(context, analyses).Excess();
  const std::vector<std::int64_t> unscheduled = WithReuses(context, reuses, before);
  const bool is_short = std::ranges::max(unscheduled) > 0;
  if (!is_short && !std::ranges::all_of(context.gpus(), &GpuModel::reorders_for_occupancy)) {
    return false;
  }
  const bool spills_everywhere = std::ranges::min(unscheduled) > 2 * kClearFall;
  for (const auto& [up, down] : {std::pair(true, true), {true, false}, {false, true}}) {
    const Schedule schedule =
        PlanSchedule(analyses, reuses, {up, down, is_short, spills_everywhere});
    if (schedule.moves.empty() || (schedule.reuses.empty() && !is_short)) continue;

    Trial trial(analyses, schedule);
    if (!IsBetter(context.gpus(), before, RegisterBudget(context, analyses).Excess(),
                  !schedule.reuses.empty()) ||
        !context.Permit(kRescheduled, trial.moved().front())) {
      trial.TakeBack();
      continue;
    }
    for (const Instruction* moved : trial.moved()) {
      if (!analysis::IsMatrixLoad(*moved)) context.Applied(kMoved, moved);
    }
    for (const Reuse* reuse : schedule.reuses)
      context.Applied(kReusedNearby, reuse->instruction, reuse->supply.source);
    return true;
  }
  return false;
}

}  // namespace coopt::passes
