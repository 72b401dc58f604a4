// Roots, effects and footprints.
#include <gmock/gmock.h>

#include <random>

#include "tests/analysis/analyzed.hpp"

namespace coopt::test {
namespace {

using analysis::Party;
using analysis::Scope;

bool MayAlias(const Analyzed& code, const std::string& a, const std::string& b) {
  return code.effects().RootOf(code.Id(a)).MayAlias(code.effects().RootOf(code.Id(b)));
}

TEST(Effects, RootsAreBindingsAndVariables) {
  const Analyzed code({"%p = OpAccessChain %in_buffer %a %0 %x  %q = OpCopyObject %in_buffer %p"});
  EXPECT_TRUE(MayAlias(code, "q", "a"));
  EXPECT_TRUE(MayAlias(code, "q", "a_again"));
  EXPECT_FALSE(MayAlias(code, "q", "b"));
  EXPECT_FALSE(MayAlias(code, "q", "shared"));
  EXPECT_FALSE(MayAlias(code, "shared", "other_shared"));
}

TEST(Effects, BindingsAliasOnRequest) {
  const Analyzed code({.bindings_alias = true});
  EXPECT_TRUE(MayAlias(code, "a", "b"));
  EXPECT_FALSE(MayAlias(code, "a", "shared"));
  EXPECT_FALSE(MayAlias(code, "a", "push"));
}

TEST(Effects, ACallDoesWhatItsCalleesDo) {
  const Analyzed code({.code = "%call = OpFunctionCall %void %outer", .functions = R"(
    %outer = OpFunction %void None %procedure
    %outer_entry = OpLabel
    %inner_call = OpFunctionCall %void %inner
    OpControlBarrier %3 %3 %264
    OpReturn
    OpFunctionEnd
    %inner = OpFunction %void None %procedure
    %inner_entry = OpLabel
    %from = OpAccessChain %in_buffer %a %0 %0
    %to = OpAccessChain %in_shared %shared %0
    OpCopyMemory %to %from
    OpReturn
    OpFunctionEnd)"});
  const analysis::Effects call = code.effects().Of(code.Def("call"));
  const auto root = [&](const char* name) { return code.effects().RootOf(code.Id(name)); };
  EXPECT_TRUE(call.MayRead(root("a_again")));
  EXPECT_FALSE(call.MayWrite(root("a")));
  EXPECT_TRUE(call.MayWrite(root("shared")));
  EXPECT_FALSE(call.MayRead(root("shared")));
  EXPECT_FALSE(call.MayWrite(root("other_shared")));
  EXPECT_EQ(call.barrier, Scope::kSubgroup);
  EXPECT_FALSE(call.fence);
}

TEST(Effects, FencesAreWhatCanSynchronizeWithOutsiders) {
  const std::string relaxed = "%old = OpAtomicLoad %float %p %2 %0\n";
  const std::pair<std::string, bool> table[] = {{relaxed, false},
                                                {"%old = OpAtomicLoad %float %p %2 %258", true},
                                                {"OpMemoryBarrier %2 %264", true},
                                                {"OpControlBarrier %2 %5 %72", false},
                                                {relaxed + "OpControlBarrier %2 %2 %264", false},
                                                {relaxed + "OpControlBarrier %2 %5 %72", true},
                                                {relaxed + "OpControlBarrier %3 %2 %264", true}};
  for (const auto& [text, fence] : table) {
    const Analyzed code({"%p = OpAccessChain %in_shared %shared %0\n" + text});
    EXPECT_EQ(code.effects().whole_module().fence, fence) << text;
  }
}

TEST(Effects, MemoryIsFixedIfNothingHereOrElsewhereCanWriteIt) {
  Analyzed code({R"(
    %in_a = OpAccessChain %in_buffer %a %0 %0
    %in_a_again = OpAccessChain %in_buffer %a_again %0 %1
    %in_b = OpAccessChain %in_buffer %b %0 %0
    %written = OpLoad %float %in_a
    OpStore %in_a_again %half
    %unwritten = OpLoad %float %in_b
    %coherent = OpLoad %float %in_b MakePointerVisible|NonPrivatePointer %5)"});
  const auto access = [&](const char* name) {
    return analysis::ViewAccess(code.analyses().module(), code.Def(name)).value();
  };
  EXPECT_FALSE(code.effects().ReadsFixedMemory(access("written")));
  EXPECT_TRUE(code.effects().ReadsFixedMemory(access("unwritten")));
  EXPECT_FALSE(code.effects().ReadsFixedMemory(access("coherent")));
  EXPECT_TRUE(code.effects().CanDrop(access("unwritten")));
  EXPECT_FALSE(code.effects().CanDrop(access("coherent")));
}

// An 8x8 tile of %shared at offset + per_subgroup * SubgroupId + per_step * (y & 3).
struct Tile {
  std::uint32_t offset = 0;
  std::uint32_t stride = 8;
  std::uint32_t per_subgroup = 0;
  std::uint32_t per_step = 0;

  std::string Load(const std::string& name) const {
    const auto constant = [](std::uint32_t value) { return " %" + std::to_string(value) + " "; };
    const std::string id = " %" + name;
    return id + "_slot = OpIMul %uint %subgroup" + constant(per_subgroup) +  //
           id + "_step = OpIMul %uint %step" + constant(per_step) +          //
           id + "_base = OpIAdd %uint" + id + "_slot" + id + "_step" +       //
           id + "_index = OpIAdd %uint" + id + "_base" + constant(offset) +  //
           id + "_at = OpAccessChain %in_shared %shared" + id + "_index" +   //
           id + " = OpCooperativeMatrixLoadKHR %tile" + id + "_at %0" + constant(stride) + "\n";
  }

  std::uint32_t Start(std::uint32_t subgroup, std::uint32_t step) const {
    return offset + per_subgroup * subgroup + per_step * step;
  }
};

Analyzed LoadBoth(const Tile& a, const Tile& b) {
  return Analyzed({"%step = OpBitwiseAnd %uint %y %3\n" + a.Load("first") + b.Load("second")});
}

bool MayOverlap(const Tile& a, const Tile& b, Party party) {
  Analyzed code = LoadBoth(a, b);
  return code.analyses().footprints().MayOverlap(code.Def("first"), code.Def("second"), party,
                                                 analysis::kAllStable);
}

// By trying every subgroup, step and pair of rows.
bool DoOverlap(const Tile& a, const Tile& b, Party party) {
  for (std::uint32_t ids = 0; ids < 16 * 16; ++ids) {
    if ((ids / 16 == ids % 16) != (party == Party::kSameSubgroup)) continue;
    for (std::uint32_t step = 0; step < 4; ++step) {
      for (std::uint32_t rows = 0; rows < 8 * 8; ++rows) {
        const std::uint32_t distance = a.Start(ids / 16, step) + rows / 8 * a.stride -
                                       b.Start(ids % 16, step) - rows % 8 * b.stride;
        if (distance + 7 < 15) return true;
      }
    }
  }
  return false;
}

TEST(Footprints, AreLinesOfBytes) {
  Analyzed code = LoadBoth({.offset = 4, .stride = 24, .per_subgroup = 64}, {.stride = 7});
  analysis::Footprints& footprints = code.analyses().footprints();
  const analysis::Footprint* footprint = footprints.Of(code.Def("first"));
  ASSERT_NE(footprint, nullptr);
  EXPECT_EQ(footprint->lines, 8U);
  EXPECT_EQ(footprint->line_bytes, 32U);
  EXPECT_EQ(footprint->pitch, 96U);
  EXPECT_EQ(footprint->address.constant, 16U);
  EXPECT_EQ(footprint->address.CoefficientOf(code.Number("subgroup")), 256U);
  const ir::Module& module = code.analyses().module();
  EXPECT_TRUE(footprints.HasSeparateLines(*analysis::ViewAccess(module, code.Def("first"))));
  EXPECT_FALSE(footprints.HasSeparateLines(*analysis::ViewAccess(module, code.Def("second"))));
}

TEST(Footprints, AreUnknownForAnUnknownStride) {
  Analyzed code({R"(
    %p = OpAccessChain %in_shared %shared %0
    %strided = OpCooperativeMatrixLoadKHR %tile %p %0 %x)"});
  EXPECT_EQ(code.analyses().footprints().Of(code.Def("strided")), nullptr);
}

TEST(Footprints, SetApartNeighboursHalvesAndSlots) {
  EXPECT_FALSE(MayOverlap({}, {.offset = 64}, Party::kSameSubgroup));
  EXPECT_TRUE(MayOverlap({}, {.offset = 63}, Party::kSameSubgroup));
  EXPECT_FALSE(MayOverlap({.stride = 16}, {.offset = 8, .stride = 16}, Party::kSameSubgroup));
  EXPECT_TRUE(MayOverlap({.stride = 16}, {.offset = 9, .stride = 16}, Party::kSameSubgroup));
  EXPECT_FALSE(MayOverlap({.per_subgroup = 64}, {.per_subgroup = 64}, Party::kOtherSubgroup));
  EXPECT_TRUE(MayOverlap({.per_subgroup = 63}, {.per_subgroup = 63}, Party::kOtherSubgroup));
}

TEST(Footprints, AValueThatMayHaveChangedDoesNotCancel) {
  Analyzed code({R"(
    %source = OpGroupNonUniformIAdd %uint %3 Reduce %lane
    %further = OpIAdd %uint %source %64
    %p = OpAccessChain %in_shared %shared %source
    %q = OpAccessChain %in_shared %shared %further
    %first = OpCooperativeMatrixLoadKHR %tile %p %0 %8
    %second = OpCooperativeMatrixLoadKHR %tile %q %0 %8)"});
  const auto overlaps = [&](Party party, std::uint32_t stable_until) {
    return code.analyses().footprints().MayOverlap(code.Def("first"), code.Def("second"), party,
                                                   stable_until);
  };
  EXPECT_FALSE(overlaps(Party::kSameSubgroup, analysis::kAllStable));
  EXPECT_TRUE(overlaps(Party::kSameSubgroup, 0));
  EXPECT_TRUE(overlaps(Party::kOtherSubgroup, analysis::kAllStable));
}

TEST(Footprints, NeverMissAnOverlap) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  const auto pick = [&](const std::vector<std::uint32_t>& all) {
    return all[random() % all.size()];
  };
  const auto any_tile = [&] {
    return Tile{.offset = pick({0, 1, 7, 8, 9, 56, 63, 64, 120, 1024, 0U - 8, 0U - 64, 1U << 31}),
                .stride = pick({0, 8, 8, 16, 16, 24, 128}),
                .per_subgroup = pick({0, 8, 64, 128, 1000, 0U - 64, 1U << 28, 1U << 29}),
                .per_step = pick({0, 0, 8, 64, 0U - 16, 1U << 31})};
  };
  int proven = 0;
  for (int round = 0; round < 600; ++round) {
    const Tile a = any_tile();
    Tile b = any_tile();
    if (round % 3 != 0) b.per_subgroup = a.per_subgroup;
    const Party party = round % 2 == 0 ? Party::kSameSubgroup : Party::kOtherSubgroup;
    if (MayOverlap(a, b, party)) continue;
    ++proven;
    ASSERT_FALSE(DoOverlap(a, b, party)) << a.Load("first") << b.Load("second");
  }
  EXPECT_GT(proven, 50);
}

}  // namespace
}  // namespace coopt::test
