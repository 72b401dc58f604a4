// Builds from recipes, a profile's winners among them. The tuner goes through here too, so it times
// what programs will get.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "coopt/options.hpp"
#include "coopt/profile.hpp"

namespace coopt {

// What spirv-coopt makes of the module with the recipe's flags. `rules` gives all else.
Result Build(std::span<const std::uint32_t> words, const Recipe& recipe, Options rules);

// The same with the pipeline's constants, unvalidated. What no profile may hold, such as a pass of
// spirv-opt's or a constant of its own, gives Status::kBadOptions.
Result BuildVariant(std::span<const std::uint32_t> words, const PipelineIdentity& pipeline,
                    const Recipe& recipe, bool with_remarks = false);

// The same, where the recipe's constants replace the pipeline's. That may change what it computes.
Result BuildForLaunch(std::span<const std::uint32_t> words, const PipelineIdentity& pipeline,
                      const Recipe& recipe, bool with_remarks = false);

// Whether a user's tolerance allows the winner.
bool Tolerates(const std::optional<Tolerance>& given, const Profile::Winner& winner);
// That, and all that its recipe assumes.
bool Allows(const Allowances& allowed, const Profile::Winner& winner);

struct LaunchVariant {
  const Profile::LaunchWinner* launch;
  Result result;  // As ApplyProfile's.
};
std::vector<LaunchVariant> ApplyToLaunches(const Profile& profile,
                                           std::span<const std::uint32_t> words,
                                           const PipelineIdentity& pipeline, bool in_bounds,
                                           bool dispatch_base, Allowances allowed);

// Fixing constants is no gain: the driver does that too.
std::uint32_t CountGains(const Result& result);

}  // namespace coopt
