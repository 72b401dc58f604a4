// Which invocation holds which element of a matrix. To most instructions, a matrix is only a row of
// each invocation's elements.
#pragma once

#include <vector>

#include "src/simulator/turn.hpp"

namespace coopt::simulator {

using Elements = std::vector<Cell>;  // Row by row.

// Throws if it is no matrix.
const Type& MatrixTypeOf(const Value& value);

// The elements that an invocation holds. If there are too few to go round, some are held twice.
std::span<const std::uint32_t> ElementsOf(const Turn& turn, const Type& matrix, std::uint32_t lane);

Elements Collect(Team team, const Value& matrix);
// As the step's result.
void Deal(Team team, const Elements& elements);

}  // namespace coopt::simulator
