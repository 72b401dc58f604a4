// The contract of a pass: it changes the module only by steps, and a step plans, then applies.
//
//   plan       Decides everything, asks Context::Permit and gives the remarks. It changes nothing,
//              though it may add constants and types that nothing uses yet. It returns a plan,
//              which is empty() if there is nothing to do.
//   apply      Carries the plan out. Replacements and removals are only recorded (ir/edit.hpp).
//   preserves  What is still true after that. The rest is restored or dropped here.
//
// A step on a function must not give it new effects, so the module's effects outlive it. Nothing
// outlives a pass that changes the module as a whole. Audit checks all of this.
#pragma once

#include "passes/support/context.hpp"

namespace coopt::passes {

enum class Preserves {
  kNothing,
  kBlockOrder,   // The form of ir::OrderBlocks.
  kControlFlow,  // The blocks, their merges and the edges between them.
};

// On a function, these are `Plan plan(Context&, FunctionAnalyses&)` and
// `void apply(FunctionAnalyses&, Plan&)`. On a module, `plan(Context&)` and `apply(Module&,
// Plan&)`.
template <typename Planner, typename Applier>
struct Step {
  std::string_view name;
  Planner plan;
  Applier apply;
  Preserves preserves = Preserves::kNothing;
};
template <typename Planner, typename Applier, typename... Rest>
Step(std::string_view, Planner, Applier, Rest...) -> Step<Planner, Applier>;

// One run of a pass on one function.
class FunctionSteps {
 public:
  FunctionSteps(Context& context, FunctionAnalyses& analyses)
      : context_(context), analyses_(analyses) {}

  Context& context() const { return context_; }
  FunctionAnalyses& analyses() const { return analyses_; }
  bool changed() const { return changed_; }

  // For steps that depend on one another: together they are one rewrite, permitted before the
  // first.
  void CountAsOne(const Reason& reason) { unpermitted_ = &reason; }

  // Returns whether there was a plan.
  template <typename Planner, typename Applier>
  bool Run(const Step<Planner, Applier>& step) {
    auto plan = step.plan(context_, analyses_);
    if (Audit* audit = context_.audit()) audit->ExpectUnchanged(step.name, "while it planned");
    if (plan.empty() || !IsPermitted()) return false;
    step.apply(analyses_, plan);
    Finish(step.name, step.preserves);
    return true;
  }

 private:
  bool IsPermitted();
  void Finish(std::string_view name, Preserves preserves);

  Context& context_;
  FunctionAnalyses& analyses_;
  const Reason* unpermitted_ = nullptr;
  bool changed_ = false;
};

// One run of a pass on the module.
class ModuleSteps {
 public:
  explicit ModuleSteps(Context& context) : context_(context) {}

  Context& context() const { return context_; }
  bool changed() const { return changed_; }

  template <typename Planner, typename Applier>
  bool Run(const Step<Planner, Applier>& step) {
    auto plan = step.plan(context_);
    if (Audit* audit = context_.audit()) audit->ExpectUnchanged(step.name, "while it planned");
    if (plan.empty()) return false;
    step.apply(context_.module(), plan);
    Finish(step.name);
    return true;
  }

  // A step on a function that the pass has prepared itself.
  template <typename Planner, typename Applier>
  bool Run(const Step<Planner, Applier>& step, FunctionAnalyses& analyses) {
    const bool had_plan = FunctionSteps(context_, analyses).Run(step);
    changed_ |= had_plan;
    return had_plan;
  }

 private:
  void Finish(std::string_view name);

  Context& context_;
  bool changed_ = false;
};

}  // namespace coopt::passes
