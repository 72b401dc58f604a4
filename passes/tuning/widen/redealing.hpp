// Whether it can matter which invocation makes which of a loop's accesses.
#pragma once

#include "passes/tuning/widen/elements.hpp"

namespace coopt::passes {

// Whether every invocation of the workgroup gets to the loop, all together.
bool IsEnteredByAll(FunctionAnalyses& analyses, const Loop& loop);

// `stores` are all of the loop's. A refusal gives a remark.
bool CanRedeal(Context& context, FunctionAnalyses& analyses, const Loop& loop,
               const Elements& elements, std::span<const Access> stores);

}  // namespace coopt::passes
