#pragma once

#include "passes/support/context.hpp"
#include "src/analysis/local_variables.hpp"

namespace coopt::passes {

using analysis::LocalVariable;
using analysis::LocalVariables;
using analysis::Place;
using analysis::VariableUse;

struct PromotionPlan {
  struct Phi {
    std::uint32_t slot;
    const Block* block;
  };

  std::vector<bool> promoted;  // By variable, as in FunctionAnalyses::locals.
  std::vector<Phi> phis;

  bool empty() const { return std::ranges::find(promoted, true) == promoted.end(); }
};

// Carries out a plan, which cannot fail: loads and stores of the variables become values.
void RewriteToSsa(FunctionAnalyses& analyses, const PromotionPlan& plan);

}  // namespace coopt::passes
