// What the layer makes of a shader, going by the driver and by its user's settings.
#include "coopt/coopt.hpp"
#include "src/io/module.hpp"
#include "tests/layer/layer_fixture.hpp"

namespace coopt::test {
namespace {

using testing::HasSubstr;

constexpr std::uint32_t kNvidia = 0x10DE;

TEST_F(LayerTest, CubeClsAttentionGoesFrom40LoadsTo28OnNvidiasOwnDriver) {
  Set("COOPT_TARGET", "auto");
  const Words words =
      io::ReadModule(SourcePath("bench/cubecl/kernels/attention_0_10.spv").string());
  ASSERT_EQ(Count(words)->matrix_loads, 40U);
  ASSERT_EQ(Count(words)->matrix_variables, 44U);

  MockInstance own(kNvidia, VK_DRIVER_ID_NVIDIA_PROPRIETARY), mesa(kNvidia, VK_DRIVER_ID_MESA_NVK);
  own.smallest_subgroup = own.largest_subgroup = 32;
  mesa.smallest_subgroup = mesa.largest_subgroup = 32;
  MockDevice on_own(own), on_mesa(mesa);
  const Counts received = Count(Received(on_own, words)).value();
  EXPECT_EQ(received.matrix_loads, 28U);
  EXPECT_EQ(received.matrix_variables, 0U);
  EXPECT_EQ(Count(Received(on_mesa, words))->matrix_loads, 40U) << "NVK merges these loads itself";
  EXPECT_THAT(Log(), testing::AllOf(HasSubstr("target is nvidia"), HasSubstr("target is nvk")));
}

TEST_F(LayerTest, BindingsMayBeOneBufferUnlessItsUserSaysOtherwise) {
  const Words words =
      Shader("Tile a, b; LOAD(a, src, 0); OUTPUT(a + a, 0); LOAD(b, src, 0); OUTPUT(b, 1);");
  const auto loads = [&] {
    device_.reset();
    return Count(Received(Start(), words))->matrix_loads;
  };
  EXPECT_EQ(loads(), 2U);
  Set("COOPT_ASSUME_BINDINGS_DISTINCT", "1");
  EXPECT_EQ(loads(), 1U);
  Set("COOPT_ASSUME_BINDINGS_ALIAS", "1");
  EXPECT_EQ(loads(), 2U);
}

TEST_F(LayerTest, RunsTheGivenPassesIfTheyAreOurs) {
  Set("COOPT_PASSES", " --coopt-promote  --coopt-cleanup ");
  const Counts promoted = Count(Received(Start(), strips_)).value();
  EXPECT_EQ(promoted.matrix_variables, 0U);
  EXPECT_EQ(promoted.loop_matrix_loads, 2U);

  device_.reset();
  Set("COOPT_PASSES", "--coopt -O");
  EXPECT_EQ(Received(Start(), strips_), strips_);
  EXPECT_THAT(Log(), HasSubstr("COOPT_PASSES is '--coopt -O'"));
}

TEST_F(LayerTest, ItsLogIsNotAppendedToAModule) {
  io::WriteFile(folder_ / "log", io::AsBytes(strips_));
  Received(Start(), strips_);
  EXPECT_EQ(Log(), io::AsBytes(strips_));
}

}  // namespace
}  // namespace coopt::test
