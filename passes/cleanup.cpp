// Folds values and branches, and removes what nothing needs.
//
//   a = load(p)                     store(q, load(r))
//   if (true) b = load(r)
//   store(q, b)
//
// It marks what has an effect, and all that this depends on. What is left unmarked writes nothing
// that is read, orders nothing, and makes no memory visible that another load counts on, so no
// execution can tell that it is gone.

#include <utility>

#include "passes/passes.hpp"
#include "passes/support/fold.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using analysis::Behavior;

constexpr Reason kSimplified{"code-simplified", {}, Reason::kRoutine};
constexpr Reason kDeadVariable{"dead-variable", "removed a matrix variable that is never read",
                               Reason::kEvident};
constexpr Reason kDeadLoad{"dead-load", "removed a matrix load whose result is not used",
                           Reason::kEvident};
constexpr Reason kDeadOperation{
    "dead-operation", "removed a matrix operation whose result is not used", Reason::kEvident};

class DeadCode {
 public:
  explicit DeadCode(FunctionAnalyses& analyses)
      : module_(analyses.module()),
        effects_(analyses.effects()),
        cfg_(analyses.cfg()),
        live_(cfg_.instructions().size()),
        earlier_store_(live_.size()) {}

  std::vector<Instruction*> Find() {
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
    std::vector<Instruction*> dead;
    for (const Block* block : cfg_.blocks()) Sweep(*block, dead);
    return dead;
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
        const Instruction& origin = analysis::OriginOf(module_, instruction[ir::kPointer]);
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

  void Sweep(const Block& block, std::vector<Instruction*>& dead) const {
    Instruction* last_kept = nullptr;
    for (Instruction* instruction : block.instructions) {
      if (!IsKept(*instruction)) {
        dead.push_back(instruction);
        continue;
      }
      const bool supersedes = last_kept != nullptr && IsLineMarker(*instruction) &&
                              IsLineMarker(*last_kept) &&
                              (instruction->result == 0) == (last_kept->result == 0);
      if (supersedes) dead.push_back(last_kept);
      last_kept = instruction;
    }
  }

  const ir::Module& module_;
  const analysis::ModuleEffects& effects_;
  const analysis::Cfg& cfg_;
  std::vector<std::uint8_t> live_;
  std::vector<const Instruction*> pending_;
  // By position: a variable's last store, and for each store the one before it.
  std::vector<const Instruction*> earlier_store_;
};

void ReportDead(Context& context, const Instruction& dead) {
  if (dead.Is(Op::OpVariable)) {
    if (ir::PointsToMatrix(context.module(), dead)) context.Applied(kDeadVariable, &dead);
  } else if (analysis::IsMatrixLoad(dead)) {
    context.Applied(kDeadLoad, &dead);
  } else if (ir::YieldsMatrix(context.module(), dead) && !dead.Is(Op::OpUndef)) {
    context.Applied(kDeadOperation, &dead);
  }
}

}  // namespace

void CleanUp(FunctionSteps& steps) {
  const auto find = [](Context&, FunctionAnalyses& analyses) { return DeadCode(analyses).Find(); };
  const auto remove = [&](FunctionAnalyses&, std::span<Instruction* const> dead) {
    for (Instruction* instruction : dead) {
      ReportDead(steps.context(), *instruction);
      instruction->removed = true;
    }
  };
  steps.CountAsOne(kSimplified);
  FoldValues(steps);
  FoldBranches(steps);
  // Removing code can empty an `if`, and removing that can kill its condition.
  while (steps.Run(Step{"remove dead code", find, remove, Preserves::kControlFlow})) {
    if (!FoldBranches(steps)) break;
  }
}

}  // namespace coopt::passes
