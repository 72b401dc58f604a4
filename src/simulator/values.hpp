// The instructions by which one invocation makes a value of other values.
#pragma once

#include <optional>
#include <span>

#include "src/simulator/registers.hpp"

namespace coopt::simulator {

// Empty if an index is beyond the elements that an invocation holds of a matrix.
std::optional<std::uint64_t> CellOfPart(const Type& whole, std::span<const Value> path);

// Returns false if the step is not one of them. With no invocation, it says only that.
bool Compute(const Step& step, Registers& registers, Lanes active);

}  // namespace coopt::simulator
