// What we ask of SPIRV-Tools beside parsing: validation, and its own passes.
#pragma once

#include <spirv-tools/libspirv.h>

#include "coopt/options.hpp"
#include "coopt/result.hpp"

namespace coopt {

// Ends Optimize with this status and message.
struct Failure {
  Status status;
  std::string message;
};

using Words = std::vector<std::uint32_t>;

spv_target_env EnvironmentOf(const Options& options);

// Checks the header, and returns the module in host byte order.
Words ToHostOrder(std::span<const std::uint32_t> words);

// The validator's complaint, or nothing.
std::optional<std::string> Validate(std::span<const std::uint32_t> words, const Options& options);

// Adds the likely cause to a message of the parser or the validator about this module.
std::string ExplainRejection(std::span<const std::uint32_t> words, const std::string& message);

void CheckStockFlag(const std::string& flag, const Options& options);
Words RunStockPasses(const std::vector<std::string>& flags, const Words& words,
                     const Options& options);

}  // namespace coopt
