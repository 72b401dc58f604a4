// Runs a function's counted loops on paper, to learn what unrolling them would give before any
// code is copied: how often each runs, which indices become constants, and which loads repeat.
//
// A value that is not known stands in as a pseudo-random number. Sums and products of those are
// equal when the expressions are. A chance match costs a needless unrolling, never correctness.
#pragma once

#include "src/analysis/function_analyses.hpp"

namespace coopt::analysis {

struct DryRun {
  struct LoopFacts {
    LoopShape shape;
    bool counted = false;     // Every time that it is entered, constants end it.
    bool too_long = false;    // It would be counted, but for the limits.
    std::uint32_t trips = 0;  // The most, the last and partial one included.
    std::vector<Id> known_tests;
    std::uint64_t loads = 0;  // Matrix loads that ran in it.
  };

  // Two loads that read one tile, once `loops` are unrolled. The first of those is the outermost.
  struct Repeat {
    Instruction* first;
    Instruction* second;
    std::vector<const Loop*> loops;
    std::uint64_t count = 0;
  };

  std::vector<LoopFacts> loops;    // By construct index.
  std::vector<bool> ever_unknown;  // By position, for the indices and what they depend on.
  std::vector<Repeat> repeats;
};

// `size_limit` is the most instructions that an unrolled loop may have.
DryRun RunDry(FunctionAnalyses& analyses, std::span<const Id> indices, std::uint64_t size_limit);

}  // namespace coopt::analysis
