#include "src/driver/winners.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <set>
#include <sstream>

#include "coopt/coopt.hpp"
#include "coopt/facts.hpp"
#include "src/driver/hash.hpp"
#include "src/driver/pipeline.hpp"
#include "src/driver/spec_defaults.hpp"

namespace coopt {
namespace {

// What a stored recipe may stand for. The first profiles have the same version, but there bindings
// were distinct unless a flag said otherwise, and the vendors' targets had Mesa's habits. The hash
// of the result tells which is meant.
std::vector<Recipe> ReadingsOf(const Recipe& recipe) {
  std::vector<Recipe> readings = {recipe};
  if (recipe.assume_bindings_distinct == true) return readings;
  Recipe for_mesa = recipe;
  if (recipe.target == "nvidia") for_mesa.target = "nvk";
  if (recipe.target.starts_with("amd-"))
    for_mesa.target.replace(0, recipe.target.find('-'), "radv");
  if (for_mesa != recipe) readings.push_back(for_mesa);
  if (!recipe.assume_bindings_distinct)
    readings.emplace_back(for_mesa).assume_bindings_distinct = true;
  return readings;
}

Recipe Within(Recipe recipe, Allowances allowed) {
  recipe.fast_math &= allowed.fast_math;
  if (!allowed.distinct_bindings) recipe.assume_bindings_distinct.reset();
  return recipe;
}

Result LeftAlone(std::span<const std::uint32_t> words, const char* reason, std::string message) {
  return {.words = {words.begin(), words.end()},
          .remarks = {{Remark::Kind::kMissed, "profile", reason, std::move(message)}}};
}

Result WithoutWinner(const Profile& profile, std::span<const std::uint32_t> words,
                     const GpuIdentity& gpu) {
  std::set<GpuIdentity> gpus;
  for (const auto& [key, winner] : profile.winners) gpus.insert(key.pipeline.gpu);
  for (const auto& [key, launches] : profile.launches) gpus.insert(key.pipeline.gpu);
  if (gpus.empty() || gpus.contains(gpu))
    return LeftAlone(words, "no-winner", "the profile has no winner for this pipeline");
  const auto describe = [](const GpuIdentity& which) {
    return which.name + " with driver version " + std::to_string(which.driver_version);
  };
  return LeftAlone(
      words, "other-gpu",
      "the profile was tuned on " + describe(*gpus.begin()) + ", not on " + describe(gpu));
}

Profile::Key KeyOf(std::span<const std::uint32_t> words, const PipelineIdentity& pipeline) {
  Profile::Key key = {pipeline, Hash(words)};
  const auto declared = SpecDefaults(words);
  std::erase_if(key.pipeline.constants,
                [&](const auto& constant) { return !declared.contains(constant.first); });
  return key;
}

Result Remake(const Profile::Winner& winner, std::span<const std::uint32_t> words, bool in_bounds,
              bool dispatch_base, Allowances allowed,
              const std::function<Result(const Recipe&)>& build) {
  if (!in_bounds && winner.recipe.assume_in_bounds) {
    return LeftAlone(words, "stale", "a winner was tuned without robust access, which is now on");
  }
  const auto swizzles = [](const std::string& flag) { return flag.starts_with(kSwizzleFlag); };
  if (dispatch_base && std::ranges::any_of(winner.recipe.passes, swizzles)) {
    return LeftAlone(words, "stale", "a winner reorders workgroups, whose ids may now have a base");
  }

  if (const auto& needed = winner.tolerance; needed && !Tolerates(allowed.tolerance, winner)) {
    std::ostringstream text;
    text << "a winner rounds differently, and needs a tolerance of " << needed->absolute
         << " absolute and " << needed->relative << " relative";
    return LeftAlone(words, "not-allowed", text.str());
  }
  std::deque<std::pair<Recipe, Result>> made;
  const auto built = [&](const Recipe& recipe) -> Result& {
    for (auto& [earlier, result] : made) {
      if (earlier == recipe) return result;
    }
    return made.emplace_back(recipe, build(recipe)).second;
  };
  const auto gives_winner = [&](const Recipe& recipe) {
    return built(recipe).ok() && Hash(built(recipe).words) == winner.result_hash;
  };
  const std::vector<Recipe> readings = ReadingsOf(winner.recipe);
  // A winner does not need an assumption that makes no difference to its bytes.
  for (const Recipe& reading : readings) {
    if (!gives_winner(Within(reading, allowed))) continue;
    Result result = std::move(built(Within(reading, allowed)));
    result.remarks = {{Remark::Kind::kApplied, "profile", "winner", winner.note}};
    return result;
  }
  if (const auto meant = std::ranges::find_if(readings, gives_winner); meant != readings.end()) {
    const bool lacks_fast_math = !gives_winner(Within(*meant, {allowed.fast_math, true}));
    const bool lacks_distinct = !gives_winner(Within(*meant, {true, allowed.distinct_bindings}));
    const std::string needs = !lacks_distinct   ? "fast math"
                              : lacks_fast_math ? "fast math and distinct bindings"
                                                : "distinct bindings";
    return LeftAlone(words, "not-allowed",
                     "a winner needs " + needs + ", which can change results");
  }
  const Result& failed = built(winner.recipe);
  return LeftAlone(words, "stale",
                   "spirv-coopt " + Version() + " does not make the bytes that were tuned" +
                       (failed.ok() ? "" : ": " + failed.error));
}

}  // namespace

Result Build(std::span<const std::uint32_t> words, const Recipe& recipe, Options rules) {
  rules.target = recipe.target.empty() ? Options().target : Target{recipe.target};
  rules.passes = recipe.passes;
  for (const auto& [id, text] : recipe.spec) rules.specializations[id] = text;
  rules.shared_memory_bytes = recipe.shared_memory;
  rules.assume_in_bounds = recipe.assume_in_bounds;
  rules.assume_bindings_distinct = recipe.assume_bindings_distinct.value_or(false);
  rules.fast_math = recipe.fast_math;
  return Optimize(words, OptionsForPipeline(words, {recipe.subgroup_size, recipe.final_spec},
                                            std::move(rules)));
}

Result BuildVariant(std::span<const std::uint32_t> words, const PipelineIdentity& pipeline,
                    const Recipe& recipe, bool with_remarks) {
  if (!recipe.spec.empty())
    return {Status::kBadOptions, "only the winner of a launch can change a constant"};
  return BuildForLaunch(words, pipeline, recipe, with_remarks);
}

Result BuildForLaunch(std::span<const std::uint32_t> words, const PipelineIdentity& pipeline,
                      const Recipe& recipe, bool with_remarks) {
  const auto foreign = std::ranges::find_if_not(recipe.passes, IsOurs);
  if (foreign != recipe.passes.end())
    return {Status::kBadOptions, "a profile cannot hold the flag " + *foreign};

  return Build(words, recipe,
               {.specializations = {pipeline.constants.begin(), pipeline.constants.end()},
                .validate = false,
                .remarks = with_remarks});
}

bool Tolerates(const std::optional<Tolerance>& given, const Profile::Winner& winner) {
  const std::optional<Tolerance>& needed = winner.tolerance;
  return !needed ||
         (given && given->absolute >= needed->absolute && given->relative >= needed->relative);
}

bool Allows(const Allowances& allowed, const Profile::Winner& winner) {
  const Recipe& recipe = winner.recipe;
  return Tolerates(allowed.tolerance, winner) && (allowed.fast_math || !recipe.fast_math) &&
         (allowed.distinct_bindings || recipe.assume_bindings_distinct != true);
}

std::uint32_t CountGains(const Result& result) {
  std::uint32_t gains = 0;
  for (const auto& [reason, count] : result.statistics.rewrites) {
    if (!reason.starts_with("specialize.")) gains += count;
  }
  return gains;
}

Result ApplyProfile(const Profile& profile, std::span<const std::uint32_t> words,
                    const PipelineIdentity& pipeline, bool in_bounds, bool dispatch_base,
                    Allowances allowed) {
  if (!profile.error.empty()) return LeftAlone(words, "damaged", profile.error);
  const Profile::Key key = KeyOf(words, pipeline);
  const auto found = profile.winners.find(key);
  if (found == profile.winners.end()) return WithoutWinner(profile, words, pipeline.gpu);
  return Remake(found->second, words, in_bounds, dispatch_base, allowed,
                [&](const Recipe& recipe) { return BuildVariant(words, key.pipeline, recipe); });
}

std::vector<LaunchVariant> ApplyToLaunches(const Profile& profile,
                                           std::span<const std::uint32_t> words,
                                           const PipelineIdentity& pipeline, bool in_bounds,
                                           bool dispatch_base, Allowances allowed) {
  const auto found = profile.launches.find(KeyOf(words, pipeline));
  if (found == profile.launches.end()) return {};
  const auto build = [&](const Recipe& recipe) {
    return BuildForLaunch(words, found->first.pipeline, recipe);
  };
  std::vector<LaunchVariant> variants;
  for (const auto& [name, launch] : found->second)
    variants.push_back(
        {&launch, Remake(launch.winner, words, in_bounds, dispatch_base, allowed, build)});
  return variants;
}

}  // namespace coopt
