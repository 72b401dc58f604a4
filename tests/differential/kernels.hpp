// The skeletons of real kernels, in random shapes and with random statements strewn in.
#pragma once

#include "tests/differential/blocks.hpp"

namespace coopt::differential {

// Each is for main, and leaves its result in `t0`.
void AddStagedGemm(Blocks& blocks, const Scope& scope, Block& block);
void AddDoubleBufferedGemm(Blocks& blocks, const Scope& scope, Block& block);
void AddOnlineSoftmax(Blocks& blocks, const Scope& scope, Block& block);

}  // namespace coopt::differential
