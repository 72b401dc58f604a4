// Chooses the padding that spreads the lines of tiles over the banks of shared memory.
#pragma once

#include <span>

#include "coopt/options.hpp"

namespace coopt::passes {

// A matrix load or store. A line is a row or a column, whichever lies in one piece.
struct TileLines {
  std::uint64_t count;
  std::uint64_t bytes;
  std::uint64_t component_bytes;
  std::uint64_t rows_apart;  // In rows of the array.
  bool is_row_major;
  bool is_left;   // Its use is A, and
  bool is_right;  // B.
  double weight;
};

// The smallest multiple of `grain` that gives the fewest conflicts. 0 if none does better than
// that.
std::uint64_t BestPadding(std::span<const TileLines> tiles, std::uint64_t row_bytes,
                          std::uint64_t grain, std::span<const GpuModel> gpus);

}  // namespace coopt::passes
