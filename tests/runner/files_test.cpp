// What a command may replace, read and show.
#include <thread>

#include "src/formats/profile_file.hpp"
#include "tests/runner/replay_fixture.hpp"

namespace coopt::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

using FilesTest = ReplayTest;

TEST_F(FilesTest, NoOutputReplacesAFileOfAnotherKind) {
  io::WriteFile(folder_ / "a.profile", FormatProfile({}));
  io::WriteFile(folder_ / "index.html", "<html>mine</html>");
  io::WriteFile(folder_ / "notes.txt", "mine");
  const std::string module = "rec/tight.spv --workload rec/tight-x.json ";
  for (const char* file : {"rec/hot.spv", "rec/index.json", "rec/hot-x.json", "a.profile",
                           "index.html", "notes.txt"}) {
    const std::string before = Get(file);
    std::vector<std::string> commands = {compare_ + "--html ", "check " + module + "--json ",
                                         "tune " + module + "-o best.spv --flags "};
    if (!before.starts_with("spirv-coopt-profile")) commands.emplace_back("tune rec -o ");
    if (fs::path(file).extension() != ".spv") commands.push_back("tune " + module + "-o ");
    for (const std::string& command : commands) {
      EXPECT_THAT(Run(1, command + file), HasSubstr(file));
      EXPECT_EQ(Get(file), before) << command << file;
    }
  }
  EXPECT_THAT(Run(1, "run --tune --profile index -- /bin/true"), HasSubstr("replace index.html"));
  EXPECT_EQ(Get("index.html"), "<html>mine</html>");
}

TEST_F(FilesTest, AnOutputReplacesItsOwnKind) {
  for (int time = 0; time < 2; ++time) {
    Run(0, compare_ + "--html page");
    Run(0, "check rec --subgroup-size 8 --json report");
  }
  EXPECT_THAT(Get("page"), HasSubstr("Outputs are equal"));
}

TEST_F(FilesTest, NoLinkInARecordingIsFollowed) {
  Run(0, compare_);
  for (const char* name :
       {"results/compare.json", "results", "hot.spv", "hot-x.json", "index.json"}) {
    const fs::path inside = fs::path(folder_ / "rec") / name;
    fs::rename(inside, folder_ / "outside");
    fs::create_symlink(folder_ / "outside", inside);
    const auto written = fs::last_write_time(folder_ / "outside");
    EXPECT_THAT(Run(1, compare_ + "--restart"), HasSubstr("is a link")) << name;
    EXPECT_EQ(fs::last_write_time(folder_ / "outside"), written) << name;
    fs::remove(inside);
    fs::rename(folder_ / "outside", inside);
  }
}

TEST_F(FilesTest, NorAPathThatLeadsOutOfIt) {
  io::WriteFile(folder_ / "secret", std::string(256, 's'));
  for (const std::string& file : {std::string("../secret"), folder_ / "secret"}) {
    const json buffer = {{"binding", 0}, {"file", file}};
    io::WriteFile(folder_ / "rec/tight-x.json",
                  json{{"version", 1}, {"buffers", json::array({buffer})}}.dump());
    for (const std::string& command :
         {compare_, std::string("check rec --subgroup-size 8"),
          std::string("check rec/tight.spv --workload rec/tight-x.json")}) {
      EXPECT_THAT(Run(1, command), HasSubstr("leads out of the recording")) << command;
    }
  }
}

TEST_F(FilesTest, AWinnerStaysIfItsKernelCannotBeReplayedAnyMore) {
  Run(0, tune_, Fault("clock"));
  const std::string profile = Get("a.profile");
  ASSERT_EQ(ParseProfile(profile).winners.size(), 1U);
  io::WriteFile(folder_ / "rec/hot-x.json", "{");
  Run(0, tune_, Fault("clock"));
  EXPECT_EQ(Get("a.profile"), profile);
}

TEST_F(FilesTest, WritersOfOneProfileLoseNoWinner) {
  constexpr std::size_t kWriters = 4, kEach = 25;
  std::vector<std::jthread> writers;
  writers.reserve(kWriters);
  for (std::size_t writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&, writer] {
      for (std::size_t i = 0; i < kEach; ++i) {
        formats::EditProfile(folder_ / "a.profile", [&](Profile& profile) {
          profile.winners[{.module_hash = writer * kEach + i}] = {};
        });
      }
    });
  }
  writers.clear();
  EXPECT_EQ(ParseProfile(Get("a.profile")).winners.size(), kWriters * kEach);
}

}  // namespace
}  // namespace coopt::test
