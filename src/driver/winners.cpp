#include "src/driver/winners.hpp"

#include <algorithm>
#include <charconv>

#include "coopt/coopt.hpp"
#include "coopt/facts.hpp"
#include "src/driver/hash.hpp"
#include "src/driver/pipeline.hpp"
#include "src/driver/spec_defaults.hpp"

namespace coopt {
namespace {

using Flags = std::vector<std::string>;

constexpr std::string_view kInBoundsFlag = "--assume-in-bounds";
constexpr std::string_view kAliasFlag = "--assume-bindings-alias";
constexpr std::string_view kDistinctFlag = "--assume-bindings-distinct";
constexpr std::string_view kFastMathFlag = "--fast-math";

bool Has(const Flags& flags, std::string_view flag) { return std::ranges::count(flags, flag) != 0; }

// What a winner's flags may stand for. The first profiles have the same version, but there bindings
// were distinct unless a flag said otherwise, and the vendors' targets had Mesa's habits. The hash
// of the result tells which is meant.
std::vector<Flags> ReadingsOf(const Flags& flags) {
  if (Has(flags, kDistinctFlag)) return {flags};
  std::vector<Flags> readings = {flags};
  Flags for_mesa = flags;
  for (std::string& word : for_mesa) {
    if (word == "nvidia") word = "nvk";
    if (word.starts_with("amd-")) word.replace(0, word.find('-'), "radv");
  }
  if (for_mesa != flags) readings.push_back(for_mesa);
  if (!Has(flags, kAliasFlag)) readings.emplace_back(for_mesa).emplace_back(kDistinctFlag);
  return readings;
}

Flags Within(Flags flags, Allowances allowed) {
  if (!allowed.fast_math) std::erase(flags, kFastMathFlag);
  if (!allowed.distinct_bindings) std::erase(flags, kDistinctFlag);
  return flags;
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

Result BuildVariant(std::span<const std::uint32_t> words, const PipelineIdentity& pipeline,
                    const std::vector<std::string>& flags, bool with_remarks) {
  Options options = {.specializations = {pipeline.constants.begin(), pipeline.constants.end()},
                     .validate = false,
                     .remarks = with_remarks};
  PipelineFacts facts = {.constants_are_final = false};
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    const bool has_value = flag + 1 != flags.end();
    if (*flag == "--target" && has_value) {
      options.target.name = *++flag;
    } else if (*flag == "--subgroup-size" && has_value) {
      ++flag;
      std::from_chars(flag->data(), flag->data() + flag->size(), facts.subgroup_size);
    } else if (*flag == "--shared-memory" && has_value) {
      ++flag;
      std::from_chars(flag->data(), flag->data() + flag->size(),
                      options.shared_memory_bytes.emplace());
    } else if (*flag == "--final-spec") {
      facts.constants_are_final = true;
    } else if (*flag == kInBoundsFlag) {
      options.assume_in_bounds = true;
    } else if (*flag == kAliasFlag || *flag == kDistinctFlag) {
      options.assume_bindings_distinct = *flag == kDistinctFlag;
    } else if (*flag == kFastMathFlag) {
      options.fast_math = true;
    } else if (IsOurs(*flag)) {
      options.passes.push_back(*flag);
    } else {
      return {Status::kBadOptions, "a profile cannot hold the flag " + *flag};
    }
  }
  return Optimize(words, OptionsForPipeline(words, facts, std::move(options)));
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
  if (!in_bounds && Has(winner.flags, kInBoundsFlag)) {
    return LeftAlone(words, "stale", "a winner was tuned without robust access, which is now on");
  }
  const auto swizzles = [](const std::string& flag) { return flag.starts_with(kSwizzleFlag); };
  if (dispatch_base && std::ranges::any_of(winner.flags, swizzles)) {
    return LeftAlone(words, "stale", "a winner reorders workgroups, whose ids may now have a base");
  }

  std::map<Flags, Result> built;
  const auto gives_winner = [&](const Flags& flags) {
    if (!built.contains(flags)) built[flags] = BuildVariant(words, key.pipeline, flags);
    return built[flags].ok() && Hash(built[flags].words) == winner.result_hash;
  };
  const std::vector<Flags> readings = ReadingsOf(winner.flags);
  // A winner does not need a flag that makes no difference to its bytes.
  for (const Flags& reading : readings) {
    if (!gives_winner(Within(reading, allowed))) continue;
    Result result = std::move(built[Within(reading, allowed)]);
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
  const Result& failed = built[winner.flags];
  return LeftAlone(words, "stale",
                   "spirv-coopt " + Version() + " does not make the bytes that were tuned" +
                       (failed.ok() ? "" : ": " + failed.error));
}

}  // namespace coopt
