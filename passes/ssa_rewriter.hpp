#pragma once

#include "passes/local_variables.hpp"

namespace coopt::passes {

struct PromotionPlan {
  struct Phi {
    std::uint32_t slot;
    const Block* block;
  };

  std::vector<bool> promoted;  // By variable.
  std::vector<Phi> phis;
};

// Carries out a plan, which cannot fail: loads and stores of the variables become values.
void RewriteToSsa(FunctionAnalyses& analyses, const LocalVariables& locals,
                  const PromotionPlan& plan);

}  // namespace coopt::passes
