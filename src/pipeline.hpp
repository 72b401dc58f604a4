// Our passes by flag, and the order in which the default pipeline runs them.
#pragma once

#include "passes/context.hpp"

namespace coopt {

constexpr std::string_view kPipelineFlag = "--coopt";

// Runs the pass or the pipeline that a flag of Passes() names. Returns whether it changed the
// module in a way that is worth keeping.
bool RunPass(std::string_view flag, passes::Context& context);

}  // namespace coopt
