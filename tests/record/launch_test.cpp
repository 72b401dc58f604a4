// A winner with other constants reaches the launch that it was checked on, and no other.
#include <regex>

#include "tests/record/record_fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class LaunchTest : public RecordTest {
 protected:
  std::string Tune(const std::string& values, const std::string& flags = "") const {
    io::WriteFile(folder_ / "s.json", R"({"version": 1, "vary": {"WRONG": [)" + values + "]}}");
    return Run(0,
               "run --tune --runs 0 --seconds 0.2 --device lavapipe --space s.json --recording rec "
               "--profile a.profile " +
                   flags + " -- " + program_ + "planted");
  }

  std::string Switched(const std::string& profile, const std::string& flags = "") const {
    io::WriteFile(folder_ / "b.profile", profile);
    return Run(0, "exec --profile b.profile " + flags + " -- " + program_ + "planted-others");
  }

  std::string Edited(const char* pattern, const char* text) const {
    return std::regex_replace(Get("a.profile"), std::regex(pattern), text);
  }
};

TEST_F(LaunchTest, APlantedConstantNeverReachesAnotherLaunch) {
  EXPECT_THAT(Tune("1"), AllOf(HasSubstr("1 of 1 kernel got faster"),
                               HasSubstr("cover up to 100.0%"), HasSubstr("with WRONG=1")));
  EXPECT_THAT(Switched(Get("a.profile")),
              HasSubstr("switched: same elsewhere larger dynamic pushed secondary."));

  // Nothing in a profile lifts the rule.
  EXPECT_THAT(Switched(Edited(">768@", ">0@")), HasSubstr("switched:."));
  EXPECT_THAT(Switched(Edited("bindings \"[^\"]*\"", "bindings \"\"")),
              AllOf(HasSubstr("switched:."), HasSubstr("other bindings")));
  EXPECT_THAT(Switched(Edited("\nlaunch (.*) name .* flags", "\nwinner $1 flags")),
              HasSubstr("switched:."));
}

TEST_F(LaunchTest, AKernelThatTheLimitLeftOutMakesTheAnswerUnfinished) {
  EXPECT_THAT(Tune("1", "--limit 0"),
              AllOf(testing::StartsWith("Unfinished"), HasSubstr("raise that with --limit")));
  EXPECT_THAT(Tune("1"), AllOf(HasSubstr("had a lower --limit"), HasSubstr("with WRONG=1")));
}

TEST_F(LaunchTest, AStaleWinnerIsLeftOutAndTriedFirst) {
  Tune("9");
  io::WriteFile(folder_ / "a.profile", Edited("result [0-9a-f]+", "result 0000000000000001"));
  EXPECT_THAT(Switched(Get("a.profile")), AllOf(HasSubstr("switched:."), HasSubstr("stale")));
  Tune("1, 9", "--json");
  const json findings = json::parse(
      ByLabel(json::parse(Get(".out"))).at("planted").at("findings").get<std::string>());
  EXPECT_EQ(findings.at(2).at(0).at(0).back(), 2);
  EXPECT_THAT(Switched(Get("a.profile")), HasSubstr("switched: same"));
}

TEST_F(LaunchTest, AWinnerThatTheNextSpaceLacksIsTriedAndKept) {
  Tune("9");
  io::WriteFile(folder_ / "s.json",
                R"({"version": 1, "vary": {"WRONG": [1]}, "require": ["!WRONG"]})");
  Run(0, "tune rec -o a.profile --seconds 0.2 --device lavapipe --space s.json");
  EXPECT_THAT(Get("a.profile"), HasSubstr("--spec 1=9"));
}

TEST_F(LaunchTest, DispatchesThatTheLayerCannotSeeThroughAreNotClaimed) {
  io::WriteFile(folder_ / "s.json", R"({"version": 1, "vary": {"WRONG": [1]}})");
  EXPECT_THAT(Run(0, "run --tune --runs 0 --device lavapipe --space s.json -- " + program_ +
                         "planted-indirect"),
              AllOf(HasSubstr("No gain"), HasSubstr("cannot see through")));
}

TEST_F(LaunchTest, ASpaceThatFitsNoKernelIsNamedWithTheReason) {
  io::WriteFile(folder_ / "other.json", R"({"version": 1, "vary": {"BM": [1]}})");
  EXPECT_THAT(Run(0, "run --tune --space other.json --device lavapipe -- " + program_ + "planted"),
              AllOf(HasSubstr("No gain"), HasSubstr("other.json has nothing to try"),
                    HasSubstr("planted: other.json:1: vary.BM")));
  io::WriteFile(folder_ / "broken.json",
                R"({"version": 1, "vary": {"BM": [1]}, "require": ["BM <"]})");
  EXPECT_THAT(Run(1, "run --tune --space broken.json -- /bin/false"),
              HasSubstr("broken.json:1: require[0]"));
}

}  // namespace
}  // namespace coopt::test
