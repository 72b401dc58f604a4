// Removes what nothing needs: it marks what has an effect, and all that this depends on.

#include <utility>

#include "passes/passes.hpp"
#include "src/ir/edit.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using analysis::Behavior;

constexpr Reason kSimplified{"code-simplified", {}, Reason::kRoutine};
constexpr Reason kDeadVariable{"dead-variable", "removed a matrix variable that is never read"};
constexpr Reason kDeadLoad{"dead-load", "removed a matrix load whose result is not used"};
constexpr Reason kDeadOperation{"dead-operation",
                                "removed a matrix operation whose result is not used"};

class DeadCode {
 public:
  DeadCode(Context& context, FunctionAnalyses& analyses)
      : context_(context),
        module_(analyses.module()),
        effects_(analyses.effects()),
        cfg_(analyses.cfg()),
        live_(cfg_.instructions().size()),
        earlier_store_(live_.size()) {}

  bool Run() {
    for (Instruction* instruction : cfg_.instructions()) {
      if (MustStay(*instruction)) Mark(*instruction);
    }
    while (!pending_.empty()) {
      const Instruction& instruction = *pending_.back();
      pending_.pop_back();
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.is_id) Mark(module_.Def(operand.word));
      }
      if (!instruction.Is(Op::OpVariable)) continue;
      for (const Instruction* store = earlier_store_[instruction.position]; store != nullptr;
           store = earlier_store_[store->position]) {
        Mark(*store);
      }
    }
    bool changed = false;
    for (Block* block : cfg_.blocks()) changed |= Sweep(*block);
    return changed;
  }

 private:
  void Mark(const Instruction& instruction) {
    if (instruction.position >= live_.size()) return;
    if (std::exchange(live_[instruction.position], 1) == 0) pending_.push_back(&instruction);
  }

  bool MustStay(Instruction& instruction) {
    switch (analysis::BehaviorOf(module_, instruction)) {
      case Behavior::kPure:
      case Behavior::kValue:
      case Behavior::kDebug:
        return false;
      case Behavior::kLoad:
        return !effects_.CanDrop(*analysis::ViewAccess(module_, instruction)) ||
               !CallsOnlyReaders(instruction);
      case Behavior::kCallback:
      case Behavior::kCall:
        return !CallsOnlyReaders(instruction);
      case Behavior::kStore: {
        // A store to a variable of this function matters only if the variable does.
        const Instruction& origin = analysis::OriginOf(module_, instruction[0]);
        if (!origin.Is(Op::OpVariable) || !cfg_.Holds(origin) ||
            analysis::ViewAccess(module_, instruction)->is_volatile()) {
          return true;
        }
        earlier_store_[instruction.position] =
            std::exchange(earlier_store_[origin.position], &instruction);
        return false;
      }
      default:
        return true;
    }
  }

  bool CallsOnlyReaders(const Instruction& instruction) const {
    if (!analysis::MayCall(module_, instruction)) return true;
    return std::ranges::all_of(analysis::CalleesOf(module_, instruction), [&](Id callee) {
      const analysis::Effects& summary = effects_.Summary(callee);
      return summary.only_reads() && !summary.publishes;
    });
  }

  bool IsLineMarker(const Instruction& instruction) const {
    return instruction.Is(Op::OpLine) || instruction.Is(Op::OpNoLine) ||
           module_.IsDebug(instruction, ir::DebugOp::kLine) ||
           module_.IsDebug(instruction, ir::DebugOp::kNoLine);
  }

  // Debug information keeps nothing alive, and goes with what it describes.
  bool IsKept(const Instruction& instruction) const {
    if (live_[instruction.position] != 0) return true;
    return analysis::BehaviorOf(module_, instruction) == Behavior::kDebug &&
           std::ranges::all_of(instruction.operands, [&](const ir::Operand& operand) {
             if (!operand.is_id) return true;
             const Instruction& described = module_.Def(operand.word);
             return !cfg_.Holds(described) || live_[described.position] != 0;
           });
  }

  bool Sweep(Block& block) {
    std::vector<Instruction*>& all = block.instructions;
    std::size_t kept = 0;
    for (Instruction* instruction : all) {
      if (!IsKept(*instruction)) {
        Report(*instruction);
        continue;
      }
      const bool supersedes = kept > 0 && IsLineMarker(*instruction) &&
                              IsLineMarker(*all[kept - 1]) &&
                              (instruction->result == 0) == (all[kept - 1]->result == 0);
      all[supersedes ? kept - 1 : kept++] = instruction;
    }
    const bool changed = kept != all.size();
    all.resize(kept);
    return changed;
  }

  void Report(const Instruction& dead) {
    if (dead.Is(Op::OpVariable)) {
      if (ir::PointsToMatrix(module_, dead)) context_.Applied(kDeadVariable, &dead);
    } else if (analysis::IsMatrixLoad(dead)) {
      context_.Applied(kDeadLoad, &dead);
    } else if (ir::YieldsMatrix(module_, dead) && !dead.Is(Op::OpUndef)) {
      context_.Applied(kDeadOperation, &dead);
    }
  }

  Context& context_;
  const ir::Module& module_;
  const analysis::ModuleEffects& effects_;
  const analysis::Cfg& cfg_;
  std::vector<std::uint8_t> live_;
  std::vector<const Instruction*> pending_;
  // By position: a variable's last store, and for each store the one before it.
  std::vector<const Instruction*> earlier_store_;
};

}  // namespace

bool CleanUp(Context& context, FunctionAnalyses& analyses) {
  bool changed = FoldValues(analyses);
  changed |= FoldBranches(analyses);
  // Removing code can empty an `if`, and removing that can kill its condition.
  while (DeadCode(context, analyses).Run()) {
    changed = true;
    analyses.InvalidateCode();
    if (!FoldBranches(analyses)) break;
  }
  // Its steps depend on one another, so they count as one, which the pipeline has left room for.
  return changed && context.Permit(kSimplified, analyses.function().definition);
}

void RemoveUnusedConstants(ir::Module& module, Id first_id) {
  std::vector<std::uint8_t> used(module.bound());
  const auto note = [&](const Instruction* instruction) {
    used[instruction->type] = 1;
    for (const ir::Operand& operand : instruction->operands) {
      if (operand.is_id) used.at(operand.word) = 1;
    }
  };
  for (const ir::Function& function : module.functions) {
    for (const Block* block : function.blocks) std::ranges::for_each(block->instructions, note);
  }
  // Ours come last, and are used only by code and by later ones.
  for (auto global = module.globals.rbegin();
       global != module.globals.rend() && (*global)->result >= first_id; ++global) {
    (*global)->removed = used[(*global)->result] == 0;
    if (!(*global)->removed) note(*global);
  }
  module.EraseRemovedGlobals();
}

}  // namespace coopt::passes
