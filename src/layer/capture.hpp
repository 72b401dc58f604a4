#pragma once

#include <filesystem>

#include "src/layer/request.hpp"

namespace coopt::layer {

// Writes NAME.spv, the program's own module, and NAME.json, a workload for spirv-coopt-bench. A
// workload that is there already may have been edited, and stays. Throws on failure.
void Capture(const Request& request, const std::filesystem::path& folder);

}  // namespace coopt::layer
