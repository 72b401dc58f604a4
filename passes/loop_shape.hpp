#pragma once

#include "passes/context.hpp"

namespace coopt::passes {

// How a loop is left.
struct LoopShape {
  // A branch that every trip passes, with one way on and one way out.
  struct Test {
    const Instruction* branch;
    bool stays_if;

    Id condition() const { return (*branch)[0]; }
  };

  std::vector<Test> tests;
  bool has_one_exit = false;  // Its one test is the only way to its merge.
  bool has_continue = false;  // A trip may skip to the continue target.
};

LoopShape ShapeOf(const analysis::Cfg& cfg, const Loop& loop);

bool HasLoopControl(const Loop& loop, spv::LoopControlMask control);

}  // namespace coopt::passes
