// Each check observes the interpreter, and adds to the faults of the machine. docs/check.md lists
// them.
#pragma once

#include <memory>

#include "src/simulator/machine.hpp"

namespace coopt::simulator {

std::unique_ptr<Observer> CheckAlignment(Machine& machine);
std::unique_ptr<Observer> CheckBarriers(Machine& machine);
std::unique_ptr<Observer> CheckBounds(Machine& machine);
std::unique_ptr<Observer> CheckDefinedness(Machine& machine);
std::unique_ptr<Observer> CheckLimits(Machine& machine);
std::unique_ptr<Observer> CheckOperations(Machine& machine);
std::unique_ptr<Observer> CheckOverlap(Machine& machine);
std::unique_ptr<Observer> CheckRaces(Machine& machine);
std::unique_ptr<Observer> CheckUniformity(Machine& machine);

}  // namespace coopt::simulator
