#pragma once

#include <span>
#include <string>

#include "bench/ggml.hpp"

namespace coopt::bench {

// Executes an f32 matmul on lavapipe: as it is, optimized for the tile, and optimized with its
// constants left to the pipeline. Returns a line that says what ran. Throws std::runtime_error
// unless all three compute the product exactly.
std::string CheckMatmul(const Module& module, const MatmulTile& tile);

// The same in the simulator, which takes any tile: one workgroup, at k = 256. The line has its
// time.
std::string SimulateMatmul(const Module& module, const MatmulTile& tile);

// The same for the matmul that NVIDIA's driver gets, on ragged sizes.
std::string SimulateTensorMatmul(std::span<const Module> modules);

// The matmuls that CheckMatmul() can feed: those with f32 operands and no expert ids.
std::vector<const Module*> PlainMatmuls(std::span<const Module> modules);

}  // namespace coopt::bench
