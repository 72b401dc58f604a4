// The ways in which a program is optimized.
#pragma once

#include "coopt/coopt.hpp"
#include "tests/differential/program.hpp"
#include "tests/differential/random.hpp"

namespace coopt::differential {

struct Configuration {
  Options options;
  bool through_layer = false;

  bool is_whole_pipeline() const { return options.passes.empty() && !options.rewrite_limit; }
};

// The pipeline with and without specialization, for GPUs, and in the layer; each pass alone; random
// orders; and the pipeline cut short by a rewrite limit.
std::vector<Configuration> Configurations(const Program& program, Random& random);

// The passes that only tuning runs: all together first, then each alone, and among the others.
std::vector<Configuration> TuningConfigurations(const Program& program, Random& random);

// As spirv-coopt takes them, after "layer" for the layer's.
std::string Flags(const Configuration& configuration);

}  // namespace coopt::differential
