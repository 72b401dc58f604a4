// A tile of a shared array whose place follows from constants and one counter. Whether it lies
// within the array follows from them too, so a test for that costs nothing once loops are unrolled.
#pragma once

#include "passes/support/context.hpp"
#include "src/analysis/induction.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {

// Whether the value is made of constants of any kind and `counter` alone, by operations that are
// defined for all operands.
bool FollowsFromConstants(const ir::Module& module, Id value, const Instruction& counter);

struct ConstantTile {
  Id index;
  Id stride;
  Id array_length;
  Id lines;
  Id line_length;
  std::uint32_t unit_bytes;  // Of the array's elements.
  std::uint32_t element_bytes;
};

std::optional<ConstantTile> AsConstantTile(const ir::Module& module, const Instruction& load,
                                           const analysis::Counter& counter);

// Computes whether the tile is within its array, and aligned as every device wants it.
Id IsSafeToLoad(ir::Module& module, ir::Builder builder, const ConstantTile& tile);

}  // namespace coopt::passes
