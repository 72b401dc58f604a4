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
          .fast_math = shared.fast_math,
          .target_env = shared.validation.target_env,
          .validate = shared.validation.validate,
          .validator = shared.validation.validator,
          .shared_memory_bytes = recipe.shared_memory_bytes,
          .assume_bindings_distinct = shared.assume_bindings_distinct};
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
  if (const auto bytes = recipe.shared_memory_bytes) {
    flags.insert(flags.end(), {"--shared-memory", std::to_string(*bytes)});
  }
  if (shared.assume_in_bounds) flags.emplace_back("--assume-in-bounds");
  if (shared.assume_bindings_distinct) flags.emplace_back("--assume-bindings-distinct");
  if (shared.fast_math) flags.emplace_back("--fast-math");
  flags.insert(flags.end(), recipe.passes.begin(), recipe.passes.end());
  return flags;
}

// The runner accepts layouts that spirv-coopt accepts only when told to.
bool NeedsLenientValidation(const Words& words, const Options& given) {
  return given.validate && !Optimize(words, {.passes = {kCopy}, .validator = given.validator}).ok();
}

Candidate WithValidatorFlags(Candidate candidate, const Words& original, Options rules) {
  if (NeedsLenientValidation(original, rules) ||
      NeedsLenientValidation(candidate.variant.words, rules)) {
    rules = WithRunnersRules(rules);
  }
  std::ranges::move(io::ValidatorFlagsOf(rules), std::back_inserter(candidate.flags));
  return candidate;
}

// For a pipeline, as a profile would.
Candidate Make(const Recipe& recipe, const Words& original, const PipelineIdentity* pipeline,
               const CandidateOptions& options) {
  Candidate candidate = {
      .variant = {recipe.name}, .flags = FlagsOf(recipe, options), .recipe = recipe};
  if (pipeline == nullptr) {
    candidate.variant.words =
        OptimizeWithCoopt(original, OptionsOf(recipe, options), {}, options.facts).words;
    return WithValidatorFlags(std::move(candidate), original, options.validation);
  }
  const Result result = BuildVariant(original, *pipeline, candidate.flags);
  if (!result.ok()) throw Error("cannot optimize: " + result.error);
  candidate.variant.words = CountGains(result) != 0 ? result.words : original;
  return candidate;
}

void Add(Candidate candidate, std::vector<Candidate>& candidates) {
  const auto twin = std::ranges::find_if(candidates, [&](const Candidate& each) {
    return each.variant.words == candidate.variant.words;
  });
  if (twin != candidates.end()) {
    twin->twins.push_back(candidate.variant.name);
  } else {
    candidates.push_back(std::move(candidate));
  }
}

// The options of each axis after the first, as flags without their "--coopt-".
std::vector<Flags> AxesFor(const Leeway& leeway) {
  Flags bands = {""};
  for (const std::uint32_t band : {8, 4, 16, 2, 32}) {
    // From the first that holds the whole grid on, all are the same.
    if (band / 2 < leeway.grid_rows) bands.push_back("swizzle=" + std::to_string(band));
  }
  return {{"", "pad", "pad=16", "pad=32"},
          {"", "prefetch"},
          bands,
          {"", "hint-unroll", "hint-dont-unroll"}};
}

Recipe Extend(Recipe recipe, bool is_original, const Flags& additions, const Leeway& leeway) {
  if (!is_original && recipe.passes.empty()) recipe.passes = {std::string(kPipelineFlag)};
  if (is_original) recipe.name.clear();
  for (const std::string& name : additions) {
    recipe.name += (recipe.name.empty() ? "" : " + ") + name;
    // Our own unrolling heeds the hints too.
    const auto place = name.starts_with("hint") ? recipe.passes.begin() : recipe.passes.end();
    recipe.passes.insert(place, "--coopt-" + name);
    if (name.starts_with("pad")) recipe.shared_memory_bytes = leeway.shared_memory_bytes;
  }
  return recipe;
}

}  // namespace

std::vector<Candidate> BuildCandidates(const Words& original, const CandidateOptions& options) {
  std::vector<Candidate> candidates = {
      WithValidatorFlags({{"original", original}, {kCopy}}, original, options.validation)};
  for (const Recipe& recipe : Recipes(options))
    Add(Make(recipe, original, nullptr, options), candidates);
  return candidates;
}

std::vector<Candidate> BuildCandidates(const Words& original, const PipelineIdentity& pipeline,
                                       const CandidateOptions& options, bool first_only) {
  const Recipe first = {options.targets.at(0), options.targets[0],
                        first_only ? options.passes : Flags()};
  std::vector<Candidate> candidates = {{{"original", original}, FlagsOf(first, options), {}}};
  for (const Recipe& recipe : first_only ? std::vector{first} : Recipes(options)) {
    Add(Make(recipe, original, &pipeline, options), candidates);
  }
  return candidates;
}

SearchSpace SpaceAround(std::vector<Candidate> plain, std::optional<PipelineIdentity> pipeline,
                        CandidateOptions options, const Leeway& leeway) {
  const std::vector<Flags> axes = AxesFor(leeway);
  SearchSpace space = {{plain.size()}};
  for (const Flags& axis : axes) space.sizes.push_back(axis.size());
  plain.at(0).recipe.target = options.targets.at(0);
  space.build = [axes, leeway, plain = std::move(plain), pipeline = std::move(pipeline),
                 options = std::move(options)](const Choice& choice) -> std::optional<Candidate> {
    Flags additions;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (choice[i + 1] != 0) additions.push_back(axes[i][choice[i + 1]]);
    }
    if (additions.empty()) return plain[choice[0]];
    return Make(Extend(plain[choice[0]].recipe, choice[0] == 0, additions, leeway),
                plain[0].variant.words, pipeline ? &*pipeline : nullptr, options);
  };
  return space;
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
