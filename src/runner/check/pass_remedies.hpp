#pragma once

#include <string>

#include "src/simulator/profile/source_profile.hpp"

namespace coopt::runner {

// Gives `change` as a remedy to each access that costs less in `changed`. Ids do not last, so
// accesses go by their array and line, and those that share both are counted together.
void AddRemedy(const std::string& change, const simulator::SourceProfile& changed,
               simulator::SourceProfile& profile);

}  // namespace coopt::runner
