// Brings the users of a tile together, so that it can be reused without staying in registers.
//
//   s0 += q0 * load(k)              t = load(k)
//   barrier ...                     s0 += q0 * t; s1 += q1 * t
//   s1 += q1 * load(k)              barrier ...
//
// Multiply-adds touch no memory, so they may run wherever their operands exist and the same
// invocations run them. Each accumulator's keep their order. A load only moves where Interference
// shows that it gives the same tile. schedule.hpp makes such schedules; this file weighs them.

#include "passes/cost/budget.hpp"
#include "passes/passes.hpp"
#include "passes/reorder/schedule.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kRescheduled{"schedule-changed", {}, Reason::kRoutine};
constexpr Reason kMoved{"multiply-add-moved", "moved this next to the other user of its tile"};
constexpr Reason kReusedNearby{"load-reused",
                               "replaced this load by another of the same tile, now close by"};

// Past the spill limit the model is poor: a fall of the peak by fewer registers may be none.
constexpr std::int64_t kClearFall = 48;
// A 16x16 float accumulator in a subgroup of 32. A peak that rises by no more has stayed put.
constexpr std::int64_t kOneTile = 8;
// What plain GEMMs need beyond their live values. The rest of a GPU's reserve is a safety margin.
constexpr std::int64_t kLeastReserve = 32;

// Such a DebugValue may now come before its value, so it goes.
bool DescribesMovedValue(const ir::Module& module, const Instruction& instruction,
                         const Schedule& schedule, const std::unordered_map<Id, Id>& replacements) {
  if (!module.IsDebug(instruction, ir::DebugOp::kValue)) return false;
  const Id described = instruction[ir::kDescribed];
  const Instruction& value =
      module.Def(replacements.contains(described) ? replacements.at(described) : described);
  return value.block != nullptr && schedule.moves.contains(value.position);
}

analysis::Rearrangement Arrange(FunctionAnalyses& analyses, const Schedule& schedule) {
  const analysis::Cfg& cfg = analyses.cfg();
  analysis::Rearrangement planned;
  for (const Reuse* reuse : schedule.reuses) {
    const auto further = planned.replacements.find(reuse->supply.value);
    const Id value = further != planned.replacements.end() ? further->second : reuse->supply.value;
    planned.replacements[reuse->instruction->result] = value;
  }
  planned.blocks.resize(cfg.blocks().size());
  for (Instruction* instruction : cfg.instructions()) {
    if (!planned.replacements.contains(instruction->result) &&
        !DescribesMovedValue(analyses.module(), *instruction, schedule, planned.replacements)) {
      planned.blocks[schedule.SlotOf(*instruction).block->index].push_back(instruction);
    }
  }
  for (std::vector<Instruction*>& block : planned.blocks) {
    std::ranges::sort(block, {},
                      [&](const Instruction* each) { return schedule.SlotOf(*each).order; });
  }
  return planned;
}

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

enum class Verdict { kWorse, kNoWorse, kBetter };

// `before` and `after` are by how many registers the peak passes the spill limit.
Verdict Judge(const GpuModel& gpu, std::int64_t before, std::int64_t after) {
  if (gpu.is_uncalibrated != 0) return after > before ? Verdict::kWorse : Verdict::kNoWorse;
  if (after <= 0) return before > 0 ? Verdict::kBetter : Verdict::kNoWorse;
  if (before > 0 && after <= before - kClearFall) return Verdict::kBetter;
  // The margin is for what the model misses, which a peak that stays put already includes.
  const bool stays_put = after <= before + kOneTile;
  const bool is_within_margin = after <= gpu.reserved_registers - kLeastReserve;
  return stays_put && is_within_margin ? Verdict::kNoWorse : Verdict::kWorse;
}

// No GPU may lose, and it must save loads, or spills on some GPU.
bool IsWorthIt(std::span<const GpuModel> gpus, std::span<const std::int64_t> before,
               std::span<const std::int64_t> after, bool saves_loads) {
  bool saves_spills = false;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    const Verdict verdict = Judge(gpus[i], before[i], after[i]);
    if (verdict == Verdict::kWorse) return false;
    saves_spills |= verdict == Verdict::kBetter;
  }
  return saves_loads || saves_spills;
}

bool PermitSchedule(Context& context, const analysis::Cfg& cfg, const Schedule& schedule) {
  if (!context.Permit(kRescheduled, cfg.instructions()[schedule.moves.begin()->first]))
    return false;
  for (const auto& [position, slot] : schedule.moves) {
    const Instruction* moved = cfg.instructions()[position];
    if (!analysis::IsMatrixLoad(*moved)) context.Applied(kMoved, moved);
  }
  for (const Reuse* reuse : schedule.reuses) {
    context.Applied(kReusedNearby, reuse->instruction, reuse->supply.source);
  }
  return true;
}

// The first that is worth it of three: with moves both ways, up alone, and down alone.
analysis::Rearrangement ChooseSchedule(Context& context, FunctionAnalyses& analyses) {
  const auto multiply_adds = std::ranges::count(
      analyses.cfg().instructions(), Op::OpCooperativeMatrixMulAddKHR, &Instruction::opcode);
  if (context.gpus().empty() || multiply_adds < 2) return {};
  const std::vector<Reuse> reuses = FindReuses(context, analyses);
  context.ForgetMissed();  // Numbering reports those.
  if (PlanSchedule(analyses, reuses, {true, true, true, true}).moves.empty()) return {};

  const std::vector<std::int64_t> before = RegisterBudget(context, analyses).Excess();
  const std::vector<std::int64_t> unscheduled = WithReuses(context, reuses, before);
  const bool is_short = std::ranges::max(unscheduled) > 0;
  if (!is_short && !std::ranges::all_of(context.gpus(), &GpuModel::reorders_for_occupancy))
    return {};
  const bool spills_everywhere = std::ranges::min(unscheduled) > 2 * kClearFall;
  const bool moves_read_only_tiles = spills_everywhere || !context.DriversMergeReadOnlyLoads();
  for (const auto& [up, down] : {std::pair(true, true), {true, false}, {false, true}}) {
    const Schedule schedule =
        PlanSchedule(analyses, reuses, {up, down, is_short, moves_read_only_tiles});
    if (schedule.moves.empty() || (schedule.reuses.empty() && !is_short)) continue;
    analysis::Rearrangement planned = Arrange(analyses, schedule);
    const std::vector<std::int64_t> after = RegisterBudget(context, analyses, &planned).Excess();
    if (IsWorthIt(context.gpus(), before, after, !schedule.reuses.empty()) &&
        PermitSchedule(context, analyses.cfg(), schedule)) {
      return planned;
    }
  }
  return {};
}

void FollowSchedule(FunctionAnalyses& analyses, analysis::Rearrangement& planned) {
  for (const auto& [load, value] : planned.replacements)
    ir::Replace(analyses.module().Def(load), value);
  for (Block* block : analyses.cfg().blocks())
    block->instructions = std::move(planned.blocks[block->index]);
}

}  // namespace

void Reorder(FunctionSteps& steps) {
  steps.Run(Step{"reorder", ChooseSchedule, FollowSchedule, Preserves::kControlFlow});
}

}  // namespace coopt::passes
