// Whether a loop's elements can be dealt to the invocations in runs, and how. widen.cpp has the
// argument.
#pragma once

#include "passes/tuning/widen/alignment.hpp"
#include "passes/tuning/widen/wide_view.hpp"

namespace coopt::passes {

struct Staging {
  const Loop* loop;
  analysis::LoopShape::Test test;
  Elements elements;
  std::map<Id, BufferElement> wide_loads;  // By the load's result.
  std::set<MultipleTest> tests;
};

// Whether it loads from a buffer and stores to shared memory, with no barrier and no inner loop.
bool IsStagingLoop(FunctionAnalyses& analyses, const Loop& loop);

// For such a loop. A refusal gives a remark.
std::optional<Staging> PlanStaging(Context& context, FunctionAnalyses& analyses, const Loop& loop);

}  // namespace coopt::passes
