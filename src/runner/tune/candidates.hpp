// The forms of a module that tuning chooses from, each with the recipe that makes it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "coopt/profile.hpp"
#include "src/runner/measure/variant.hpp"
#include "src/runner/space/fitted_space.hpp"
#include "src/runner/tune/lattice.hpp"

namespace coopt::runner {

struct Candidate {
  Variant variant;
  Recipe recipe;
  std::vector<std::string> validator_flags;  // What spirv-coopt needs to accept the module.
  std::vector<std::string> twins;            // The names of later recipes that gave the same words.
  std::optional<Point> point;                // If it has other constants, or another subgroup size.

  // With these, spirv-coopt turns the original into the variant.
  std::vector<std::string> Flags() const;
};

struct CandidateOptions {
  Recipe shared;  // By every candidate, but for its target and passes.
  // Built-in targets that are tried first, and also without each costly pass.
  std::vector<std::string> targets = {"generic"};
  std::vector<std::string> passes;  // If given, one more pass list for those targets.
  Options validation;               // Only its rules for that count.
};

// The original comes first, and no two have the same words.
std::vector<Candidate> BuildCandidates(const Words& original, const CandidateOptions& options);

// The same as a profile can make them, from the pipeline's constants and not from `options`. None
// is validated, and none that only fixes constants is among them. With `first_only`, there is just
// the first recipe, which the original then has too.
std::vector<Candidate> BuildCandidates(const Words& original, const PipelineIdentity& pipeline,
                                       const CandidateOptions& options, bool first_only);

struct SearchSpace {
  std::vector<std::size_t> sizes;                                // Of the axes.
  std::function<std::optional<Candidate>(const Choice&)> build;  // Empty for one to leave out.
  std::optional<Lattice> lattice;
  std::vector<Choice> seeds;  // To try first.
};

// What the device and the dispatches allow the rewrites that only a timing can choose.
struct LaunchLimits {
  std::uint32_t shared_memory_bytes = 0;
  std::uint32_t grid_rows = 0;  // The most of any grid that bands would reorder.

  // Only for a dispatch that is sure to have no base.
  void AddGrid(const std::array<std::uint32_t, 3>& groups) {
    // A kernel may make rows of its own out of a single one.
    if (groups[0] > 1) grid_rows = std::max(grid_rows, groups[1] > 1 ? groups[1] : groups[0] / 2);
  }
};

// What a search starts from.
struct SearchBase {
  std::vector<Candidate> plain;  // From BuildCandidates, with the next two.
  std::optional<PipelineIdentity> pipeline;
  CandidateOptions options;
  std::optional<FittedSpace> constants;
  std::vector<Recipe> seeds;  // Earlier winners.
  // That of this very launch. It is tried first, even if the space no longer has its values.
  std::optional<Profile::LaunchWinner> incumbent;
};

// One of `plain`, then each of the tuner's passes, and then the constants. Building throws Error
// if those make no module.
SearchSpace SpaceAround(SearchBase base, const LaunchLimits& limits);

// The flags as a POSIX shell reads them.
std::string CommandLine(const std::vector<std::string>& flags);

}  // namespace coopt::runner
