// What a compiler does by itself, and so what a rewrite is worth with it.
#pragma once

#include "passes/support/context.hpp"
#include "src/analysis/first_trip.hpp"

namespace coopt::passes {

// Whether it reads a descriptor that nothing writes. Where the compiler merges the duplicates of
// such a load without us, its tile takes the registers either way. That is no ground to merge them.
bool ReadsUnwrittenDescriptor(const FunctionAnalyses& analyses, const Access& load);

// Whether moving the load ahead of a loop that the driver unrolls would cost a barrier. If so, it
// gives the remark.
bool PartsBarriers(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                   const Instruction& load);

// Whether the compiler would spend more on copies than the load costs, if that were made ahead of
// the loop, under the guard. If so, it gives the remark.
bool CostsCopiesIfKept(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                       const analysis::Guard& guard, const Access& load);

inline bool AsksForSavings(const Context& context) {
  return std::ranges::any_of(context.gpus(), &GpuModel::least_saving_percent);
}

// Judges whether a saving is worth the copies that a compiler may add to a loop that has changed.
class SavingJudge {
 public:
  SavingJudge(Context& context, FunctionAnalyses& analyses)
      : context_(context), analyses_(analyses) {}

  // A load, and how many of its runs in one trip of the loop would go.
  struct Saving {
    Instruction* load;
    std::uint64_t runs;
  };
  // A null loop is the function. A refusal gives the remark.
  bool IsEnough(const Loop* loop, std::span<const Saving> savings);

 private:
  Context& context_;
  FunctionAnalyses& analyses_;
  std::map<std::pair<const Loop*, const GpuModel*>, std::uint64_t> traffic_;
};

}  // namespace coopt::passes
