// The layer with COOPT_PROFILE.
#include "src/driver/hash.hpp"
#include "src/driver/winners.hpp"
#include "src/reflect/launch.hpp"
#include "tests/layer/layer_fixture.hpp"

namespace coopt::test {
namespace {

class LayerProfileTest : public LayerTest {
 protected:
  LayerProfileTest() {
    Set("COOPT_PROFILE", folder_ / "a.profile");
    Set("COOPT_LOG", "warnings");
  }

  std::string ProfileText(std::uint64_t module_hash, std::uint64_t result_hash,
                          std::uint32_t driver = 0) const {
    Profile profile;
    Profile::Key key = {pipeline_, module_hash};
    key.pipeline.gpu.driver_version = driver;
    profile.winners[key] = {recipe_, result_hash};
    return FormatProfile(profile);
  }

  // Through two instances, as some programs make.
  void ExpectNoChangeAndOneWarning(const std::string& cause) {
    for (int i = 0; i < 2; ++i) {
      device_.reset();
      MockDevice& device = Start();
      EXPECT_EQ(Received(device, strips_, &three_.info), strips_);
      EXPECT_EQ(Received(device, strips_), strips_);
    }
    EXPECT_EQ(Logged("\n"), 1) << Log();
    EXPECT_THAT(Log(), testing::HasSubstr(cause));
  }

  const Constant three_{3};
  const PipelineIdentity pipeline_ = {{"mock"}, "main", {{0, 3}}};
  // Not what the layer would choose by itself.
  const Recipe recipe_ = {.passes = {"--coopt-promote"}};
  const Words winner_ = BuildVariant(strips_, pipeline_, recipe_).words;
};

TEST_F(LayerProfileTest, ChangesTheWinnersAndNothingElse) {
  io::WriteFile(folder_ / "a.profile", ProfileText(Hash(strips_), Hash(winner_)));
  Set("COOPT_FAST_MATH", "1");
  MockDevice& device = Start();
  ASSERT_NE(winner_, strips_);
  EXPECT_EQ(Received(device, strips_, &three_.info), winner_);
  EXPECT_EQ(Received(device, strips_), strips_);
  EXPECT_EQ(Log(), "");
  EXPECT_EQ(device.Function("vkCmdDispatch"), nullptr) << "the driver's own, and it has none";
}

TEST_F(LayerProfileTest, WorkgroupsKeepTheirOrderIfTheirIdsMayHaveABase) {
  const Words grid = CompileFile("tests/passes/cases/swizzle/ragged_grid.comp");
  const PipelineIdentity pipeline = {{"mock"}, "main"};
  const Recipe recipe = {.passes = {"--coopt-swizzle=4"}};
  const Words swizzled = BuildVariant(grid, pipeline, recipe).words;
  ASSERT_NE(swizzled, grid);
  Profile profile;
  profile.winners[{pipeline, Hash(grid)}] = {recipe, Hash(swizzled)};
  io::WriteFile(folder_ / "a.profile", FormatProfile(profile));

  MockDevice& device = Start();
  std::vector infos(3, Pipeline(device.CreateModule(grid)));
  infos[1].flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
  const VkPipelineCreateFlags2CreateInfoKHR wide = {
      VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, nullptr, infos[1].flags};
  infos[2].pNext = &wide;
  const std::vector<MockObject> made = device.CreatePipelines(infos);
  EXPECT_EQ(made[0].words, swizzled);
  EXPECT_EQ(made[1].words, grid);
  EXPECT_EQ(made[2].words, grid);
  EXPECT_EQ(Logged("may now have a base"), 1);
  device.DestroyModule(infos[0].stage.module);
}

TEST_F(LayerProfileTest, AWinnerIsOnlyForTheFlagsThatItWasCheckedWith) {
  const Recipe recipe = {.target = "unlimited", .final_spec = true};
  const PipelineIdentity varying = {.gpu = {"mock"}, .allows_varying_subgroups = true};
  const Words winner = BuildVariant(strips_, varying, recipe).words;
  Profile profile;
  profile.winners[{varying, Hash(strips_)}] = {recipe, Hash(winner)};
  io::WriteFile(folder_ / "a.profile", FormatProfile(profile));

  MockDevice& device = Start();
  std::vector infos(3, Pipeline(device.CreateModule(strips_)));
  infos[1].stage.flags = infos[2].stage.flags =
      VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
  const VkPipelineCreateFlags2CreateInfoKHR wide = {
      VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, nullptr,
      reflect::kWideIndexingBit};
  infos[2].pNext = &wide;
  const std::vector<MockObject> made = device.CreatePipelines(infos);
  EXPECT_EQ(made[0].words, strips_);
  EXPECT_EQ(made[1].words, winner);
  EXPECT_EQ(made[2].words, strips_);
  device.DestroyModule(infos[0].stage.module);
}

TEST_F(LayerProfileTest, AWinnerThatCanChangeResultsWaitsForItsUser) {
  const PipelineIdentity pipeline = {{"mock"}, "main"};
  const struct {
    const char* flag;
    const char* variable;
    const char* source;
  } needs[] = {{"--fast-math", "COOPT_FAST_MATH",
                "Tile t = Tile(1); for (uint k = 0; k < three; ++k) {"
                "  t = t * (1.0 + float(k) / float(five)); } OUTPUT(t, 0);"},
               {"--assume-bindings-distinct", "COOPT_ASSUME_BINDINGS_DISTINCT",
                "Tile a, b; LOAD(a, src, 0); OUTPUT(a + a, 0); LOAD(b, src, 0); OUTPUT(b, 1);"}};
  for (const auto& [flag, variable, source] : needs) {
    const Recipe recipe = ParseRecipe(std::vector<std::string>{flag});
    const Words words = Shader(source), winner = BuildVariant(words, pipeline, recipe).words;
    Profile profile;
    profile.winners[{pipeline, Hash(words)}] = {recipe, Hash(winner)};
    Set("COOPT_PROFILE", folder_ / variable);
    io::WriteFile(folder_ / variable, FormatProfile(profile));
    for (const char* value : {"0", "0", "1"}) {
      Set(variable, value);
      device_.reset();
      EXPECT_EQ(Received(Start(), words), *value == '1' ? winner : words) << flag << value;
    }
  }
  EXPECT_EQ(Logged("needs fast math, which can change results"), 1) << Log();
  EXPECT_EQ(Logged("needs distinct bindings, which can change results"), 1) << Log();
}

TEST_F(LayerProfileTest, AStaleOneSaysSoOnce) {
  io::WriteFile(folder_ / "a.profile", ProfileText(Hash(strips_), 1));
  ExpectNoChangeAndOneWarning("stale");
}

TEST_F(LayerProfileTest, OneForAnotherDriverSaysSoOnce) {
  io::WriteFile(folder_ / "a.profile", ProfileText(Hash(strips_), Hash(winner_), 7));
  ExpectNoChangeAndOneWarning("tuned on mock with driver version 7");
}

TEST_F(LayerProfileTest, ADamagedOneSaysSoOnce) {
  const std::string text = ProfileText(Hash(strips_), Hash(winner_));
  io::WriteFile(folder_ / "a.profile", text.substr(0, text.size() - 4));
  ExpectNoChangeAndOneWarning("cut short");
}

TEST_F(LayerProfileTest, AMissingOneSaysSoOnce) { ExpectNoChangeAndOneWarning("a.profile"); }

TEST_F(LayerProfileTest, OneForAnotherProgramSaysSoAtExit) {
  io::WriteFile(folder_ / "a.profile", ProfileText(1, 2));
  io::WriteFile(folder_ / "in", io::AsBytes(strips_));
  if (!kIsPosix) GTEST_SKIP() << "it needs a POSIX system";
  ASSERT_TRUE(Run("'" COOPT_BUILD_DIR "/tests/bin/layer_host' <in >out && cmp in out"));
  EXPECT_EQ(Logged("it is for other shaders"), 1);
}

}  // namespace
}  // namespace coopt::test
