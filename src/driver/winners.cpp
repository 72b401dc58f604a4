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

constexpr std::string_view kInBoundsFlag = "--assume-in-bounds";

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
    } else if (*flag == "--assume-bindings-alias") {
      options.assume_bindings_alias = true;
    } else if (*flag == "--fast-math") {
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
                    const PipelineIdentity& pipeline, bool in_bounds, bool dispatch_base) {
  if (!profile.error.empty()) return LeftAlone(words, "damaged", profile.error);
  Profile::Key key = {pipeline, Hash(words)};
  const auto declared = SpecDefaults(words);
  std::erase_if(key.pipeline.constants,
                [&](const auto& constant) { return !declared.contains(constant.first); });
  const auto found = profile.winners.find(key);
  if (found == profile.winners.end()) return WithoutWinner(profile, words, pipeline.gpu);

  const Profile::Winner& winner = found->second;
  if (!in_bounds && std::ranges::count(winner.flags, kInBoundsFlag) != 0) {
    return LeftAlone(words, "stale", "a winner was tuned without robust access, which is now on");
  }
  const auto swizzles = [](const std::string& flag) { return flag.starts_with(kSwizzleFlag); };
  if (dispatch_base && std::ranges::any_of(winner.flags, swizzles)) {
    return LeftAlone(words, "stale", "a winner reorders workgroups, whose ids may now have a base");
  }
  Result result = BuildVariant(words, key.pipeline, winner.flags);
  if (!result.ok() || Hash(result.words) != winner.result_hash) {
    return LeftAlone(words, "stale",
                     "spirv-coopt " + Version() + " does not make the bytes that were tuned" +
                         (result.ok() ? "" : ": " + result.error));
  }
  result.remarks = {{Remark::Kind::kApplied, "profile", "winner", winner.note}};
  return result;
}

}  // namespace coopt
