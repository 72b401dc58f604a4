// The files in tests/stored, which an earlier release made.
#include "coopt/profile.hpp"
#include "src/driver/hash.hpp"
#include "src/driver/winners.hpp"
#include "src/formats/recording_files.hpp"
#include "tests/runner/bench_fixture.hpp"

namespace coopt::test {
namespace {

using testing::HasSubstr;

TEST_F(BenchTest, AStoredRecordingOpensWhole) {
  std::filesystem::copy(SourcePath("tests/stored/recording"), folder_ / "rec",
                        std::filesystem::copy_options::recursive);
  EXPECT_THAT(Run(0, "check rec --sample 1"), HasSubstr("Of 3 launches: 3 with no finding"));
  EXPECT_THAT(Compare(0, "rec"), HasSubstr("Outputs are equal in 3 of 3"));

  const formats::Workload workload =
      formats::ReadRecordedWorkload(folder_ / "rec", "956b8ec113536ee5-aa94ad9a");
  const formats::BufferDescription& input = workload.buffers.at(0);
  const std::filesystem::path file = std::get<formats::FileContents>(input.contents).path;
  std::filesystem::resize_file(file, 64);
  EXPECT_THAT(Compare(1, "rec"), HasSubstr(file.filename().string() + " is cut short"));
}

TEST(StoredProfile, OpensWholeAndAppliesOnlyTheBytesThatWereMeasured) {
  const std::string text = io::ReadFile(SourcePath("tests/stored/sample.profile"));
  Profile profile = ParseProfile(text);
  EXPECT_EQ(FormatProfile(profile), "spirv-coopt-profile version 2" + text.substr(text.find('\n')));
  const Words words =
      io::ReadModule(SourcePath("tests/stored/recording/956b8ec113536ee5.spv").string());
  ASSERT_EQ(profile.winners.size(), 1U);
  auto& [key, winner] = *profile.winners.begin();
  const auto apply = [&] {
    return ApplyProfile(profile, words, key.pipeline, true, false, {.distinct_bindings = true});
  };
  // The passes have changed since it was measured.
  EXPECT_EQ(apply().remarks.at(0).reason, "stale");
  EXPECT_FALSE(apply().changed);

  // What its flags meant in version 1.
  Recipe recipe = winner.recipe;
  recipe.target = "radv-rdna3";
  recipe.assume_bindings_distinct = true;
  winner.result_hash = Hash(BuildVariant(words, key.pipeline, recipe).words);
  EXPECT_EQ(apply().remarks.at(0).reason, "winner");
}

}  // namespace
}  // namespace coopt::test
