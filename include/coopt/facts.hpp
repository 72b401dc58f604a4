// From what is known of a Vulkan pipeline to the options for its module. The command line, the
// runner and the layer all go through here, so equal facts give equal bytes.
#pragma once

#include <cstdint>
#include <span>

#include "coopt/options.hpp"

namespace coopt {

// The rest of what a pipeline says is in Options: its device in `target`, the constants that it
// gives in `specializations`, and its robustness in `assume_in_bounds`.
struct PipelineFacts {
  // The size that it will run with. 0 keeps the target's own.
  std::uint32_t subgroup_size = 0;
  // It gives no other constants, so the rest are fixed at their defaults. Constants that share a
  // SpecId and differ in their defaults are left to the driver.
  bool constants_are_final = true;
};

// `options` for the module `words`, of either byte order, in such a pipeline. What is wrong with
// either is left for Optimize() to report.
Options OptionsForPipeline(std::span<const std::uint32_t> words, const PipelineFacts& facts,
                           Options options = {});

}  // namespace coopt
