#include "src/runner/candidates.hpp"

#include <algorithm>
#include <cctype>

#include "coopt/coopt.hpp"
#include "src/driver/pipeline.hpp"
#include "src/driver/winners.hpp"
#include "src/io/validator_flags.hpp"

namespace coopt::runner {
namespace {

using Flags = std::vector<std::string>;

// With no --spec, this pass copies its input.
constexpr const char* kCopy = kSpecializeFlag.data();

struct Recipe {
  std::string name;
  std::string target;
  Flags passes;
};

// Those with the fewest flags come first, since the first of equal candidates is kept.
std::vector<Recipe> Recipes(const CandidateOptions& options) {
  std::vector<Recipe> recipes;
  const auto add = [&](Recipe recipe) {
    if (std::ranges::count(recipes, recipe.name, &Recipe::name) == 0) {
      recipes.push_back(std::move(recipe));
    }
  };
  for (const std::string& target : options.targets) add({target, target, {}});
  for (const Target& target : BuiltInTargets()) add({target.name, target.name, {}});
  for (const std::string& target : options.targets) {
    if (!options.passes.empty()) add({target + " with --pass", target, options.passes});
    for (const char* pass : {"reorder", "hoist", "carry", "sequences", "unroll"}) {
      add({target + " without " + pass, target, PipelineWithout(pass)});
    }
  }
  return recipes;
}

Options OptionsOf(const Recipe& recipe, const CandidateOptions& shared) {
  return {.passes = recipe.passes,
          .specializations = {shared.specializations.begin(), shared.specializations.end()},
          .target = {.name = recipe.target},
          .assume_in_bounds = shared.assume_in_bounds,
          .assume_bindings_alias = shared.assume_bindings_alias,
          .fast_math = shared.fast_math,
          .target_env = shared.validation.target_env,
          .validate = shared.validation.validate,
          .validator = shared.validation.validator};
}

Flags FlagsOf(const Recipe& recipe, const CandidateOptions& shared) {
  Flags flags = {"--target", recipe.target};
  for (const auto& [id, text] : shared.specializations) {
    flags.insert(flags.end(), {"--spec", std::to_string(id) + "=" + text});
  }
  if (shared.facts.constants_are_final) flags.emplace_back("--final-spec");
  if (const std::uint32_t size = shared.facts.subgroup_size) {
    flags.insert(flags.end(), {"--subgroup-size", std::to_string(size)});
  }
  if (shared.assume_in_bounds) flags.emplace_back("--assume-in-bounds");
  if (shared.assume_bindings_alias) flags.emplace_back("--assume-bindings-alias");
  if (shared.fast_math) flags.emplace_back("--fast-math");
  flags.insert(flags.end(), recipe.passes.begin(), recipe.passes.end());
  return flags;
}

void Add(const Recipe& recipe, Words words, const CandidateOptions& options,
         std::vector<Candidate>& candidates) {
  const auto twin = std::ranges::find_if(
      candidates, [&](const Candidate& candidate) { return candidate.variant.words == words; });
  if (twin != candidates.end()) {
    twin->twins.push_back(recipe.name);
  } else {
    candidates.push_back({{recipe.name, std::move(words)}, FlagsOf(recipe, options), {}});
  }
}

// The runner accepts layouts that spirv-coopt accepts only when told to.
bool NeedsLenientValidation(const Words& words, const Options& given) {
  return given.validate && !Optimize(words, {.passes = {kCopy}, .validator = given.validator}).ok();
}

}  // namespace

std::vector<Candidate> BuildCandidates(const Words& original, const CandidateOptions& options) {
  std::vector<Candidate> candidates = {{{"original", original}, {kCopy}, {}}};
  for (const Recipe& recipe : Recipes(options)) {
    Add(recipe, OptimizeWithCoopt(original, OptionsOf(recipe, options), {}, options.facts).words,
        options, candidates);
  }
  const bool original_needs_it = NeedsLenientValidation(original, options.validation);
  for (Candidate& candidate : candidates) {
    Options rules = options.validation;
    if (original_needs_it || NeedsLenientValidation(candidate.variant.words, rules)) {
      rules = WithRunnersRules(rules);
    }
    std::ranges::move(io::ValidatorFlagsOf(rules), std::back_inserter(candidate.flags));
  }
  return candidates;
}

std::vector<Candidate> BuildCandidates(const Words& original, const PipelineIdentity& pipeline,
                                       const CandidateOptions& options, bool first_only) {
  const Recipe first = {options.targets.at(0), options.targets[0],
                        first_only ? options.passes : Flags()};
  std::vector<Candidate> candidates = {{{"original", original}, FlagsOf(first, options), {}}};
  for (const Recipe& recipe : first_only ? std::vector{first} : Recipes(options)) {
    const Result result = BuildVariant(original, pipeline, FlagsOf(recipe, options));
    if (!result.ok()) throw Error("cannot optimize: " + result.error);
    Add(recipe, CountGains(result) != 0 ? result.words : original, options, candidates);
  }
  return candidates;
}

std::string CommandLine(const Flags& flags) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-+=._/,:").find(static_cast<char>(c)) != std::string_view::npos;
  };
  std::string line;
  for (const std::string& flag : flags) {
    if (!line.empty()) line += ' ';
    if (std::ranges::all_of(flag, is_plain)) {
      line += flag;
      continue;
    }
    line += '\'';
    for (const char c : flag) line += c == '\'' ? R"('\'')" : std::string(1, c);
    line += '\'';
  }
  return line;
}

}  // namespace coopt::runner
