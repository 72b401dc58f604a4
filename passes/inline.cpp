// Inlines the calls that hide promotion or reuse, and no others.

#include <ranges>
#include <set>

#include "passes/address_calls.hpp"
#include "passes/inliner.hpp"
#include "passes/passes.hpp"
#include "src/ir/block_order.hpp"
#include "src/ir/edit.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kForVariable{"inlined-for-promotion",
                              "inlined this call, whose callee works on a matrix variable",
                              Reason::kEnables};
constexpr Reason kForAccess{"inlined-for-reuse",
                            "inlined this call, which holds a matrix access or computes an address",
                            Reason::kEnables};
constexpr Reason kDontInline{"dont-inline", "the function is marked DontInline"};
constexpr Reason kNoInlinedForm{
    "no-structured-form",
    "the inlined call would have no valid form: the callee returns from inside a loop, say"};
constexpr Reason kCalleeTooLarge{"growth-limit",
                                 "inlining would pass the growth limit; --unroll-limit raises it"};

// What a caller needs to know of a function whose own calls have been dealt with.
struct Callee {
  ir::Function* function = nullptr;
  std::uint64_t size = 0;
  bool uses_outer_matrix_variable = false;
  std::uint32_t matrix_accesses = 0;
  std::optional<bool> can_be_inlined;
};

class InlinePass {
 public:
  explicit InlinePass(Context& context) : context_(context), module_(context.module()) {
    for (ir::Function& function : module_.functions) callees_[function.id()].function = &function;
  }

  bool Run() {
    for (const ir::Function* function : analysis::BottomUpOrder(module_)) {
      Callee& self = callees_[function->id()];
      Survey(self);
      if (InlineInto(self)) Survey(self);
    }
    RemoveUncalled();
    return !inlined_.empty();
  }

 private:
  void Survey(Callee& callee) const {
    callee = {callee.function};
    ForEachInstruction(*callee.function, [&](const Instruction& instruction) {
      ++callee.size;
      if (analysis::IsMatrixLoad(instruction) || analysis::IsMatrixStore(instruction)) {
        ++callee.matrix_accesses;
      } else if (instruction.Is(Op::OpLoad) || instruction.Is(Op::OpStore)) {
        const Instruction& origin = analysis::OriginOf(module_, instruction[0]);
        callee.uses_outer_matrix_variable |=
            origin.block == nullptr && ir::PointsToMatrix(module_, origin);
      } else if (instruction.Is(Op::OpFunctionCall)) {
        const Callee& inner = callees_.at(instruction[0]);
        callee.matrix_accesses += std::min(inner.matrix_accesses, 2U);
      }
    });
  }

  bool Prepare(ir::Function& function) {
    FunctionAnalyses analyses(module_, function, context_.effects());
    return context_.Prepare(analyses) == nullptr;
  }

  bool InlineInto(Callee& caller) {
    ir::Function& function = *caller.function;
    std::vector<Instruction*> calls;
    bool is_wanted = caller.matrix_accesses != 0;
    ForEachInstruction(function, [&](Instruction& instruction) {
      if (!instruction.Is(Op::OpFunctionCall)) return;
      calls.push_back(&instruction);
      is_wanted |= callees_.at(instruction[0]).uses_outer_matrix_variable;
    });
    if (calls.empty() || !is_wanted) return false;
    FunctionAnalyses analyses(module_, function, context_.effects());
    if (context_.Prepare(analyses) != nullptr) return false;

    const analysis::Cfg& cfg = analyses.cfg();
    const std::set<const Instruction*> address_calls = FindCallsThatHideAddresses(module_, cfg);
    std::vector<Instruction*> chosen;
    for (Instruction* call : cfg.instructions()) {
      if (!call->Is(Op::OpFunctionCall)) continue;
      Callee& callee = callees_.at((*call)[0]);
      const bool may_repeat = caller.matrix_accesses > callee.matrix_accesses ||
                              cfg.LoopOf(*call->block) != nullptr ||
                              !module_.IsEntryPoint(function);
      const bool hides_reuse =
          (may_repeat && callee.matrix_accesses != 0) || address_calls.contains(call);
      if (!callee.uses_outer_matrix_variable && !hides_reuse) continue;
      if (const Reason* obstacle = ObstacleOf(callee, *call, cfg, function)) {
        context_.Missed(*obstacle, call, callee.function->definition);
        continue;
      }
      const Reason& reason = callee.uses_outer_matrix_variable ? kForVariable : kForAccess;
      if (!context_.Permit(reason, call, callee.function->definition)) break;
      context_.Grow(function, callee.size);
      chosen.push_back(call);
    }
    // From the end, so that splitting a block moves each instruction once.
    for (Instruction* call : std::views::reverse(chosen)) {
      const ir::Function& callee = *callees_.at((*call)[0]).function;
      inlined_.insert(callee.id());
      InlineCall(module_, function, *call, callee);
    }
    if (chosen.empty()) return false;
    ir::Commit(module_, function);
    ir::OrderBlocks(module_, function);
    return true;
  }

  const Reason* ObstacleOf(Callee& callee, const Instruction& call, const analysis::Cfg& cfg,
                           const ir::Function& caller) {
    ir::Function& function = *callee.function;
    if (((*function.definition)[0] & static_cast<unsigned>(spv::FunctionControlMask::DontInline)) !=
        0) {
      return &kDontInline;
    }
    if (!callee.can_be_inlined) {
      callee.can_be_inlined = !function.blocks.empty() && &function != &caller &&
                              Prepare(function) && CanBeInlined(module_, function);
    }
    if (!*callee.can_be_inlined ||
        (function.blocks.size() > 1 && cfg.IsInContinueConstruct(*call.block))) {
      return &kNoInlinedForm;
    }
    return callee.size > context_.RoomToGrow(caller) ? &kCalleeTooLarge : nullptr;
  }

  // Callers come before callees here, so what only a removed function named goes too.
  void RemoveUncalled() {
    if (inlined_.empty()) return;
    std::set<Id> named;
    const auto note = [&](const Instruction& instruction) {
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.is_id && inlined_.contains(operand.word)) named.insert(operand.word);
      }
    };
    for (const Instruction* instruction : module_.globals) note(*instruction);
    for (const Instruction* instruction : module_.epilogue) note(*instruction);
    std::set<Id> unused;
    const std::vector<const ir::Function*> order = analysis::BottomUpOrder(module_);
    for (const ir::Function* caller : std::views::reverse(order)) {
      const ir::Function& function = *caller;
      const bool declares_more = std::ranges::any_of(
          function.prologue,
          [](const Instruction* instruction) { return instruction->Is(Op::OpExtInst); });
      if (inlined_.contains(function.id()) && !named.contains(function.id()) && !declares_more &&
          !module_.IsEntryPoint(function) &&
          module_.FindDecoration(function.id(), spv::Decoration::LinkageAttributes) == nullptr) {
        unused.insert(function.id());
      } else {
        ForEachInstruction(function, note);
      }
    }
    std::erase_if(module_.functions,
                  [&](const ir::Function& each) { return unused.contains(each.id()); });
  }

  Context& context_;
  ir::Module& module_;
  std::unordered_map<Id, Callee> callees_;
  std::set<Id> inlined_;
};

}  // namespace

bool Inline(Context& context) {
  return context.module().functions.size() > 1 && InlinePass(context).Run();
}

}  // namespace coopt::passes
