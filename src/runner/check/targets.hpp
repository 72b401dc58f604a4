// What the simulator takes from the name of a target.
#pragma once

#include <optional>
#include <string>

#include "src/simulator/simulator.hpp"

namespace coopt::runner {

struct SimulatedGpu {
  std::string banks_of;  // The vendor's target whose pattern of accesses is counted.
  simulator::Banks banks = simulator::Banks::kNvidia;
  std::optional<simulator::Mapping> mapping;  // Where it is known.
  std::optional<simulator::Limits> limits;    // None for generic and unlimited.
};

SimulatedGpu SimulatedGpuOf(const std::string& target);

}  // namespace coopt::runner
