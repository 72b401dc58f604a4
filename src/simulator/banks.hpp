// Counts the bank conflicts of accesses to shared memory. docs/check.md gives the model.
#pragma once

#include "src/simulator/lanes.hpp"
#include "src/simulator/simulator.hpp"
#include "src/simulator/types.hpp"

namespace coopt::simulator {

// Each active invocation accesses `leaves`, from its own byte offset in `starts`.
std::uint64_t ConflictsOf(std::span<const std::int64_t> starts, Lanes active,
                          std::span<const Leaf> leaves);

struct TilePlace {
  std::int64_t start;
  std::int64_t pitch;  // Bytes from one row, or column, to the next.
  bool is_row_major;
};

std::uint64_t ConflictsOf(const Type& matrix, const TilePlace& place, Banks banks,
                          std::uint32_t subgroup_size);

}  // namespace coopt::simulator
