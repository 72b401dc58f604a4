// Inlines the calls that hide promotion or reuse, and no others.
//
//   void fill(inout Tile t) { t = load(p); }        Tile a;
//   Tile a; fill(a);                                a = load(p);
//
// The copy of the body runs in the invocations that made the call, with the arguments for its
// parameters, and its variables start afresh each time. Early returns become breaks from a loop
// that runs once. Calls that have no such form stay, as do those whose parameters are Volatile or
// Coherent.

#include <ranges>
#include <set>

#include "passes/inline/inliner.hpp"
#include "passes/passes.hpp"
#include "src/analysis/address_calls.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kForVariable{"inlined-for-promotion",
                              "inlined this call, whose callee works on a matrix variable",
                              Reason::kEnables};
constexpr Reason kForAccess{"inlined-for-reuse",
                            "inlined this call, which holds a matrix access or computes an address",
                            Reason::kEnables};
constexpr Reason kForWholeKernel{"inlined", {}, Reason::kRoutine};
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

using Calls = std::vector<Instruction*>;

bool IsMarkedDontInline(const ir::Function& function) {
  constexpr auto kFlag = static_cast<unsigned>(spv::FunctionControlMask::DontInline);
  return ((*function.definition)[ir::kFunctionControl] & kFlag) != 0;
}

class InlinePass {
 public:
  InlinePass(ModuleSteps& steps, bool takes_all)
      : steps_(steps),
        context_(steps.context()),
        module_(context_.module()),
        takes_all_(takes_all) {
    for (ir::Function& function : module_.functions) callees_[function.id()].function = &function;
  }

  void Run() {
    for (const ir::Function* function : analysis::BottomUpOrder(module_)) {
      Callee& self = callees_[function->id()];
      Survey(self);
      if (InlineInto(self)) Survey(self);
    }
    if (inlined_.empty()) return;
    steps_.Run(Step{"remove inlined functions", [this](Context&) { return FindUncalled(); },
                    RemoveFunctions});
  }

 private:
  void Survey(Callee& callee) const {
    callee = {callee.function};
    ForEachInstruction(*callee.function, [&](const Instruction& instruction) {
      ++callee.size;
      if (analysis::IsMatrixLoad(instruction) || analysis::IsMatrixStore(instruction)) {
        ++callee.matrix_accesses;
      } else if (instruction.Is(Op::OpLoad) || instruction.Is(Op::OpStore)) {
        const Instruction& origin = analysis::OriginOf(module_, instruction[ir::kPointer]);
        callee.uses_outer_matrix_variable |=
            origin.block == nullptr && ir::PointsToMatrix(module_, origin);
      } else if (instruction.Is(Op::OpFunctionCall)) {
        const Callee& inner = callees_.at(instruction[ir::kCallee]);
        callee.matrix_accesses += std::min(inner.matrix_accesses, 2U);
      }
    });
  }

  Callee& CalleeOf(const Instruction& call) { return callees_.at(call[ir::kCallee]); }

  bool InlineInto(const Callee& caller) {
    if (!MayGain(caller)) return false;
    FunctionAnalyses analyses(module_, *caller.function, context_.effects());
    if (context_.Prepare(analyses) != nullptr) return false;
    const Calls wanted = FindCallsThatHide(caller, analyses.cfg());
    for (const Instruction* call : wanted) Examine(CalleeOf(*call), *caller.function);

    const auto plan = [&](Context&, FunctionAnalyses&) { return Choose(wanted, analyses); };
    const auto apply = [&](FunctionAnalyses&, const Calls& chosen) {
      // From the end, so that splitting a block moves each instruction once.
      for (Instruction* call : std::views::reverse(chosen)) {
        const ir::Function& callee = *CalleeOf(*call).function;
        inlined_.insert(callee.id());
        InlineCall(module_, *caller.function, *call, callee);
      }
    };
    return steps_.Run(Step{"inline", plan, apply}, analyses);
  }

  bool MayGain(const Callee& caller) {
    bool may_gain = false;
    ForEachInstruction(*caller.function, [&](const Instruction& call) {
      may_gain |= call.Is(Op::OpFunctionCall) && (takes_all_ || caller.matrix_accesses != 0 ||
                                                  CalleeOf(call).uses_outer_matrix_variable);
    });
    return may_gain;
  }

  Calls FindCallsThatHide(const Callee& caller, const analysis::Cfg& cfg) {
    const auto address_calls = analysis::FindCallsThatHideAddresses(module_, cfg);
    Calls wanted;
    for (Instruction* call : cfg.instructions()) {
      if (!call->Is(Op::OpFunctionCall)) continue;
      const Callee& callee = CalleeOf(*call);
      const bool may_repeat = caller.matrix_accesses > callee.matrix_accesses ||
                              cfg.LoopOf(*call->block) != nullptr ||
                              !module_.IsEntryPoint(*caller.function);
      const bool hides_reuse =
          (may_repeat && callee.matrix_accesses != 0) || address_calls.contains(call);
      if (takes_all_ || callee.uses_outer_matrix_variable || hides_reuse) wanted.push_back(call);
    }
    return wanted;
  }

  // Puts the callee's blocks in order, which it takes to tell whether it can be inlined.
  void Examine(Callee& callee, const ir::Function& caller) {
    ir::Function& function = *callee.function;
    if (callee.can_be_inlined || IsMarkedDontInline(function)) return;
    FunctionAnalyses analyses(module_, function, context_.effects());
    callee.can_be_inlined = !function.blocks.empty() && &function != &caller &&
                            context_.Prepare(analyses) == nullptr &&
                            CanBeInlined(module_, function);
  }

  Calls Choose(const Calls& wanted, FunctionAnalyses& caller) {
    Calls chosen;
    for (Instruction* call : wanted) {
      const Callee& callee = CalleeOf(*call);
      if (const Reason* obstacle = ObstacleOf(callee, *call, caller)) {
        context_.Missed(*obstacle, call, callee.function->definition);
        continue;
      }
      const Reason& reason = callee.uses_outer_matrix_variable ? kForVariable : kForAccess;
      if (!context_.Permit(takes_all_ ? kForWholeKernel : reason, call,
                           callee.function->definition))
        break;
      context_.Grow(caller.function(), callee.size);
      chosen.push_back(call);
    }
    return chosen;
  }

  const Reason* ObstacleOf(const Callee& callee, const Instruction& call,
                           FunctionAnalyses& caller) {
    if (IsMarkedDontInline(*callee.function)) return &kDontInline;
    if (!*callee.can_be_inlined ||
        (callee.function->blocks.size() > 1 && caller.cfg().IsInContinueConstruct(*call.block))) {
      return &kNoInlinedForm;
    }
    return callee.size > context_.RoomToGrow(caller.function()) ? &kCalleeTooLarge : nullptr;
  }

  // Callers come before callees here, so what only a removed function named goes too.
  std::set<Id> FindUncalled() const {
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
    return unused;
  }

  static void RemoveFunctions(ir::Module& module, const std::set<Id>& unused) {
    std::erase_if(module.functions,
                  [&](const ir::Function& each) { return unused.contains(each.id()); });
  }

  ModuleSteps& steps_;
  Context& context_;
  ir::Module& module_;
  const bool takes_all_;
  std::unordered_map<Id, Callee> callees_;
  std::set<Id> inlined_;
};

}  // namespace

void Inline(ModuleSteps& steps) {
  if (steps.context().module().functions.size() > 1) InlinePass(steps, /*takes_all=*/false).Run();
}

void InlineAll(ModuleSteps& steps) { InlinePass(steps, /*takes_all=*/true).Run(); }

}  // namespace coopt::passes
