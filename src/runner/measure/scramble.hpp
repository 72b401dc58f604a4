// Other contents for a launch. A program's own may be too tame to tell two kernels apart, and
// its outputs may hold the right values before the kernel has run.
#pragma once

#include <map>
#include <optional>

#include "src/reflect/reach.hpp"
#include "src/runner/measure/plan.hpp"

namespace coopt::runner {

// What a dispatch can touch of each binding. Empty if that cannot be told. With no subgroup size,
// it holds for any.
std::optional<std::map<reflect::Slot, reflect::Reach>> ReachOf(const Words& words,
                                                               const Workload& workload);

// Each float that the kernel can read becomes a random one of about its size, what it can only
// write becomes random bytes, and all else NaNs. With `varies_integers`, those that it can read get
// random low bits.
void Scramble(const Words& words, const Workload& workload, bool varies_integers, Plan& plan);

}  // namespace coopt::runner
