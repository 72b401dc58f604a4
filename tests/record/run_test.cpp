// spirv-coopt-bench run and exec.
#include <algorithm>
#include <csignal>

#include "src/driver/hash.hpp"
#include "src/driver/winners.hpp"
#include "src/formats/recording.hpp"
#include "src/io/module.hpp"
#include "tests/record/record_fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class RunTest : public RecordTest {
 protected:
  std::ptrdiff_t CountOwnRecordings() const {
    return std::ranges::count(std::filesystem::directory_iterator(folder_.path()), ".recording",
                              [](const auto& entry) { return entry.path().extension(); });
  }
};

TEST_F(RunTest, NoReportHoldsTheProgramsArguments) {
  const std::string report =
      Run(0, "run --tune --profile a --recording rec --json -- /bin/sh -c \"" + program_ +
                 "pushed\" --token SECRET");
  for (const std::string& text : {report, Get("a"), Get("a.html"), Get("rec/results/tune.json")})
    EXPECT_THAT(text, Not(HasSubstr("SECRET")));
  EXPECT_THAT(Get("a.html"), HasSubstr("spirv-coopt: sh"));
}

TEST_F(RunTest, AnInterruptedRecordingIsMadeAgain) {
  io::WriteFile(folder_ / "script",
                program_ +
                    "pushed; [ -e again ] || { : >again; kill -TERM $PPID; exec sleep 60; };" +
                    program_ + "sets");
  const std::string run = "run --tune --recording rec -- /bin/sh script";
  Run(128 + SIGTERM, run);
  io::WriteFile(folder_ / "rec/2026123101370000.log", "mine");
  EXPECT_THAT(Run(0, run), HasSubstr("recorded again"));
  EXPECT_EQ(Get("rec/2026123101370000.log"), "mine");
  EXPECT_EQ(Index().at("pushed")["dispatches"], 1);
  EXPECT_TRUE(Index().contains("sets"));
  EXPECT_THAT(Run(0, run), HasSubstr("using the recording"));
}

TEST_F(RunTest, AChangedProgramIsRecordedAgainAndAFailureLosesNothing) {
  namespace fs = std::filesystem;
  fs::create_directory(folder_ / "bin");
  fs::copy_file(COOPT_RECORD_PROGRAM, folder_ / "real");
  const auto run = [&](int status, const std::string& script = "") {
    if (!script.empty()) io::WriteFile(folder_ / "bin/app", "#!/bin/sh\necho >>output\n" + script);
    fs::permissions(folder_ / "bin/app", fs::perms::owner_all);
    return Run(status, "run --tune --budget 1e-9 --recording rec -- app output",
               "PATH=bin:$PATH COOPT_DATA_DIR='" COOPT_BIN_DIR "/../share/spirv-coopt'");
  };
  io::WriteFile(folder_ / "output", "");
  run(0, "./real pushed");
  io::WriteFile(folder_ / "output", "An output does not count.");
  EXPECT_THAT(run(0), HasSubstr("using the recording"));

  const std::string index = Get("rec/index.json");
  const std::uintmax_t bytes = DataBytes();
  EXPECT_THAT(run(4, "exit 4"), HasSubstr("is older than"));
  EXPECT_EQ(Get("rec/index.json"), index);
  EXPECT_EQ(DataBytes(), bytes);

  run(0, "./real sets");
  EXPECT_FALSE(Index().contains("pushed"));
  EXPECT_EQ(Replay().at("sets")["matches_program"], true);
  fs::last_write_time(folder_ / "real", fs::file_time_type());
  EXPECT_THAT(run(0), HasSubstr("real, so the program is recorded again"));
}

TEST_F(RunTest, RunHandsTheOptimizersFlagsToTheLayer) {
  EXPECT_THAT(Run(0,
                  "run --runs 8 --target nvk --fast-math --assume-bindings-distinct --pass=--coopt "
                  "--pass=--coopt-pad=16 --budget 5 -- /bin/sh -c 'export >>seen'"),
              HasSubstr("--budget has no effect"));
  for (const char* setting : {"TARGET=.nvk", "FAST_MATH=.1", "ASSUME_BINDINGS_DISTINCT=.1",
                              "PASSES=.--coopt --coopt-pad=16"}) {
    EXPECT_THAT(Get("seen"), testing::ContainsRegex(std::string("COOPT_") + setting));
  }
}

TEST_F(RunTest, RunAppliesAProfilesWinnersAndTimesPairs) {
  const std::string results = Run(0, "record -o rec" + sample_).substr(0, 24);
  const formats::Recording recording = formats::ReadRecording(folder_ / "rec");
  EXPECT_EQ(recording.MatrixKernels().size(), 3U);

  const formats::RecordedKernel& kernel =
      recording.kernels.at(Index().at("sample_wasteful.comp")["name"]);
  const Words words = io::ReadModule(folder_ / ("rec/" + kernel.name + ".spv"));
  const Recipe recipe = {.target = "unlimited", .final_spec = true};
  Profile profile;
  profile.winners[{kernel.pipeline, Hash(words)}] = {
      recipe, Hash(BuildVariant(words, kernel.pipeline, recipe).words)};
  io::WriteFile(folder_ / "a.profile", FormatProfile(profile));

  Run(0,
      "run --profile a.profile --runs 8 --json -- /bin/sh -c '\"$0\" --wasteful 1 >>seen' "
      "'" COOPT_BIN_DIR "/coopt-sample'",
      "MESA_SHADER_CACHE_DIR=cache");
  const json timing = json::parse(Get(".out"))["timing"];
  EXPECT_EQ(timing["changed_pipelines"], 1);
  EXPECT_EQ(timing["pairs"], 8);
  EXPECT_GT(timing["gpu"]["before"], 0);
  EXPECT_LT(timing["gpu"]["before"], timing["wall"]["before"]);
  std::istringstream seen(Get("seen"));
  int equal_runs = 0;
  for (std::string line; std::getline(seen, line);) equal_runs += line == results ? 1 : 0;
  EXPECT_EQ(equal_runs, 2 * (1 + 8));
  EXPECT_THAT(Run(0, "exec --profile a.profile" + sample_),
              AllOf(HasSubstr(results), HasSubstr("changed 1 of 3 pipelines")));
}

TEST_F(RunTest, RunSaysWhyItHasNoAnswer) {
  EXPECT_THAT(Run(1, "run --profile absent" + sample_), HasSubstr("add --tune"));
  io::WriteFile(folder_ / "notes", "mine");
  EXPECT_THAT(Run(1, "run --tune --profile notes" + sample_), HasSubstr("notes is no profile"));
  EXPECT_EQ(Get("notes"), "mine");
  EXPECT_THAT(Run(5, "run -- /bin/sh -c 'echo broken; exit 5'"), HasSubstr("broken"));
  EXPECT_THAT(Run(0, "run --tune -- " + program_ + "pushed"), HasSubstr("No gain"));
  EXPECT_TRUE(ParseProfile(Get("record_program.profile")).winners.empty());
  EXPECT_THAT(Get("record_program.profile.html"), HasSubstr("<h1>No gain"));
}

TEST_F(RunTest, ItKeepsItsRecordingOnlyWhileThereIsMoreToDo) {
  const std::string rest =
      "--seconds 0.05 --runs 0 --json -- /bin/sh -c \"echo >>runs; " + program_ + "pushed sets\"";
  Run(0, "run --tune --budget 1e-9 " + rest);
  EXPECT_EQ(json::parse(Get(".out"))["answer"], "unfinished");
  EXPECT_EQ(CountOwnRecordings(), 1);
  Run(0, "run --tune " + rest);
  EXPECT_EQ(json::parse(Get(".out"))["answer"], "no-gain");
  EXPECT_EQ(CountOwnRecordings(), 0);
  EXPECT_EQ(Get("runs"), "\n");
}

TEST_F(RunTest, CtrlCEndsTheRecordingOfAServerAndTuningStarts) {
  io::WriteFile(
      folder_ / "script",
      "(while [ ! -e waiting ] && kill -0 $$; do sleep 0.1; done; kill -INT $PPID) & exec " +
          program_ + "wait");
  // A shell's background jobs, and all that they start, ignore it.
  const auto earlier = std::signal(SIGINT, SIG_DFL);
  EXPECT_THAT(Run(0, "run --tune -- /bin/sh script"),
              AllOf(testing::StartsWith("No gain"), HasSubstr("Ctrl-C ended the recording")));
  std::signal(SIGINT, earlier);
}

TEST_F(RunTest, AWinnerThatThisRunMayNotTryStaysInTheProfile) {
  Record(0, "pushed");
  const formats::RecordedKernel kernel =
      formats::ReadRecording(folder_ / "rec").kernels.begin()->second;
  Profile profile;
  const Profile::Key key = {kernel.pipeline,
                            Hash(io::ReadModule(folder_ / ("rec/" + kernel.name + ".spv")))};
  const auto stays = [&](const Recipe& recipe) {
    profile.winners[key] = {recipe, 1};
    io::WriteFile(folder_ / "a.profile", FormatProfile(profile));
    Run(0, "tune rec --seconds 0.05 -o a.profile --restart");
    return ParseProfile(Get("a.profile")).winners.contains(key);
  };
  EXPECT_TRUE(stays({.assume_bindings_distinct = true}));
  EXPECT_TRUE(stays({.fast_math = true}));
  EXPECT_FALSE(stays({}));
}

TEST_F(RunTest, AMetricIsJudgedBesideTheTimeAndVariablesGoToOneSide) {
  io::WriteFile(folder_ / "script", R"(printf 'pp 1 t/s\r\ntg  %s t/s\r\n' ${SPEED:-10.5})");
  const std::string run = "run --runs 8 --env SPEED=21 --metric ";
  EXPECT_THAT(Run(0, run + "'([0-9.]+) t/s$' -- /bin/sh script"),
              AllOf(HasSubstr("is 2.000 [2.000, 2.000] of 10.5: higher"), HasSubstr("No GPU time"),
                    HasSubstr("was not checked")));
  EXPECT_THAT(Run(0, run + "'tg .*' -- /bin/sh script"), HasSubstr("no number above 0"));
  EXPECT_THAT(Run(0, run + "absent -- /bin/sh script"), HasSubstr("matches no line"));
  EXPECT_THAT(Run(1, run + "'(' -- /bin/sh script"), HasSubstr("no regular expression"));
}

TEST_F(RunTest, ExecGivesTheProgramsStatusAndSaysWhyTheLayerWasNotLoaded) {
  io::WriteFile(folder_ / "a.profile", FormatProfile({}));
  EXPECT_THAT(Run(7, "exec --profile a.profile -- /bin/sh -c 'exit 7'"),
              HasSubstr("did not start Vulkan"));
  EXPECT_THAT(Run(0, "exec -- /bin/true", "VK_LOADER_LAYERS_DISABLE='*'"), HasSubstr("unset it"));
  EXPECT_THAT(Run(1, "exec --profile absent" + sample_), HasSubstr("does not exist"));
  io::WriteFile(folder_ / "a.profile", "spirv-coopt-profile version 1\n");
  EXPECT_THAT(Run(1, "exec --profile a.profile" + sample_), HasSubstr("cut short"));
}

TEST_F(RunTest, ALoaderThatDoesNotKnowAddedPathsFindsTheLayerToo) {
  EXPECT_THAT(Run(0, "exec -- /usr/bin/env -u VK_ADD_LAYER_PATH " + program_ + "pushed"),
              HasSubstr("the layer changed"));
}

}  // namespace
}  // namespace coopt::test
