// When an earlier load or store can stand in for a load, given that memory did not change.
#pragma once

#include "passes/support/context.hpp"

namespace coopt::passes {

// What keeps `source`, an access to the same place, from supplying the value of `load`, or null.
const Reason* WhyNotSource(const Context& context, FunctionAnalyses& analyses, const Access& source,
                           const Access& load);

// The same for any store to the place of `access`.
const Reason* WhyStoreIsNotReadBack(const Context& context, FunctionAnalyses& analyses,
                                    const Access& access);

// Null if two loads, or two stores, take the same part in the memory model.
const Reason* WhyNotSameOperands(FunctionAnalyses& analyses, const Access& a, const Access& b);

// The function's OpCooperativeMatrixLoadKHR and StoreKHR instructions by place, each in order.
using AccessesByPlace = std::map<analysis::Number, std::vector<Instruction*>>;
AccessesByPlace GroupMatrixAccesses(FunctionAnalyses& analyses);

// Those of a place's accesses that lie in the loop.
std::span<Instruction* const> AccessesIn(const Loop& loop, std::span<Instruction* const> accesses);

}  // namespace coopt::passes
