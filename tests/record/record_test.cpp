// spirv-coopt-bench record and run, on the scenes of program.cpp and on the sample.
#include <sys/stat.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "src/driver/hash.hpp"
#include "src/driver/winners.hpp"
#include "src/formats/recording.hpp"
#include "src/io/module.hpp"
#include "tests/runner/bench_fixture.hpp"

namespace coopt::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

class RecordTest : public BenchTest {
 protected:
  std::string Record(int status, const std::string& scenes, const std::string& flags = "") const {
    return Run(status, "record -o rec " + flags + " -- " + program_ + scenes);
  }

  std::string RecordScript(int status, const std::string& script) const {
    io::WriteFile(folder_ / "script", script);
    return Run(status, "record -o rec -- /bin/sh script");
  }

  static std::map<std::string, json> ByLabel(const json& document) {
    std::map<std::string, json> kernels;
    for (const json& kernel : document.at("kernels")) kernels[kernel["label"]] = kernel;
    return kernels;
  }
  std::map<std::string, json> Index() const { return ByLabel(json::parse(Get("rec/index.json"))); }
  json WorkloadOf(const json& kernel) const {
    return json::parse(Get("rec/" + kernel["launches"].at(0).at("workload").get<std::string>()));
  }

  std::map<std::string, json> Replay(int status = 0) const {
    Compare(status, "rec --json");
    return ByLabel(json::parse(Get(".out")));
  }

  std::uintmax_t DataBytes() const {
    std::uintmax_t bytes = 0;
    for (const auto& file : fs::directory_iterator(folder_ / "rec/data")) bytes += file.file_size();
    return bytes;
  }

  const std::string program_ = "'" COOPT_RECORD_PROGRAM "' ";
  const std::string sample_ = " -- '" COOPT_BIN_DIR "/coopt-sample' 1";
};

class SceneTest : public RecordTest, public testing::WithParamInterface<const char*> {};

TEST_P(SceneTest, ReplaysAsItRan) {
  Record(0, GetParam());
  const auto kernels = Replay();
  ASSERT_EQ(kernels.size(), 1U);
  const json& kernel = kernels.at(GetParam());
  EXPECT_EQ(kernel["matches_program"], true) << kernel;
  EXPECT_TRUE(kernel["not_replayable"].empty()) << kernel;
}

INSTANTIATE_TEST_SUITE_P(Record, SceneTest,
                         testing::Values("sets", "dynamic", "aliased", "template",
                                         "pushed-template", "pushed", "address", "uniform-address",
                                         "integer-address", "indirect", "deferred", "many",
                                         "robust"));

TEST_F(RecordTest, AReplayThatWritesOtherBytesIsAFailure) {
  Record(0, "sets");
  const json kernel = Index().at("sets");
  json workload = WorkloadOf(kernel);
  workload["push"] = {3.0};
  io::WriteFile(folder_ / ("rec/" + kernel["launches"][0]["workload"].get<std::string>()),
                workload.dump());
  const json result = Replay(1).at("sets");
  EXPECT_EQ(result["matches_program"], false);
  EXPECT_THAT(result["note"].get<std::string>(), HasSubstr("does not write what it wrote"));
}

TEST_F(RecordTest, ListsWhatCannotBeReplayedWithItsReason) {
  Record(0, "chased-address based late sets");
  const auto kernels = Replay(1);
  for (const auto& [scene, reason] : {std::pair{"chased-address", "address"},
                                      {"based", "do not start at 0"},
                                      {"late", "updated after"}}) {
    EXPECT_THAT(kernels.at(scene)["not_replayable"].dump(), HasSubstr(reason));
  }
  EXPECT_EQ(kernels.at("sets")["matches_program"], true);
}

TEST_F(RecordTest, CountsWhatWasSubmittedAndKeepsEachShape) {
  EXPECT_THAT(Record(0, "sets many indirect aliased"), HasSubstr("holds the program's data"));
  const auto kernels = Index();
  EXPECT_FALSE(kernels.contains("idle"));
  EXPECT_EQ(kernels.at("sets")["dispatches"], 3);
  std::vector<int> counts;
  for (const json& launch : kernels.at("many")["launches"]) counts.push_back(launch["dispatches"]);
  // Eight exact shapes, and then one for each class of size.
  EXPECT_THAT(counts, UnorderedElementsAre(1, 1, 1, 1, 1, 1, 1, 1, 192, 100));
  EXPECT_EQ(WorkloadOf(kernels.at("indirect"))["groups"], json({2, 1, 1}));
  EXPECT_EQ(WorkloadOf(kernels.at("aliased"))["buffers"].size(), 1U);
  EXPECT_EQ(kernels.at("aliased")["bindings_alias"], true);
  EXPECT_EQ(kernels.at("sets")["bindings_alias"], false);
}

TEST_F(RecordTest, OneKernelIsAnOrdinaryModuleAndWorkload) {
  Record(0, "address");
  const json kernel = Index().at("address");
  EXPECT_THAT(Compare(0, "rec/" + kernel["module"].get<std::string>() + " --workload rec/" +
                             kernel["launches"][0]["workload"].get<std::string>()),
              HasSubstr("match bit for bit"));
}

TEST_F(RecordTest, CheckRunsAtTheDevicesSubgroupSizeAndMustWriteWhatTheProgramDid) {
  Record(0, "sets");
  EXPECT_EQ(json::parse(Run(0, "check rec --json -"))["launches"][0]["subgroup_size"], 8);
  const json kernel = Index().at("sets");
  json workload = WorkloadOf(kernel);
  workload["groups"] = {1};
  io::WriteFile(folder_ / ("rec/" + kernel["launches"][0]["workload"].get<std::string>()),
                workload.dump());
  EXPECT_THAT(Run(1, "check rec"), HasSubstr("leaves out 64 with subgroups of 8"));
}

TEST_F(RecordTest, DataThatIsCutShortIsNamed) {
  Record(0, "sets");
  const std::string file = WorkloadOf(Index().at("sets"))["buffers"][0]["file"];
  fs::resize_file(folder_ / ("rec/" + file), 64);
  EXPECT_THAT(Compare(1, "rec"), HasSubstr(file + " is cut short"));
  EXPECT_THAT(Run(1, "check rec"), HasSubstr(file + " is cut short"));
}

TEST_F(RecordTest, OnlyItsOwnerCanReadARecording) {
  const mode_t earlier = umask(0);
  fs::create_directory(folder_ / "rec");
  Record(0, "sets");
  Replay();
  umask(earlier);
  std::vector<fs::path> paths(fs::recursive_directory_iterator(folder_ / "rec"), {});
  paths.emplace_back(folder_ / "rec");
  for (const fs::path& path : paths)
    EXPECT_EQ(fs::status(path).permissions() & ~fs::perms::owner_all, fs::perms::none) << path;
}

TEST_F(RecordTest, NoReportHoldsTheProgramsArguments) {
  const std::string report =
      Run(0, "run --tune --profile a --recording rec --json -- /bin/sh -c \"" + program_ +
                 "pushed\" --token SECRET");
  for (const std::string& text : {report, Get("a"), Get("a.html"), Get("rec/results/tune.json")})
    EXPECT_THAT(text, Not(HasSubstr("SECRET")));
  EXPECT_THAT(Get("a.html"), HasSubstr("spirv-coopt: sh"));
}

TEST_F(RecordTest, AnInterruptedRecordingIsMadeAgain) {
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

TEST_F(RecordTest, RunHandsTheOptimizersFlagsToTheLayer) {
  EXPECT_THAT(Run(0,
                  "run --runs 8 --target nvk --fast-math --assume-bindings-distinct --pass=--coopt "
                  "--pass=--coopt-pad=16 --budget 5 -- /bin/sh -c 'export >>seen'"),
              HasSubstr("--budget has no effect"));
  for (const char* setting : {"TARGET=.nvk", "FAST_MATH=.1", "ASSUME_BINDINGS_DISTINCT=.1",
                              "PASSES=.--coopt --coopt-pad=16"}) {
    EXPECT_THAT(Get("seen"), testing::ContainsRegex(std::string("COOPT_") + setting));
  }
}

TEST_F(RecordTest, StoresEqualContentsOnce) {
  Record(0, "weights=4", "--limit 5");
  EXPECT_THAT(DataBytes(), AllOf(testing::Gt(4U << 20), testing::Lt(5U << 20)));
  for (const auto& [label, kernel] : Replay()) EXPECT_EQ(kernel["matches_program"], true) << label;
}

TEST_F(RecordTest, SaysWhenTheLimitLeavesAKernelOut) {
  EXPECT_THAT(Record(0, "weights=4 sets", "--limit 1"), HasSubstr("limit of 1 MiB; raise"));
  EXPECT_LT(DataBytes(), 1U << 20);
  EXPECT_EQ(Replay(1).at("sets")["matches_program"], true);
}

TEST_F(RecordTest, AddsUpThreadsDevicesAndProcesses) {
  RecordScript(0, program_ + "threads & " + program_ + "threads pushed && wait $!");
  EXPECT_EQ(json::parse(Get("rec/index.json"))["devices"], 5);
  EXPECT_EQ(Index().at("threaded")["dispatches"], 4 * 3);
  EXPECT_EQ(Replay().at("threaded")["matches_program"], true);
}

TEST_F(RecordTest, ACrashLeavesWhatCameBefore) {
  Record(128 + SIGABRT, "pushed crash");
  const auto kernels = Replay();
  EXPECT_EQ(kernels.at("pushed")["matches_program"], true);
  EXPECT_EQ(kernels.at("crash")["dispatches"], 3);
}

TEST_F(RecordTest, SoDoesKillingBothProcesses) {
  RecordScript(128 + SIGKILL, program_ +
                                  "wait & while [ ! -e waiting ] && kill -0 $!; do sleep 0.1; done;"
                                  "kill -KILL $! $PPID");
  for (const auto& journal : fs::directory_iterator(folder_ / "rec/journal")) {
    io::WriteFile(journal.path(), io::ReadFile(journal.path()) + R"({"version":1,"comm)");
  }
  EXPECT_EQ(Replay().at("wait")["matches_program"], true);
}

TEST_F(RecordTest, AnInterruptReachesTheProgramAndLeavesAnIndex) {
  RecordScript(128 + SIGTERM,
               "(while [ ! -e waiting ] && kill -0 $$; do sleep 0.1; done; kill -TERM $PPID) &"
               "exec " +
                   program_ + "wait");
  EXPECT_EQ(Index().at("wait")["dispatches"], 3);
}

TEST_F(RecordTest, PassesOnTheStatusAndReplacesNothing) {
  EXPECT_THAT(Run(127, "record -o rec -- ./absent"), HasSubstr("cannot run ./absent"));
  EXPECT_FALSE(fs::exists(folder_ / "rec"));
  EXPECT_THAT(RecordScript(7, "exit 7"), HasSubstr("created no Vulkan device"));
  const std::string index = Get("rec/index.json");
  EXPECT_THAT(Record(1, "sets"), HasSubstr("no empty folder"));
  EXPECT_EQ(Get("rec/index.json"), index);
  EXPECT_THAT(Run(1, "record -o other /bin/true"), HasSubstr("put -- before the program"));
}

TEST_F(RecordTest, NamesStayText) {
  const std::string label = "<script>\"&\x1b[2J";
  EXPECT_THAT(Record(0, "'" + label + "'"), Not(HasSubstr("\x1b")));
  EXPECT_TRUE(Index().contains(label));
  EXPECT_THAT(Compare(0, "rec --html page.html"), Not(HasSubstr("\x1b")));
  EXPECT_THAT(Get("page.html"), AllOf(HasSubstr("&#60;script&#62;"), Not(HasSubstr("<script>"))));
}

TEST_F(RecordTest, RunAppliesAProfilesWinnersAndTimesPairs) {
  const std::string results = Run(0, "record -o rec" + sample_).substr(0, 24);
  const formats::Recording recording = formats::ReadRecording(folder_ / "rec");
  EXPECT_EQ(recording.kernels.size(), 3U);
  EXPECT_GT(recording.others.dispatches, 0U);
  const formats::RecordedKernel& kernel =
      recording.kernels.at(Index().at("sample_wasteful.comp")["name"]);
  const Words words = io::ReadModule(folder_ / ("rec/" + kernel.name + ".spv"));
  const Recipe recipe = {.target = "unlimited", .final_spec = true};
  Profile profile;
  profile.winners[{kernel.pipeline, Hash(words)}] = {
      recipe, Hash(BuildVariant(words, kernel.pipeline, recipe).words)};
  io::WriteFile(folder_ / "a.profile", FormatProfile(profile));

  Run(0,
      "run --profile a.profile --runs 8 --json -- /bin/sh -c '\"$0\" 1 >>seen' '" COOPT_BIN_DIR
      "/coopt-sample'",
      "MESA_SHADER_CACHE_DIR=cache");
  const json timing = json::parse(Get(".out"))["timing"];
  EXPECT_EQ(timing["changed_pipelines"], 1);
  EXPECT_EQ(timing["pairs"], 8);
  std::istringstream seen(Get("seen"));
  int equal_runs = 0;
  for (std::string line; std::getline(seen, line);) equal_runs += line == results ? 1 : 0;
  EXPECT_EQ(equal_runs, 2 * (1 + 8));
}

TEST_F(RecordTest, RunSaysWhyItHasNoAnswer) {
  EXPECT_THAT(Run(1, "run --profile absent" + sample_), HasSubstr("add --tune"));
  io::WriteFile(folder_ / "notes", "mine");
  EXPECT_THAT(Run(1, "run --tune --profile notes" + sample_), HasSubstr("notes is no profile"));
  EXPECT_EQ(Get("notes"), "mine");
  EXPECT_THAT(Run(5, "run -- /bin/sh -c 'echo broken; exit 5'"), HasSubstr("broken"));
  EXPECT_THAT(Run(0, "run --tune -- " + program_ + "pushed"), HasSubstr("No gain"));
  EXPECT_TRUE(ParseProfile(Get("record_program.profile")).winners.empty());
  EXPECT_THAT(Get("record_program.profile.html"), HasSubstr("<h1>No gain"));
}

}  // namespace
}  // namespace coopt::test
