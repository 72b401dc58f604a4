// Says in a profile which launch a winner was checked on.
#pragma once

#include "src/runner/tune/candidates.hpp"

namespace coopt::runner {

// The workload is a recorded one.
Profile::LaunchWinner DescribeLaunch(Profile::Winner winner, const Words& original,
                                     const Variant& variant, const Workload& workload);

}  // namespace coopt::runner
