// The built layer's way with a module, between a mock loader and a mock driver.
#pragma once

#include "coopt/options.hpp"
#include "tests/support/compile.hpp"

namespace coopt::differential {

// What the driver gets for a pipeline with the options' specializations. The rest of the options
// reach the layer as COOPT_* settings of this process.
test::Words ThroughLayer(const test::Words& words, const Options& options);

}  // namespace coopt::differential
