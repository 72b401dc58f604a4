#include "src/runner/tune/candidates.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "coopt/coopt.hpp"
#include "src/driver/pipeline.hpp"
#include "src/driver/winners.hpp"
#include "src/io/validator_flags.hpp"

namespace coopt::runner {
namespace {

using Names = std::vector<std::string>;

struct NamedRecipe {
  std::string name;
  Recipe recipe;
};

// With no constant to fix, this pass copies its input.
Recipe Copying() { return {.passes = {std::string(kSpecializeFlag)}}; }

Recipe RecipeFor(const CandidateOptions& options, const std::string& target, Names passes = {}) {
  Recipe recipe = options.shared;
  recipe.target = target;
  recipe.passes = std::move(passes);
  return recipe;
}

// The plainest come first, since the first of equal candidates is kept.
std::vector<NamedRecipe> Recipes(const CandidateOptions& options) {
  std::vector<NamedRecipe> recipes;
  const auto add = [&](const std::string& target, const std::string& suffix, const Names& passes) {
    if (std::ranges::count(recipes, target + suffix, &NamedRecipe::name) == 0)
      recipes.push_back({target + suffix, RecipeFor(options, target, passes)});
  };
  for (const std::string& target : options.targets) add(target, "", {});
  for (const Target& target : BuiltInTargets()) add(target.name, "", {});
  for (const std::string& target : options.targets) {
    if (!options.passes.empty()) add(target, " with --pass", options.passes);
    for (const std::string pass : {"reorder", "hoist", "carry", "sequences", "unroll"})
      add(target, " without " + pass, PipelineWithout(pass));
  }
  return recipes;
}

Options RulesOf(const Options& given) {
  return {.target_env = given.target_env, .validate = given.validate, .validator = given.validator};
}

// The runner accepts layouts that spirv-coopt accepts only when told to.
bool NeedsLenientValidation(const Words& words, const Options& given) {
  return given.validate && !Build(words, Copying(), {.validator = given.validator}).ok();
}

Candidate WithValidatorFlags(Candidate candidate, const Words& original, Options rules) {
  if (NeedsLenientValidation(original, rules) ||
      NeedsLenientValidation(candidate.variant.words, rules)) {
    rules = WithRunnersRules(rules);
  }
  candidate.validator_flags = io::ValidatorFlagsOf(rules);
  return candidate;
}

// For a pipeline, as a profile would.
Candidate Make(const NamedRecipe& named, const Words& original, const PipelineIdentity* pipeline,
               const CandidateOptions& options, bool is_at_point = false) {
  const Result result = pipeline != nullptr ? BuildForLaunch(original, *pipeline, named.recipe)
                                            : Build(original, named.recipe,
                                                    WithRunnersRules(RulesOf(options.validation)));
  if (!result.ok()) throw Error("cannot optimize: " + result.error);
  Candidate candidate = {{named.name, result.words}, named.recipe};
  if (pipeline == nullptr) return WithValidatorFlags(candidate, original, options.validation);
  if (CountGains(result) == 0 && !is_at_point) candidate.variant.words = original;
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
std::vector<Names> AxesFor(const LaunchLimits& limits) {
  Names bands = {""};
  for (const std::uint32_t band : {8, 4, 16, 2, 32}) {
    // From the first that holds the whole grid on, all are the same.
    if (band / 2 < limits.grid_rows) bands.push_back("swizzle=" + std::to_string(band));
  }
  return {{"", "widen"},
          {"", "pad", "pad=16", "pad=32"},
          {"", "prefetch"},
          bands,
          {"", "hint-unroll", "hint-dont-unroll"}};
}

// The original has no passes to add to.
NamedRecipe Extend(const Candidate& plain, bool is_original, const Names& additions,
                   const CandidateOptions& options, const LaunchLimits& limits) {
  NamedRecipe named = {plain.variant.name, plain.recipe};
  if (is_original) named = {"", RecipeFor(options, options.targets.at(0))};
  Names& passes = named.recipe.passes;
  if (!is_original && passes.empty()) passes = {std::string(kPipelineFlag)};
  for (const std::string& name : additions) {
    named.name += (named.name.empty() ? "" : " + ") + name;
    // Our own unrolling heeds the hints too.
    passes.insert(name.starts_with("hint") ? passes.begin() : passes.end(), "--coopt-" + name);
    if (name.starts_with("pad")) named.recipe.shared_memory = limits.shared_memory_bytes;
  }
  return named;
}

Candidate MakeAt(const Point& point, NamedRecipe named, const SearchBase& base) {
  named.name = point.Name() + (named.name.empty() ? "" : " + " + named.name);
  std::uint32_t subgroup_size = 0;
  for (const auto& [name, id, value, is_changed] : point.settings) {
    if (is_changed && id) named.recipe.spec[*id] = std::to_string(value);
    if (is_changed && !id)
      subgroup_size = named.recipe.subgroup_size = static_cast<std::uint32_t>(value);
  }
  Candidate candidate =
      Make(named, base.plain[0].variant.words, base.pipeline ? &*base.pipeline : nullptr,
           base.options, /*is_at_point=*/true);
  const auto open = reflect::ReflectSpecConstants(candidate.variant.words);
  for (const Point::Setting& each : point.settings) {
    if (each.is_changed && each.id && open.contains(*each.id))
      throw Error(each.name + " cannot be fixed in the module");
  }
  candidate.variant.subgroup_size = subgroup_size;
  candidate.variant.groups = point.groups;
  candidate.point = point;
  return candidate;
}

// Adds its passes to `plain`, with today's assumptions, and returns their place there.
std::size_t AddSeed(const Recipe& seed, const LaunchLimits& limits, SearchBase& base) {
  const auto swizzles = [](const std::string& flag) { return flag.starts_with(kSwizzleFlag); };
  if (seed.passes == Copying().passes || !std::ranges::all_of(seed.passes, IsOurs) ||
      (limits.grid_rows == 0 && std::ranges::any_of(seed.passes, swizzles)))
    return 0;
  NamedRecipe named = {"the earlier winner's passes",
                       RecipeFor(base.options, seed.target, seed.passes)};
  if (seed.shared_memory) named.recipe.shared_memory = limits.shared_memory_bytes;
  const auto known =
      std::ranges::find(base.plain.begin() + 1, base.plain.end(), named.recipe, &Candidate::recipe);
  if (known != base.plain.end()) return known - base.plain.begin();
  try {
    base.plain.push_back(Make(named, base.plain[0].variant.words,
                              base.pipeline ? &*base.pipeline : nullptr, base.options));
  } catch (const Error&) {
    return 0;  // This release does not know its target, or the value of a pass.
  }
  return base.plain.size() - 1;
}

Point PointOf(const Profile::LaunchWinner& launch) {
  Point point = {.groups = launch.groups, .needs_tolerance = launch.winner.tolerance.has_value()};
  for (const auto& [id, text] : launch.winner.recipe.spec)
    point.settings.push_back(
        {"c" + std::to_string(id), id, std::strtoll(text.c_str(), nullptr, 10), true});
  if (launch.subgroup_size != 0)
    point.settings.push_back({"subgroup_size", std::nullopt, launch.subgroup_size, true});
  return point;
}

// What it changes, whatever the names.
std::map<std::optional<std::uint32_t>, std::int64_t> ChangesOf(const Point& point) {
  std::map<std::optional<std::uint32_t>, std::int64_t> changes;
  for (const Point::Setting& each : point.settings) {
    if (each.is_changed) changes[each.id] = each.value;
  }
  return changes;
}

}  // namespace

std::vector<std::string> Candidate::Flags() const {
  std::vector<std::string> flags = FormatRecipe(recipe);
  flags.insert(flags.end(), validator_flags.begin(), validator_flags.end());
  return flags;
}

std::vector<Candidate> BuildCandidates(const Words& original, const CandidateOptions& options) {
  std::vector<Candidate> candidates = {
      WithValidatorFlags({{kOriginalName, original}, Copying()}, original, options.validation)};
  for (const NamedRecipe& recipe : Recipes(options))
    Add(Make(recipe, original, nullptr, options), candidates);
  return candidates;
}

std::vector<Candidate> BuildCandidates(const Words& original, const PipelineIdentity& pipeline,
                                       const CandidateOptions& options, bool first_only) {
  const std::string& target = options.targets.at(0);
  const NamedRecipe first = {target,
                             RecipeFor(options, target, first_only ? options.passes : Names())};
  std::vector<Candidate> candidates = {{{kOriginalName, original}, first.recipe}};
  for (const NamedRecipe& recipe : first_only ? std::vector{first} : Recipes(options))
    Add(Make(recipe, original, &pipeline, options), candidates);
  return candidates;
}

SearchSpace SpaceAround(SearchBase base, const LaunchLimits& limits) {
  const std::vector<Names> axes = AxesFor(limits);
  const std::size_t first_constant = axes.size() + 1;
  SearchSpace space;
  if (base.incumbent) base.seeds.insert(base.seeds.begin(), base.incumbent->winner.recipe);
  for (const Recipe& seed : base.seeds) {
    Choice& choice = space.seeds.emplace_back(first_constant);
    choice[0] = AddSeed(seed, limits, base);
    if (base.constants)
      std::ranges::copy(base.constants->OptionsOf(seed), std::back_inserter(choice));
  }
  std::optional<Point> outsider;
  if (base.incumbent && base.constants) {
    Choice& choice = space.seeds[0];
    const auto inside = base.constants->At(std::span(choice).subspan(first_constant));
    outsider = PointOf(*base.incumbent);
    if (inside && ChangesOf(*inside) == ChangesOf(*outsider) &&
        inside->groups == outsider->groups) {
      outsider.reset();
    } else {
      // A second copy of its passes gives it a choice of its own.
      base.plain.push_back(Candidate(base.plain[choice[0]]));
      if (choice[0] == 0) base.plain.back().recipe.passes = Copying().passes;
      base.plain.back().variant.name = "the earlier winner's passes";
      choice.assign(choice.size(), 0);
      choice[0] = base.plain.size() - 1;
    }
  }
  space.sizes = {base.plain.size()};
  for (const Names& axis : axes) space.sizes.push_back(axis.size());
  const auto shared = std::make_shared<const SearchBase>(std::move(base));
  if (shared->constants) {
    for (const auto& order : shared->constants->Orders()) space.sizes.push_back(order.size());
    space.lattice.emplace(shared->constants->Orders(), [=](const Choice& choice) {
      return shared->constants->At(std::span(choice).subspan(first_constant)).has_value();
    });
  }
  space.build = [=, seeds = space.seeds](const Choice& choice) -> std::optional<Candidate> {
    const auto& [plain, pipeline, options, constants, earlier, incumbent] = *shared;
    Names additions;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (choice[i + 1] != 0) additions.push_back(axes[i][choice[i + 1]]);
    }
    const Candidate& start = plain[choice[0]];
    NamedRecipe named = additions.empty() && choice[0] != 0
                            ? NamedRecipe{start.variant.name, start.recipe}
                            : Extend(start, choice[0] == 0, additions, options, limits);
    if (outsider && choice == seeds[0]) return MakeAt(*outsider, named, *shared);
    const auto values = std::span(choice).subspan(first_constant);
    if (constants && std::ranges::count(values, 0U) != std::ssize(values)) {
      if (named.name.empty()) named.recipe.passes = Copying().passes;
      const std::optional<Point> point = constants->At(values);
      return point ? std::optional(MakeAt(*point, named, *shared)) : std::nullopt;
    }
    // A program's pipeline has a search of its own for the passes alone.
    if (constants && pipeline && !named.name.empty() && std::ranges::count(seeds, choice) == 0)
      return std::nullopt;
    if (additions.empty()) return start;
    return Make(named, plain[0].variant.words, pipeline ? &*pipeline : nullptr, options);
  };
  return space;
}

std::string CommandLine(const Names& flags) {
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
