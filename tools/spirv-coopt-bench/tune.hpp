// The command `tune`, for one module.
#pragma once

#include "src/runner/worker/messages.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

int Tune(const Arguments& arguments);

// In a worker. It answers with the report and the outputs.
std::string WorkOnModule(const Arguments& given, const runner::Request& request,
                         const runner::Progress& progress, const runner::Send& send);

}  // namespace coopt::bench
