#include "tests/differential/model.hpp"

#include <gtest/gtest.h>

#include "tests/differential/generator.hpp"

namespace coopt::differential {
namespace {

using Mode = Access::Mode;

// A matrix access to shared memory at gl_SubgroupID * pitch + offset.
Statement Tile(Mode mode, std::uint32_t pitch, std::uint32_t offset = 0, std::uint32_t stride = 8) {
  const Expression slot = Apply(Variable("gl_SubgroupID"), "*", Constant(pitch));
  const Expression index = Apply(slot, "+", Constant(offset));
  return {.accesses = {{mode, {"stage", Root::kStage}, index, 8, Constant(stride)}}};
}

Statement Sync(Level level, bool shared = true) {
  return {.barriers = {{"", level, shared, !shared}}};
}

Statement If(const char* id, Statement inner) {
  return {.kind = Statement::Kind::kIf,
          .condition = Apply(Variable(id), "==", Constant(0)),
          .blocks = {{std::move(inner)}}};
}

std::string Judge(Block body, Program program = {}) {
  program.functions = {{"", std::move(body)}};
  const std::optional<Fault> fault = FindFault(program);
  if (!fault) return "sound";
  if (!fault->race) return "undefined";
  return fault->race == Level::kSubgroup ? "race in a subgroup" : "race between subgroups";
}

TEST(SimulatorTest, ComparesFootprintsWordByWord) {
  EXPECT_EQ(Judge({Tile(Mode::kWrite, 64)}), "sound");
  EXPECT_EQ(Judge({Tile(Mode::kWrite, 60)}), "race between subgroups");
  EXPECT_EQ(Judge({Tile(Mode::kWrite, 8, 0, 16)}), "sound");
  EXPECT_EQ(Judge({Tile(Mode::kRead, 0)}), "sound");
}

TEST(SimulatorTest, ABarrierOrdersItsScopeAndMemoryOnly) {
  const Statement store = Tile(Mode::kWrite, 64);
  const Statement own = Tile(Mode::kRead, 64);
  const Statement first = Tile(Mode::kRead, 0);
  EXPECT_EQ(Judge({store, own}), "race in a subgroup");
  EXPECT_EQ(Judge({store, Sync(Level::kSubgroup), own}), "sound");
  EXPECT_EQ(Judge({store, Sync(Level::kSubgroup), first}), "race between subgroups");
  EXPECT_EQ(Judge({store, Sync(Level::kWorkgroup), first}), "sound");
  EXPECT_EQ(Judge({store, Sync(Level::kWorkgroup, false), own}), "race in a subgroup");
}

TEST(SimulatorTest, ASplitBarrierOrdersWhatCameBeforeIt) {
  const Statement store = Tile(Mode::kWrite, 64);
  const Statement first = Tile(Mode::kRead, 0);
  const auto split = [](Block inside) {
    return Statement{.kind = Statement::Kind::kSplit, .blocks = {std::move(inside)}};
  };
  EXPECT_EQ(Judge({store, split({}), first}), "sound");
  EXPECT_NE(Judge({store, split({first})}), "sound");
  EXPECT_NE(Judge({split({store}), first}), "sound");
}

TEST(SimulatorTest, TurnsOrderTheSubgroups) {
  const Statement store = Tile(Mode::kWrite, 0);
  EXPECT_EQ(Judge({store}), "race between subgroups");
  EXPECT_EQ(Judge({{.kind = Statement::Kind::kTurns,
                    .value = Variable("gl_SubgroupID"),
                    .blocks = {{store}}}}),
            "sound");
}

TEST(SimulatorTest, OnlyAPublishingBarrierServesNonPrivateAccesses) {
  Statement store = Tile(Mode::kWrite, 64);
  store.accesses[0].view = {"work", Root::kWork};
  Statement sync = Sync(Level::kSubgroup, false);
  EXPECT_EQ(Judge({store, sync, store}, {.relies_on_publishing = true}), "sound");
  sync.barriers[0].publishes = false;
  EXPECT_EQ(Judge({store, sync, store}), "sound");
  EXPECT_EQ(Judge({store, sync, store}, {.relies_on_publishing = true}), "race in a subgroup");
}

TEST(SimulatorTest, FindsOtherUndefinedBehavior) {
  EXPECT_EQ(Judge({Tile(Mode::kRead, 0, 452)}), "undefined");
  EXPECT_EQ(Judge({Tile(Mode::kRead, 0, 2)}), "undefined");
  EXPECT_EQ(Judge({If("gl_SubgroupInvocationID", Tile(Mode::kRead, 0))}), "undefined");
  EXPECT_EQ(Judge({If("gl_SubgroupID", Tile(Mode::kRead, 0))}), "sound");
  EXPECT_EQ(Judge({If("gl_SubgroupID", Sync(Level::kWorkgroup))}), "undefined");
}

TEST(GeneratorTest, TheSeedDecidesTheProgram) {
  EXPECT_EQ(Print(Generate(1)), Print(Generate(1)));
  EXPECT_NE(Print(Generate(1)), Print(Generate(2)));
}

}  // namespace
}  // namespace coopt::differential
