// spirv-coopt-bench record, on the scenes of program.cpp.
#include <sys/stat.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "src/io/module.hpp"
#include "tests/record/record_fixture.hpp"

namespace coopt::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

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
                                         "robust", "resubmitted", "resubmitted-secondary", "steps",
                                         "varying"));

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

TEST_F(RecordTest, ABindingToTheEndOfItsBufferCostsWhatIsTouched) {
  Record(0, "to-end=16");
  const json kernel = Index().at("to-end");
  EXPECT_EQ(kernel["launches"].size(), 1U);
  EXPECT_LT(DataBytes(), 3U << 20);
  EXPECT_EQ(Replay().at("to-end")["matches_program"], true);

  // A write outside what the original touches is still seen, whatever it writes.
  const std::string compare = "rec/" + kernel["module"].get<std::string>() +
                              " other.spv --workload rec/" +
                              kernel["launches"][0]["workload"].get<std::string>();
  const auto outcome = [&](int status, const std::string& stray, const std::string& flags = "") {
    io::WriteFile(folder_ / "other.spv",
                  io::AsBytes(CompileGlsl(R"(#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Src { float src[]; };
        layout(binding = 1) buffer Dst { float dst[]; };
        void main() { dst[gl_GlobalInvocationID.x] += 2 * src[gl_GlobalInvocationID.x];)" +
                                          ("if (gl_GlobalInvocationID.x == 0) {" + stray + "}}"))));
    return Compare(status, compare + flags);
  };
  EXPECT_THAT(outcome(0, ""), HasSubstr("bit for bit"));
  EXPECT_THAT(outcome(2, "dst[3000000] = 0;"), HasSubstr("dst[3000000]"));
  EXPECT_THAT(outcome(2, "dst[3000000] += src[4000000] * src[4000000];"),
              HasSubstr("dst[3000000]"));
  EXPECT_THAT(outcome(2, "dst[270000] = src[540000];"), HasSubstr("dst[270000]"));
  EXPECT_THAT(outcome(2, "dst[3000000] *= 1.001;", " --relative-tolerance 0.01"),
              HasSubstr("dst[3000000]"));

  // What is saved and expected is the part that was kept.
  outcome(0, "", " --save saved");
  const fs::path saved = fs::directory_iterator(folder_ / "saved")->path();
  EXPECT_LT(fs::file_size(saved), 3U << 20);
  outcome(0, "", " --expect 1=" + saved.string());
}

TEST_F(RecordTest, ADispatchWhoseBindingsOverlapALittleIsALaunchOfItsOwn) {
  Record(0, "overlaps");
  EXPECT_EQ(Index().at("overlaps")["launches"].size(), 2U);
}

TEST_F(RecordTest, ACommandBufferThatRunsOftenIsCopiedOnceAndALaterStepReplacesTheFirst) {
  // It starts as 10, and each dispatch adds 2.
  const auto copied_sum = [&](const std::string& scene) {
    fs::remove_all(folder_ / "rec");
    Record(0, scene);
    const std::string bytes =
        Get("rec/" + WorkloadOf(Index().at(scene))["buffers"][1]["file"].get<std::string>());
    return FromBytes<float>({bytes.begin(), bytes.end()}).at(0);
  };
  EXPECT_EQ(copied_sum("resubmitted"), 10);
  EXPECT_EQ(copied_sum("resubmitted-secondary"), 10);
  EXPECT_EQ(Index().at("resubmitted-secondary")["dispatches"], 100);
  EXPECT_EQ(copied_sum("steps"), 10 + 2 * 63);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_ / "rec/data"), {}), 3);
}

TEST_F(RecordTest, ReplayHasTheProgramsPipelineFlags) {
  Record(0, "varying");
  EXPECT_THAT(WorkloadOf(Index().at("varying"))["flags"],
              UnorderedElementsAre("allow_varying_subgroup_size", "require_full_subgroups",
                                   "dispatch_base"));
}

TEST_F(RecordTest, KernelsWithoutMatricesAreNamedTimedAndKept) {
  EXPECT_THAT(Run(0, "record -o rec" + sample_),
              testing::ContainsRegex("sample_activation.comp .*% +9 +no matrices"));
  const json kernel = Index().at("sample_activation.comp");
  EXPECT_GT(kernel["seconds"], 0);
  EXPECT_THAT(Compare(0, "rec/" + kernel["module"].get<std::string>() + " --workload rec/" +
                             kernel["launches"][0]["workload"].get<std::string>()),
              HasSubstr("They are the program's own"));
}

TEST_F(RecordTest, AChildThatOutlivesTheProgramIsRecordedToo) {
  RecordScript(0, "(sleep 0.3; " + program_ + "pushed) &");
  EXPECT_EQ(Replay().at("pushed")["matches_program"], true);
}

TEST_F(RecordTest, ARecordingThatCannotBeWrittenIsAnError) {
  EXPECT_THAT(RecordScript(1, ": >rec/data; exec " + program_ + "sets"),
              HasSubstr("could not write the recording"));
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

}  // namespace
}  // namespace coopt::test
