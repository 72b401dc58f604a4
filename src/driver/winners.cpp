#include "src/driver/winners.hpp"

#include <algorithm>
#include <deque>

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
  const auto is_for_it = [&](const auto& entry) { return entry.first.pipeline.gpu == gpu; };
  if (profile.winners.empty() || std::ranges::any_of(profile.winners, is_for_it)) {
    return LeftAlone(words, "no-winner", "the profile has no winner for this pipeline");
  }
  const auto describe = [](const GpuIdentity& which) {
    return which.name + " with driver version " + std::to_string(which.driver_version);
  };
  return LeftAlone(words, "other-gpu",
                   "the profile was tuned on " +
                       describe(profile.winners.begin()->first.pipeline.gpu) + ", not on " +
                       describe(gpu));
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
  const auto foreign = std::ranges::find_if_not(recipe.passes, IsOurs);
  if (foreign != recipe.passes.end())
    return {Status::kBadOptions, "a profile cannot hold the flag " + *foreign};
  if (!recipe.spec.empty()) return {Status::kBadOptions, "a profile cannot change a constant"};
  return Build(words, recipe,
               {.specializations = {pipeline.constants.begin(), pipeline.constants.end()},
                .validate = false,
                .remarks = with_remarks});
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
  Profile::Key key = {pipeline, Hash(words)};
  const auto declared = SpecDefaults(words);
  std::erase_if(key.pipeline.constants,
                [&](const auto& constant) { return !declared.contains(constant.first); });
  const auto found = profile.winners.find(key);
  if (found == profile.winners.end()) return WithoutWinner(profile, words, pipeline.gpu);

  const Profile::Winner& winner = found->second;
  if (!in_bounds && winner.recipe.assume_in_bounds) {
    return LeftAlone(words, "stale", "a winner was tuned without robust access, which is now on");
  }
  const auto swizzles = [](const std::string& flag) { return flag.starts_with(kSwizzleFlag); };
  if (dispatch_base && std::ranges::any_of(winner.recipe.passes, swizzles)) {
    return LeftAlone(words, "stale", "a winner reorders workgroups, whose ids may now have a base");
  }

  std::deque<std::pair<Recipe, Result>> made;
  const auto built = [&](const Recipe& recipe) -> Result& {
    for (auto& [earlier, result] : made) {
      if (earlier == recipe) return result;
    }
    return made.emplace_back(recipe, BuildVariant(words, key.pipeline, recipe)).second;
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

}  // namespace coopt
