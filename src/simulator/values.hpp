// The instructions by which one invocation makes a value of other values.
#pragma once

#include "src/simulator/registers.hpp"

namespace coopt::simulator {

// Returns false if the step is not one of them.
bool Compute(const Step& step, Registers& registers, Lanes active);

}  // namespace coopt::simulator
