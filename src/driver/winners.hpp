// Makes a profile's winners. The tuner goes through here too, so it times what programs will get.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "coopt/profile.hpp"

namespace coopt {

// What spirv-coopt makes of the module with these flags and the pipeline's constants, unvalidated.
// A flag that no profile may hold, such as a pass of spirv-opt's, gives Status::kBadOptions.
Result BuildVariant(std::span<const std::uint32_t> words, const PipelineIdentity& pipeline,
                    const std::vector<std::string>& flags, bool with_remarks = false);

// Fixing constants is no gain: the driver does that too.
std::uint32_t CountGains(const Result& result);

}  // namespace coopt
