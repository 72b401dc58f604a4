// The parts of RunOnMatrices that have files of their own.
#pragma once

#include "src/simulator/dealing.hpp"

namespace coopt::simulator {

void MultiplyAdd(Team team);
void TransferTensor(Team team);
void ReduceMatrix(Team team);

}  // namespace coopt::simulator
