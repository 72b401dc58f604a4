// The ways in which a program is optimized.
#pragma once

#include "coopt/coopt.hpp"
#include "tests/differential/program.hpp"
#include "tests/differential/random.hpp"

namespace coopt::differential {

// The pipeline with and without specialization, each pass alone, random orders, and the pipeline
// cut short by a rewrite limit.
std::vector<Options> Configurations(const Program& program, Random& random);

// As spirv-coopt takes them.
std::string Flags(const Options& options);

}  // namespace coopt::differential
