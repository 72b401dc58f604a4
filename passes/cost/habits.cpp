#include "passes/cost/habits.hpp"

#include <ranges>

#include "passes/cost/traffic.hpp"
#include "src/analysis/induction.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kPartsBarriers{"parts-barriers",
                                "it is legal, but the load would come between two barriers that "
                                "the target's compiler merges once it has unrolled the loop"};
constexpr Reason kCopiedAtPhi{
    "kept-tile-is-copied",
    "it is legal, but the loop may not reach the load, so the tile would come through a phi, where "
    "the target's compiler copies it number by number; that costs more than the load"};
constexpr Reason kSavesTooLittle{
    "saves-too-little",
    "it is legal, but the target's compiler may add more copies than it saves; `tune` tries it"};

constexpr Reason kDisplacesSums{
    "kept-tile-is-copied",
    "it is legal, but the loop has accumulators of 16 bits, which the target's compiler would then "
    "copy on every trip"};

bool IsNarrow(const ir::Module& module, const Instruction& matrix) {
  return ir::PackedBytes(module, module.Def(matrix[ir::kComponent])) < 4;
}

const Instruction* FirstProductIn(FunctionAnalyses& analyses, const Loop& loop) {
  const auto inside = analyses.cfg().instructions(loop.span);
  const auto product =
      std::ranges::find(inside, Op::OpCooperativeMatrixMulAddKHR, &Instruction::opcode);
  return product != inside.end() ? *product : nullptr;
}

// No seed can put such an accumulator in place, so any change to the loop may have it copied.
bool FollowsLoadedSum(FunctionAnalyses& analyses, const Loop& loop) {
  const Instruction* product = FirstProductIn(analyses, loop);
  const auto loads_it = [&](const Instruction* each) {
    return analysis::IsMatrixLoad(*each) && each->type == product->type;
  };
  return product != nullptr &&
         std::ranges::any_of(analyses.cfg().instructions({0, loop.span.begin}), loads_it);
}

// Whether constants and specialization constants decide it, so that the driver sees no phi.
bool FoldsAway(const ir::Module& module, const Loop& loop, const analysis::Guard& guard) {
  std::vector<Id> pending;
  for (const analysis::EdgeCondition& test : guard) pending.push_back(test.condition);
  for (std::unordered_set<Id> seen; !pending.empty();) {
    const Instruction& value = module.Def(pending.back());
    pending.pop_back();
    if (value.block == nullptr || !seen.insert(value.result).second) continue;
    if (const auto recurrence = analysis::RecurrenceOf(loop, value)) {
      pending.push_back(recurrence->first);
      continue;
    }
    if (analysis::BehaviorOf(module, value) != analysis::Behavior::kPure) return false;
    for (const ir::Operand& operand : value.operands) {
      if (operand.is_id) pending.push_back(operand.word);
    }
  }
  return true;
}

}  // namespace

bool ReadsUnwrittenDescriptor(const FunctionAnalyses& analyses, const Access& load) {
  return ir::StorageOf(analyses.module().TypeOf(load.pointer)) ==
             spv::StorageClass::StorageBuffer &&
         analyses.effects().ReadsUnwrittenBinding(load);
}

bool PartsBarriers(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                   const Instruction& load) {
  if (std::ranges::none_of(context.gpus(), &GpuModel::merges_barriers) ||
      analyses.events().FindBarrier(Scope::kWorkgroup, {{{loop.span.begin, load.position}}}) ==
          nullptr) {
    return false;
  }
  for (Instruction* earlier : std::views::reverse(loop.entry->instructions)) {
    const auto access = analysis::ViewAccess(analyses.module(), *earlier);
    if (access && analyses.effects().RootOf(*access).is_shared()) return false;
    if (earlier->Is(Op::OpControlBarrier)) {
      context.Missed(kPartsBarriers, &load, earlier);
      return true;
    }
  }
  return false;
}

bool CostsCopiesIfKept(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                       const analysis::Guard& guard, const Access& load) {
  const ir::Module& module = context.module();
  const Instruction& type = module.Def(load.type);
  if (!IsOperand(module, load)) return false;
  // A narrow result takes the registers of an operand that dies, and a kept one does not.
  const Instruction* product =
      context.DriversMisplaceFills() ? FirstProductIn(analyses, loop) : nullptr;
  if (product != nullptr && IsNarrow(module, module.Def(product->type))) {
    context.Missed(kDisplacesSums, load.instruction, product);
    return true;
  }
  const auto copies_more = [&](const GpuModel& gpu) {
    return gpu.splits_narrow_phis != 0 &&
           ElementsHeld(module, type, gpu) > InstructionsFor(module, load, gpu);
  };
  if (!IsNarrow(module, type) || std::ranges::none_of(context.gpus(), copies_more) ||
      FoldsAway(module, loop, guard))
    return false;
  context.Missed(kCopiedAtPhi, load.instruction);
  return true;
}

bool SavingJudge::IsEnough(const Loop* loop, std::span<const Saving> savings) {
  const ir::Module& module = context_.module();
  for (const GpuModel& gpu : context_.gpus()) {
    if (gpu.least_saving_percent == 0) continue;
    if (gpu.misplaces_filled_tiles != 0 && loop != nullptr && FollowsLoadedSum(analyses_, *loop)) {
      context_.Missed(kSavesTooLittle, "the accumulators start from a load", savings.front().load);
      return false;
    }
    const auto [traffic, is_new] = traffic_.try_emplace({loop, &gpu});
    if (is_new) traffic->second = TrafficOf(analyses_, loop, gpu);
    std::uint64_t saved = 0;
    for (const auto [load, runs] : savings) {
      saved += runs * InstructionsFor(module, *analysis::ViewAccess(module, *load), gpu);
    }
    if (100 * saved >= gpu.least_saving_percent * traffic->second) continue;
    context_.Missed(kSavesTooLittle,
                    "about " + std::to_string(saved) + " of " + std::to_string(traffic->second) +
                        " memory instructions",
                    savings.front().load);
    return false;
  }
  return true;
}

}  // namespace coopt::passes
