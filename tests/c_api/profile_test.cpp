// Profiles, from C++ and from C.
#include "coopt/profile.hpp"

#include <gmock/gmock.h>

#include "coopt/coopt.h"
#include "src/driver/hash.hpp"
#include "src/driver/winners.hpp"
#include "tests/support/compile.hpp"

namespace coopt::test {
namespace {

using testing::HasSubstr;

constexpr const char* kVersion1 = R"(spirv-coopt-profile version 1
# Mine.
winner gpu "A \"GPU\"" vendor 4318 device 9 driver 77 module 00000000000000ab entry "main" spec "0=128 3=1" subgroup 32 flags "--target nvidia" result 00000000000000cd note "gemm"
end
)";

std::string Replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST(ProfileText, Version1OpensWhole) {
  const Profile profile = ParseProfile(kVersion1);
  const PipelineIdentity pipeline = {{"A \"GPU\"", 4318, 9, 77}, "main", {{0, 128}, {3, 1}}, 32};
  const Profile::Winner& winner = profile.winners.at({pipeline, 0xAB});
  EXPECT_EQ(winner.recipe, Recipe{"nvidia"});
  EXPECT_EQ(winner.result_hash, 0xCDU);
  EXPECT_EQ(FormatProfile(profile), Replaced(kVersion1, "version 1", "version 2"));
  EXPECT_EQ(FormatProfile(ParseProfile("\xEF\xBB\xBF" + Replaced(kVersion1, "\n", "\r\n\r\n"))),
            FormatProfile(profile));
}

TEST(RecipeText, EveryMemberComesBackFromItsFlags) {
  const Recipe full = {
      "nvk", {"--coopt", "--coopt-pad=16"}, {{0, "-inf"}, {7, "1"}}, true, 32, 4096, true, false,
      true};
  for (const Recipe& recipe : {Recipe(), full})
    EXPECT_EQ(ParseRecipe(FormatRecipe(recipe)), recipe);
  const std::vector<std::string> unknown = {"--subgroup-size", "3,2", "--grid", "--target"};
  EXPECT_EQ(FormatRecipe(ParseRecipe(unknown)), unknown);
}

TEST(ProfileText, JoinedProfilesMergeAndTheLaterWins) {
  const Profile profile = ParseProfile(kVersion1 + Replaced(kVersion1, "driver 77", "driver 78") +
                                       Replaced(kVersion1, "gemm", "again"));
  ASSERT_EQ(profile.winners.size(), 2U);
  EXPECT_EQ(profile.winners.begin()->second.note, "again");
}

TEST(ProfileText, DamageNamesItsPlaceAndLeavesNoWinner) {
  const std::string whole = kVersion1;
  for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
    const Profile cut = ParseProfile(whole.substr(0, size));
    EXPECT_TRUE(!cut.error.empty() && cut.winners.empty()) << size;
  }
  EXPECT_THAT(ParseProfile(Replaced(whole, "version 1", "version 3")).error, HasSubstr("not 3"));
  EXPECT_THAT(ParseProfile(Replaced(whole, "0=128", "0=x")).error,
              HasSubstr("line 3: expected 'spec'"));
}

TEST(ProfileText, ANameCannotAddALine) {
  Profile profile = ParseProfile(kVersion1);
  profile.winners.begin()->second.note = "\"\nend\n\\";
  EXPECT_EQ(ParseProfile(FormatProfile(profile)).winners.size(), 1U);
}

TEST(ProfileText, Version2OpensWhole) {
  constexpr const char* kVersion2 = R"(spirv-coopt-profile version 2
launch gpu "G" vendor 1 device 2 driver 3 module 00000000000000ab entry "main" spec "0=8" subgroup 0 name 0000000000000001 call 0000000000000002 memory 0000000000000003 bindings "0.1.0>4096@0-4096 2.3.4=64@16-32" groups "4 8 1" require-subgroup 64 flags "--spec 0=16" result 00000000000000cd tolerance absolute 0.001 relative 0 note ""
end
)";
  const Profile profile = ParseProfile(kVersion2);
  EXPECT_EQ(FormatProfile(profile), kVersion2);
  EXPECT_TRUE(profile.launches.begin()->second.at(1).bindings.at(1).is_exact);
  EXPECT_THAT(ParseProfile(Replaced(kVersion2, "=64@", "<64@")).error,
              HasSubstr("line 2: expected 'bindings'"));
}

class ProfileTest : public testing::Test {
 protected:
  ProfileTest() { profile_.winners[{pipeline_, Hash(module_)}] = {recipe_, Hash(best_)}; }

  // Checks that only a winner changes the module.
  std::string Reason(const PipelineIdentity& pipeline, bool in_bounds = true) const {
    const Result result = ApplyProfile(profile_, module_, pipeline, in_bounds, false);
    const std::string reason = result.remarks.at(0).reason;
    EXPECT_EQ(result.words, reason == "winner" ? best_ : module_);
    EXPECT_EQ(result.changed, reason == "winner");
    return reason;
  }

  const Words module_ = CompileFile("examples/strips.comp");
  const PipelineIdentity pipeline_ = {{"GPU", 1, 2, 3}, "main", {{0, 2}}, 32};
  const Recipe recipe_ = {.target = "unlimited", .assume_in_bounds = true};
  const Words best_ = BuildVariant(module_, pipeline_, recipe_).words;
  Profile profile_;
};

TEST_F(ProfileTest, AWinnerIsForItsOwnPipelineOnly) {
  EXPECT_EQ(Reason(pipeline_), "winner");
  EXPECT_EQ(Reason({pipeline_.gpu, "main", {{0, 2}, {99, 1}}, 32}), "winner") << "no such id";
  EXPECT_EQ(Reason({pipeline_.gpu, "main", {{0, 3}}, 32}), "no-winner");
  EXPECT_EQ(Reason({pipeline_.gpu, "main", {{0, 2}}, 64}), "no-winner");
  EXPECT_EQ(Reason({pipeline_.gpu, "other", {{0, 2}}, 32}), "no-winner");
  EXPECT_EQ(Reason({{"GPU", 1, 2, 4}, "main", {{0, 2}}, 32}), "other-gpu");
  EXPECT_FALSE(ApplyProfile(profile_, best_, pipeline_, true, false).changed);
}

TEST_F(ProfileTest, AWinnerThatRoundsDifferentlyNeedsItsToleranceAgain) {
  profile_.winners.begin()->second.tolerance = {0.5, 0.25};
  const auto applies = [&](Tolerance tolerance) {
    return ApplyProfile(profile_, module_, pipeline_, true, false, {.tolerance = tolerance})
        .changed;
  };
  EXPECT_EQ(Reason(pipeline_), "not-allowed");
  EXPECT_FALSE(applies({0.5, 0.2}));
  EXPECT_FALSE(applies({0.4, 1}));
  EXPECT_TRUE(applies({0.5, 0.25}));
}

TEST_F(ProfileTest, OnlyTheBytesThatWereMeasuredAreUsed) {
  EXPECT_EQ(Reason(pipeline_, /*in_bounds=*/false), "stale");
  Profile::Winner& winner = profile_.winners.begin()->second;
  ++winner.result_hash;
  EXPECT_EQ(Reason(pipeline_), "stale");
  winner = {{.passes = {"--strip-debug"}}, Hash(best_)};
  EXPECT_EQ(Reason(pipeline_), "stale");
  winner = {recipe_, Hash(best_)};
  winner.recipe.spec[0] = "2";
  EXPECT_EQ(Reason(pipeline_), "stale");
  profile_ = ParseProfile("notes");
  EXPECT_EQ(Reason(pipeline_), "damaged");
}

// Out of place, its second load repeats the first.
class InPlaceProfileTest : public testing::Test {
 protected:
  Profile With(const std::vector<std::string>& flags, const Words& winner) const {
    Profile profile;
    profile.winners[{pipeline_, Hash(module_)}] = {ParseRecipe(flags), Hash(winner)};
    return profile;
  }

  std::string Reason(const Profile& profile, Allowances allowed = {}) const {
    return ApplyProfile(profile, module_, pipeline_, true, false, allowed).remarks.at(0).reason;
  }

  const Words module_ = CompileFile("tests/passes/cases/alias/bindings_alias.comp");
  const PipelineIdentity pipeline_ = {{"GPU", 1, 2, 3}};
  const Words safe_ = BuildVariant(module_, pipeline_, {}).words;
  const Words merged_ = BuildVariant(module_, pipeline_, {.assume_bindings_distinct = true}).words;
};

TEST_F(InPlaceProfileTest, AWinnerNeedsOnlyWhatMakesADifferenceToIt) {
  const Profile merging = With({"--fast-math", "--assume-bindings-distinct"}, merged_);
  EXPECT_EQ(Reason(merging), "not-allowed");
  EXPECT_EQ(Reason(merging, {.fast_math = true}), "not-allowed");
  EXPECT_EQ(Reason(merging, {.distinct_bindings = true}), "winner");
  EXPECT_EQ(Reason(With({"--fast-math"}, safe_)), "winner");
}

TEST_F(InPlaceProfileTest, TheFirstProfilesTookBindingsAsDistinct) {
  EXPECT_EQ(Reason(With({}, merged_)), "not-allowed");
  EXPECT_EQ(Reason(With({}, merged_), {.distinct_bindings = true}), "winner");
  EXPECT_EQ(Reason(With({"--assume-bindings-alias"}, merged_), {true, true}), "stale");
  EXPECT_EQ(Reason(With({"--assume-bindings-alias"}, safe_)), "winner");
}

TEST(FirstProfiles, MeantMesaByAVendorsTarget) {
  const Words words = CompileFile("tests/passes/cases/budget/between_barriers_nvk.comp");
  const PipelineIdentity pipeline = {{"GPU", 1, 2, 3}};
  const Words winner = BuildVariant(words, pipeline, {"nvk"}).words;
  ASSERT_NE(winner, BuildVariant(words, pipeline, {"nvidia"}).words);
  Profile profile;
  profile.winners[{pipeline, Hash(words)}] = {{"nvidia"}, Hash(winner)};
  const Result result = ApplyProfile(profile, words, pipeline, true, false);
  EXPECT_EQ(result.remarks.at(0).reason, "winner");
  EXPECT_EQ(result.words, winner);
}

TEST_F(InPlaceProfileTest, InCTheOptionsSayWhatIsAllowed) {
  const std::string text = FormatProfile(With({"--assume-bindings-distinct"}, merged_));
  coopt_profile* profile = nullptr;
  ASSERT_EQ(coopt_profile_parse(text.data(), text.size(), &profile), COOPT_OK);
  coopt_options* allowed = coopt_options_create();
  const auto applied = [&] {
    const coopt_pipeline pipeline = {"GPU", 1, 2, 3, "main"};
    coopt_result* result = nullptr;
    coopt_profile_apply_allowing(profile, module_.data(), module_.size(), &pipeline, allowed,
                                 &result);
    const std::uint32_t* first = coopt_result_words(result);
    const Words words(first, first + coopt_result_word_count(result));
    coopt_result_destroy(result);
    return words;
  };
  EXPECT_EQ(applied(), module_);
  coopt_options_set_flag(allowed, COOPT_FLAG_ASSUME_BINDINGS_DISTINCT, 1);
  EXPECT_EQ(applied(), merged_);
  coopt_options_set_flag(allowed, COOPT_FLAG_ASSUME_BINDINGS_ALIAS, 1);
  EXPECT_EQ(applied(), module_);
  coopt_options_destroy(allowed);
  coopt_profile_destroy(profile);
}

TEST_F(ProfileTest, TheCApiGivesTheSame) {
  const std::uint32_t two = 2;
  const coopt_specialization_entry entry = {0, 0, sizeof two};
  const coopt_specialization_info constants = {1, &entry, sizeof two, &two};
  const coopt_pipeline pipeline = {"GPU", 1, 2, 3, "main", &constants, 32, 1};
  const std::string text = FormatProfile(profile_);
  for (const bool is_whole : {true, false}) {
    coopt_profile* profile = nullptr;
    EXPECT_EQ(coopt_profile_parse(text.data(), text.size() - (is_whole ? 0 : 4), &profile),
              is_whole ? COOPT_OK : COOPT_INVALID_INPUT);
    EXPECT_EQ(*coopt_profile_error(profile) == '\0', is_whole);
    coopt_result* result = nullptr;
    ASSERT_EQ(coopt_profile_apply(profile, module_.data(), module_.size(), &pipeline, &result),
              COOPT_OK);
    const std::uint32_t* words = coopt_result_words(result);
    EXPECT_EQ(Words(words, words + coopt_result_word_count(result)), is_whole ? best_ : module_);
    coopt_result_destroy(result);
    coopt_profile_destroy(profile);
  }
}

}  // namespace
}  // namespace coopt::test
