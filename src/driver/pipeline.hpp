// Our passes by flag, and the order in which the default pipeline runs them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace coopt {

namespace passes {
class Context;
}

constexpr std::string_view kPipelineFlag = "--coopt";
constexpr std::string_view kSpecializeFlag = "--coopt-specialize";

// Runs the pass or the pipeline that a flag of Passes() names. Returns whether it changed the
// module in a way that is worth keeping.
bool RunPass(std::string_view flag, passes::Context& context);

// The pipeline runs to a fixed point, which flags cannot say. These come close: its order, once to
// decide what to unroll and once more for what that has exposed, less the pass named `omitted`.
std::vector<std::string> PipelineWithout(std::string_view omitted);

}  // namespace coopt
