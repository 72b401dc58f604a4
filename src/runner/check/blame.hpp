// Tells the faults that a module has already from those that another form of it adds.
#pragma once

#include <vector>

#include "src/simulator/simulator.hpp"

namespace coopt::runner {

struct CheckedFault {
  simulator::Fault fault;
  bool is_added = false;            // The first variant has no such fault at some of its places.
  std::uint32_t subgroup_size = 0;  // If not 0, it shows only at this other size.

  // One that only follows from another is left out, unless it is new.
  bool is_shown() const { return is_added || !fault.follows; }
};

// Adds those of another run of the same module.
void MergeFaults(std::vector<simulator::Fault> faults, std::uint32_t subgroup_size,
                 std::vector<CheckedFault>& all);

void MarkAddedFaults(const std::vector<CheckedFault>& own, std::vector<CheckedFault>& others);

}  // namespace coopt::runner
