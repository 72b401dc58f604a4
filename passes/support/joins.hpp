// The value of a load that no one access supplies, but one on each path does.
//
//   if (c) store(p, a) else b = load(p)          The load is a phi of a and b.
//   load(p)
#pragma once

#include "passes/support/context.hpp"

namespace coopt::passes {

// The value of an instruction, or a phi at `join`. With neither, it is for an edge that never leads
// to the load, and any value will do.
struct Supply {
  Id value = 0;
  const Instruction* source = nullptr;  // What loaded, stored or computed the value.
  Block* join = nullptr;

  bool is_undefined() const { return value == 0 && join == nullptr; }
};

// For each join, what its predecessors supply. A join has one phi, however many paths lead on from
// it.
using Joins = std::map<const Block*, std::vector<Supply>>;

struct JoinedSupply {
  Supply supply;  // Undefined if some path lacks the value. Then one of these says why.
  Joins joins;
  const Reason* reason;
  analysis::MaybeConflict conflict;
};

// `earlier` are the accesses to the load's place that come before it in the dominator tree's
// preorder.
JoinedSupply FindJoinedSupply(const Context& context, FunctionAnalyses& analyses,
                              const Access& load, std::span<const Access> earlier);

// The last of them that dominates `at`, or that lies in a construct which ends before it.
const Access* LastAccessBefore(const analysis::Cfg& cfg, std::span<const Access> earlier, Point at);

}  // namespace coopt::passes
