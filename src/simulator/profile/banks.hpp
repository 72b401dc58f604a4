// Counts the bank conflicts of accesses to shared memory. docs/check.md gives the model.
#pragma once

#include <array>
#include <optional>

#include "src/simulator/turn.hpp"

namespace coopt::simulator {

// Where one access falls in a shared variable.
struct Footprint {
  Lanes active;
  std::array<std::int64_t, kMaxSubgroupSize> starts{};  // Of each invocation's value.
  const Type* matrix = nullptr;                         // If set, `tile` stands for those.
  TilePlace tile;
};

// Empty for other memory, and for tensors, whose pattern is the driver's secret.
std::optional<Footprint> FootprintOf(const Access& access);

std::uint64_t ConflictsOf(const Footprint& footprint, const Step& step, const Machine& machine);

}  // namespace coopt::simulator
