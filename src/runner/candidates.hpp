// The forms of a module that tuning chooses from, each with the flags that make it.
#pragma once

#include <string>
#include <vector>

#include "coopt/profile.hpp"
#include "src/runner/variant.hpp"

namespace coopt::runner {

struct Candidate {
  Variant variant;
  std::vector<std::string> flags;  // With these, spirv-coopt turns the original into the variant.
  std::vector<std::string> twins;  // The names of later recipes that gave the same words.
};

// What every candidate shares, and where to look beyond the built-in targets.
struct CandidateOptions {
  std::map<std::uint32_t, std::string> specializations;
  bool assume_in_bounds = false;
  bool assume_bindings_alias = false;
  bool fast_math = false;
  // Built-in targets that are tried first, and also without each costly pass.
  std::vector<std::string> targets = {"generic"};
  std::vector<std::string> passes;  // If given, one more pass list for those targets.
  PipelineFacts facts = {.constants_are_final = false};
  Options validation;  // Only its rules for that count.
};

// The original comes first, and no two have the same words.
std::vector<Candidate> BuildCandidates(const Words& original, const CandidateOptions& options);

// The same as a profile can make them, from the pipeline's constants and not from `options`. None
// is validated, and none that only fixes constants is among them. With `first_only`, there is just
// the first recipe. The original has that recipe's flags.
std::vector<Candidate> BuildCandidates(const Words& original, const PipelineIdentity& pipeline,
                                       const CandidateOptions& options, bool first_only);

// The flags as a POSIX shell reads them.
std::string CommandLine(const std::vector<std::string>& flags);

}  // namespace coopt::runner
