// The files in tests/stored, which an earlier release made.
#include "coopt/profile.hpp"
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

TEST(StoredProfile, GivesItsWinnerAndIsWrittenBackAsItWas) {
  const std::string text = io::ReadFile(SourcePath("tests/stored/sample.profile"));
  const Profile profile = ParseProfile(text);
  EXPECT_EQ(FormatProfile(profile), text);
  const Words words =
      io::ReadModule(SourcePath("tests/stored/recording/956b8ec113536ee5.spv").string());
  ASSERT_EQ(profile.winners.size(), 1U);
  const Result result = ApplyProfile(profile, words, profile.winners.begin()->first.pipeline, true,
                                     false, {.distinct_bindings = true});
  EXPECT_EQ(result.remarks.at(0).reason, "winner");
}

}  // namespace
}  // namespace coopt::test
