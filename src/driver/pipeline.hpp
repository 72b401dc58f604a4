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
constexpr std::string_view kSwizzleFlag = "--coopt-swizzle";
// It follows the pipeline, and stays even if that is undone.
constexpr std::string_view kSeedFlag = "--coopt-seed";

// Whether it names one of Passes(), with a value or without.
bool IsOurs(std::string_view flag);
// Whether it names one that is not in the pipeline.
bool IsForTuning(std::string_view flag);
// For one of ours: what is wrong with its value, or nothing.
std::string ProblemWithValue(std::string_view flag);
// "--coopt-pad[=BYTES]"
std::string UsageOf(std::string_view flag);

// Runs the pass or the pipeline that a flag of ours names. Returns whether it changed the
// module in a way that is worth keeping.
bool RunPass(std::string_view flag, passes::Context& context);

// The pipeline runs to a fixed point, which flags cannot say. These come close: its order, once to
// decide what to unroll and once more for what that has exposed, less the pass named `omitted`.
std::vector<std::string> PipelineWithout(std::string_view omitted);

}  // namespace coopt
