// The observers that count. Each fills in its part of the outcome.
#pragma once

#include <memory>

#include "src/simulator/machine.hpp"

namespace coopt::simulator {

std::unique_ptr<Observer> CountTotals(Machine& machine);
std::unique_ptr<Observer> ListReads(Machine& machine);
std::unique_ptr<Observer> ProfileLines(Machine& machine);
std::unique_ptr<Observer> ProfileAccesses(Machine& machine);

}  // namespace coopt::simulator
