#pragma once

#include "src/analysis/pressure.hpp"

namespace coopt::analysis {

// The analyses of a function as text: its blocks, memory accesses, barriers and register needs.
std::string Describe(FunctionAnalyses& analyses, std::span<const GpuModel> gpus);

}  // namespace coopt::analysis
