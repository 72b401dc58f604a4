#include <bit>

#include "tests/simulator/kernel.hpp"

namespace coopt::simulator {
namespace {

using testing::HasSubstr;

std::string ObjectionIn(const Outcome& outcome) {
  return outcome.faults.empty() ? "none"
                                : Name(outcome.faults[0].kind) + ": " + outcome.faults[0].message;
}

std::string ObjectionTo(const std::string& body, const Settings& settings = {},
                        const std::string& coherent = "workgroupcoherent") {
  return ObjectionIn(Kernel{.body = body, .coherent = coherent}.Run(settings));
}

TEST(Simulator, ComputesAndCountsReads) {
  const Outcome outcome =
      Kernel{"LOAD(src, slot + 64); t = t * 3u; STORE(dst, slot);"}.Run({.lists_reads = true});
  EXPECT_EQ(WordsOf(outcome)[70], 3U * 134);
  EXPECT_EQ(outcome.buffer_reads.size(), 128U);
}

TEST(Simulator, RunsSubgroupsInEitherOrder) {
  const std::string body = "dst[gl_LocalInvocationIndex] = atomicAdd(work[0], 1u);";
  EXPECT_EQ(WordsOf(Kernel{body}.Run({.order = Order::kAscending}))[0], 0U);
  EXPECT_EQ(WordsOf(Kernel{body}.Run({.order = Order::kDescending}))[0], 8U);
}

TEST(Simulator, ObjectsToDivergence) {
  EXPECT_EQ(ObjectionTo("if (gl_SubgroupID == 0) LOAD(src, 0);"), "none");
  EXPECT_EQ(ObjectionTo("if (gl_SubgroupInvocationID == 0) t[0] = 1u; t = t + t;"), "none");
  EXPECT_THAT(ObjectionTo("if (gl_SubgroupInvocationID == 0) t = t + t;"), HasSubstr("divergent"));
  EXPECT_THAT(ObjectionTo("LOAD(src, gl_SubgroupInvocationID * 4);"), HasSubstr("not uniform"));
  EXPECT_THAT(ObjectionTo("if (gl_SubgroupID == 0) barrier();"), HasSubstr("not all subgroups"));
}

TEST(Simulator, ObjectsToRaces) {
  const std::string store = "STORE(stage, slot); ";
  EXPECT_EQ(ObjectionTo(store + "barrier(); LOAD(stage, 0);"), "none");
  EXPECT_THAT(ObjectionTo(store + "subgroupBarrier(); LOAD(stage, 0);"), HasSubstr("between"));
  EXPECT_THAT(ObjectionTo(store + "MEET(gl_ScopeWorkgroup); LOAD(stage, slot);"),
              HasSubstr("in a"));
  EXPECT_THAT(ObjectionTo("STORE(work, slot); barrier(); LOAD(work, 0);"), HasSubstr("race"));
  EXPECT_EQ(ObjectionTo(store + "LOAD(stage, slot);", {.matrices_keep_order = true}), "none");
  EXPECT_THAT(ObjectionTo(store + "sink = stage[slot];", {.matrices_keep_order = true}),
              HasSubstr("in a subgroup"));
}

TEST(Simulator, FollowsBarriersThatGoOneWay) {
  const std::string store = "STORE(stage, slot); ";
  const std::string load = " LOAD(stage, 64 - slot);";
  EXPECT_EQ(ObjectionTo(store + "ONE_WAY(RELEASE); ONE_WAY(ACQUIRE);" + load), "none");
  EXPECT_THAT(ObjectionTo(store + "ONE_WAY(ACQUIRE); ONE_WAY(RELEASE);" + load), HasSubstr("race"));
  EXPECT_EQ(ObjectionTo(store + "ARRIVE(); WAIT();" + load), "none");
  EXPECT_THAT(ObjectionTo("ARRIVE(); " + store + "WAIT();" + load), HasSubstr("race"));
  EXPECT_THAT(ObjectionTo(store + "ARRIVE();" + load + "WAIT();"), HasSubstr("race"));
}

TEST(Simulator, WantsWritesMadeAvailableAndVisible) {
  const auto handover = [](const std::string& flags) {
    return "STORE(work, slot); controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, BUFFERS, "
           "gl_SemanticsAcquireRelease" +
           flags + "); LOAD(work, 64 - slot);";
  };
  const std::string available = " | gl_SemanticsMakeAvailable";
  const std::string visible = " | gl_SemanticsMakeVisible";
  EXPECT_EQ(ObjectionTo(handover("")), "none");
  EXPECT_EQ(ObjectionTo(handover(available + visible), {}, "nonprivate"), "none");
  EXPECT_THAT(ObjectionTo(handover(visible), {}, "nonprivate"), HasSubstr("not made available"));
  EXPECT_THAT(ObjectionTo(handover(available), {}, "nonprivate"), HasSubstr("not made visible"));
  EXPECT_THAT(ObjectionTo(handover(available + visible), {}, ""), HasSubstr("private"));
  EXPECT_EQ(ObjectionTo(handover(""), {.implies_coherence = true}, ""), "none");
}

TEST(Simulator, LetsInvocationsTakeTurnsByAtomics) {
  const auto tickets = [](const std::string& acquire, const std::string& release) {
    return "uint turn = 15 - gl_LocalInvocationIndex;"
           "while (atomicLoad(work[0], gl_ScopeWorkgroup, " +
           acquire +
           ") != turn) {}"
           "uint ticket = work[1]; work[1] = ticket + 1; dst[gl_LocalInvocationIndex] = ticket;"
           "atomicStore(work[0], turn + 1, gl_ScopeWorkgroup, " +
           release +
           ");"
           "barrier(); t = t + t;";
  };
  const Outcome outcome = Kernel{tickets("BUFFERS, ACQUIRE", "BUFFERS, RELEASE")}.Run();
  EXPECT_EQ(ObjectionIn(outcome), "none");
  const auto drawn = WordsOf(outcome);
  for (std::uint32_t i = 0; i < 16; ++i) EXPECT_EQ(drawn[i], 16 - i);
  EXPECT_THAT(ObjectionTo(tickets("0, 0", "BUFFERS, RELEASE")), HasSubstr("race"));
  EXPECT_THAT(ObjectionTo(tickets("BUFFERS, ACQUIRE", "SHARED, RELEASE")), HasSubstr("race"));
}

TEST(Simulator, StoresAndWidensNarrowIntegers) {
  const Outcome outcome =
      Kernel{
          "halves[2 * me + 1] = uint16_t(five * 0x4000);"
          "dst[me] = uint(int(int8_t(int(three * 85)))) + uint(halves[2 * me + 1]);"}
          .Run();
  EXPECT_EQ(WordsOf(outcome, 5)[2], 0x40000002U);
  EXPECT_EQ(WordsOf(outcome)[2], 0x3FFFU);
}

TEST(Simulator, ObjectsToWhatSpeculationWouldDo) {
  EXPECT_EQ(ObjectionTo("LOAD(src, 448);"), "none");
  EXPECT_THAT(ObjectionTo("LOAD(src, 452);"), HasSubstr("out-of-bounds"));
  EXPECT_THAT(ObjectionTo("sink = one / zero;"), HasSubstr("division by zero"));
  EXPECT_THAT(ObjectionTo("Tile u; t = t + u; STORE(dst, slot);"), HasSubstr("unwritten-read"));
}

TEST(Simulator, TellsBytesOfOneWordApart) {
  EXPECT_EQ(ObjectionTo("halves[me] = uint16_t(1); sink = halves[me];"), "none");
  EXPECT_THAT(ObjectionTo("halves[me] = uint16_t(1); sink = halves[me ^ 1];"), HasSubstr("race"));
}

TEST(Simulator, RemembersEveryReader) {
  EXPECT_THAT(ObjectionTo("sink = work[0]; if (me == 15) work[0] = 1;"), HasSubstr("race"));
  EXPECT_THAT(
      ObjectionTo("if (me < 8) sink = work[0]; if (me == 7) { sink += work[0]; work[0] = 1; }"),
      HasSubstr("in a subgroup"));
  EXPECT_EQ(
      ObjectionTo("sink = work[0]; SYNC(gl_ScopeWorkgroup, BUFFERS); if (me == 15) work[0] = 1;"),
      "none");
}

TEST(Simulator, ObjectsToRacesBetweenWorkgroups) {
  const auto of = [](const std::string& body) {
    return ObjectionIn(Kernel{.body = body, .groups = 3}.Run());
  };
  EXPECT_EQ(of("stage[me] = src[me]; dst[gl_GlobalInvocationID.x] = stage[me];"), "none");
  EXPECT_THAT(of("dst[me] = 1;"), HasSubstr("between workgroups"));
  EXPECT_THAT(
      of("if (gl_WorkGroupID.x == 0) sink = dst[me]; if (gl_WorkGroupID.x == 1) sink = dst[me ^ 1];"
         "if (gl_WorkGroupID.x == 2) dst[me] = 1;"),
      HasSubstr("between workgroups"));
  EXPECT_THAT(of("if (gl_WorkGroupID.x == 0) stage[me] = 1; else dst[gl_GlobalInvocationID.x] = "
                 "stage[me];"),
              HasSubstr("unwritten-read"));
}

TEST(Simulator, BlamesAnUnwrittenReadOnlyWhereItMatters) {
  EXPECT_EQ(ObjectionTo("sink = stage[me]; dst[me] = sink; dst[me] = 1;"), "none");
  EXPECT_EQ(ObjectionTo("bool odd = stage[me] == 1; if (zero != 0 && odd) dst[me] = 1;"), "none");
  EXPECT_THAT(ObjectionTo("if (stage[me] == 1) dst[me] = 1;"), HasSubstr("decides a branch"));
  EXPECT_THAT(ObjectionTo("dst[me] = src[stage[me]];"), HasSubstr("decides an address"));
  EXPECT_THAT(ObjectionTo("dst[me] = one << 8 * five;"), HasSubstr("undefined-value"));
  const Outcome outcome = Kernel{"sink = stage[me];\n\nif (me == 2) dst[me] = sink + 1;"}.Run();
  ASSERT_EQ(outcome.faults.size(), 1U);
  EXPECT_EQ(outcome.faults[0].site.line, 100U);
  EXPECT_EQ(outcome.faults[0].other.value().line, 102U);
  EXPECT_THAT(outcome.undefined[1], testing::ElementsAre(testing::FieldsAre(8, 4, 0xFF)));
}

TEST(Simulator, KeepsAccessesWithinTheirArrays) {
  EXPECT_THAT(ObjectionTo("stage[500 + me] = 1;"),
              HasSubstr("invocation 12 writes 4 bytes at 2048 of shared stage"));
  EXPECT_THAT(ObjectionTo("sink = src[int(me) - 1];"), HasSubstr("at -4"));
  EXPECT_THAT(ObjectionTo("halves[17 + me] = uint16_t(1);"), HasSubstr("beyond its array"));
  EXPECT_THAT(ObjectionTo("uint few[4]; few[me] = 1;"), HasSubstr("local variable"));
  EXPECT_THAT(ObjectionTo("t[me] = 1;"), HasSubstr("local variable"));
}

TEST(Simulator, KeepsATileWithinItsArrayAndApartFromItself) {
  const auto of = [](const std::string& body) {
    return ObjectionIn(Kernel{
        .body = body,
        .globals = "struct Two { uint a[64], b[64]; }; shared Two two; shared uint grid[8][8];"}
                           .Run());
  };
  EXPECT_EQ(of("LOAD(two.a, 0); LOAD(two.b, 0); LOAD(grid[0], 0);"), "none");
  EXPECT_THAT(of("LOAD(two.a, 32);"), HasSubstr("beyond its array"));
  EXPECT_THAT(of("coopMatStore(t, dst, slot, 4, ROWS);"), HasSubstr("races with itself"));
  EXPECT_EQ(of("coopMatLoad(t, src, 0, 0, ROWS);"), "none");
}

TEST(Simulator, WantsMatricesAligned) {
  EXPECT_EQ(
      ObjectionTo("coopMatLoad(t, src, 4, 12, ROWS); BytesA a; coopMatLoad(a, src, 2, 2, ROWS);"),
      "none");
  EXPECT_THAT(ObjectionTo("coopMatLoad(t, stage, 0, 9, ROWS);"),
              HasSubstr("misaligned: its stride of 36"));
  EXPECT_THAT(ObjectionTo("LOAD(src, 2);"), HasSubstr("misaligned: its pointer"));
}

TEST(Simulator, TellsTheInstancesOfABarrierApart) {
  const auto of = [](const std::string& body) {
    return ObjectionIn(Kernel{.body = body, .globals = "void sync() { barrier(); }"}.Run());
  };
  EXPECT_EQ(of("for (uint i = 0; i <= gl_SubgroupID; i++) sink++; for (uint i = 0; i < 3; i++) if "
               "(i != 1) sync();"),
            "none");
  EXPECT_THAT(of("if (gl_SubgroupID == 0) sync(); else sync();"), HasSubstr("different calls"));
  EXPECT_THAT(of("for (uint i = 0; i < 2; i++) if (i == gl_SubgroupID) sync();"),
              HasSubstr("different trips"));
  EXPECT_THAT(of("WAIT();"), HasSubstr("without an arrival"));
  EXPECT_THAT(of("ARRIVE(); ARRIVE(); WAIT();"), HasSubstr("second arrival"));
}

TEST(Simulator, FollowsHandoversBetweenWorkgroups) {
  const auto last_sums = [](const std::string& release, const std::string& acquire) {
    return Kernel{.body = "if (me != 0) return; dst[gl_WorkGroupID.x] = 1;" + release +
                          "if (atomicAdd(work[0], 1u) != 2) return;" + acquire +
                          "dst[9] = dst[0] + dst[1];",
                  .coherent = "queuefamilycoherent",
                  .groups = 3}
        .Run();
  };
  const std::string fence = "memoryBarrier(gl_ScopeQueueFamily, BUFFERS, BOTH_WAYS);";
  EXPECT_EQ(ObjectionIn(last_sums(fence, fence)), "none");
  EXPECT_TRUE(last_sums(fence, fence).workgroups_synchronize);
  EXPECT_THAT(ObjectionIn(last_sums("", fence)), HasSubstr("between workgroups"));
  EXPECT_THAT(ObjectionIn(last_sums(fence, "")), HasSubstr("between workgroups"));
  EXPECT_THAT(ObjectionIn(last_sums(fence + "dst[gl_WorkGroupID.x] = 2;", fence)),
              HasSubstr("between workgroups"));
}

TEST(Simulator, KeepsUndefinednessByBit) {
  const auto undefined_bits = [](const std::string& value) {
    const Outcome outcome = Kernel{"uint u = stage[0]; if (me == 0) dst[0] = " + value + ";"}.Run();
    Bytes all = outcome.buffers[1];
    for (std::uint8_t& byte : all) byte = ~byte;
    outcome.Excuse(1, all);
    return ~(test::FromBytes<std::uint32_t>(all)[0] ^ WordsOf(outcome)[0]);
  };
  EXPECT_EQ(undefined_bits("bitfieldInsert(bitfieldInsert(u, five, 0, 16), one, 16, 16)"), 0U);
  EXPECT_EQ(undefined_bits("(u & 0xF0u) | five << 6"), 0xB0U);
  EXPECT_EQ(undefined_bits("(u << 12 >> 4) + five"), ~0xFFU);
  EXPECT_EQ(undefined_bits("u * zero + (u << 4) * 2"), ~0x1FU);
  EXPECT_EQ(undefined_bits("uint(pack64(uvec2(u, five)) >> 30)"), 3U);
  EXPECT_EQ(undefined_bits("packHalf2x16(vec2(1, u))"), ~0xFFFFU);
  EXPECT_EQ(undefined_bits("(u & 1) / three"), ~0U);
}

TEST(Simulator, WantsSomeOperandsUniform) {
  const auto of = [](const std::string& body) {
    return ObjectionIn(
        Kernel{.body = body,
               .globals = "#extension GL_KHR_shader_subgroup_ballot : require\nlayout(binding = 3) "
                          "buffer Many { uint at[]; } many[2];"}
            .Run());
  };
  EXPECT_EQ(of("sink = subgroupBroadcast(me, gl_SubgroupID) + many[zero].at[me];"), "none");
  EXPECT_THAT(of("sink = subgroupBroadcast(me, lane);"), HasSubstr("broadcast is not uniform"));
  EXPECT_THAT(of("sink = many[me % 2].at[0];"), HasSubstr("descriptor is not uniform"));
}

TEST(Simulator, RoundsOnceAndMeasuresVectors) {
  const Outcome outcome =
      Kernel{
          "if (me != 0) return; dst[0] = floatBitsToUint(float((uint64_t(one) << 60) + (1ul << 36) "
          "+ 1ul)); dst[1] = uint(length(vec2(three, 4)));"}
          .Run();
  EXPECT_EQ(WordsOf(outcome)[0], std::bit_cast<std::uint32_t>(0x1.000002p60F));
  EXPECT_EQ(WordsOf(outcome)[1], 5U);
}

TEST(Simulator, AllowsWhatRobustnessDefines) {
  const Outcome outcome =
      Kernel{"dst[me] = src[510 + me]; work[600] = 1;"}.Run({.robust_buffers = true});
  EXPECT_EQ(ObjectionIn(outcome), "none");
  EXPECT_EQ(WordsOf(outcome)[1], 511U);
  EXPECT_EQ(WordsOf(outcome)[2], 0U);
  EXPECT_THAT(ObjectionTo("LOAD(src, 452);", {.robust_buffers = true}), HasSubstr("out-of-bounds"));
  EXPECT_EQ(ObjectionTo("LOAD(src, 452);", {.robust_matrices = true}), "none");
  EXPECT_THAT(ObjectionTo("stage[500 + me] = 1;", {.robust_buffers = true}),
              HasSubstr("out-of-bounds"));
}

}  // namespace
}  // namespace coopt::simulator
