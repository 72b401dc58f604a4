// Forms of a module that show whether a launch does the module's matrix work. Equal outputs say
// nothing about a main loop that makes no trip, or whose sum is multiplied by 0.
#pragma once

#include "src/runner/measure/plan.hpp"

namespace coopt::runner {

// What the entry point and its callees hold.
struct MatrixWork {
  bool multiplies = false;
  bool loads = false;
  bool addresses_tensors = false;
  bool reads_push_constants = false;
  // A product may decide an address, or when a loop ends. Without it, the kernel might never end.
  bool products_steer = false;
};

MatrixWork FindMatrixWork(const Words& words, const std::string& entry_point);

// Each multiply-add gives its accumulator back.
Words WithoutProducts(const Words& words);

// Each multiply-add, or else each matrix load, first writes 1 to the word at `slot`.
Words WithMarks(const Words& words, bool marks_multiply_adds, reflect::Slot slot);

}  // namespace coopt::runner
