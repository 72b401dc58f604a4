// That it computes what lavapipe does is checked on every generated program.
#include "tests/interpreter/interpreter.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "tests/support/compile.hpp"

namespace coopt::interpreter {
namespace {

using testing::HasSubstr;

Outcome RunMain(const std::string& body, Dispatch dispatch = {},
                const std::string& coherent = "workgroupcoherent") {
  Buffer numbers(512);
  std::iota(numbers.begin(), numbers.end(), 0);
  dispatch.buffers.assign(6, numbers);
  dispatch.push = {3, 0, 1, 5};
  const std::string source = "#version 450\n#define NARROW\n#define COHERENT " + coherent +
                             "\n#include \"differential/prelude.glsl\"\n"
                             "#include \"differential/split_barriers.glsl\"\n"
                             "#define LOAD(memory, at) coopMatLoad(t, memory, at, 8, ROWS)\n"
                             "#define STORE(memory, at) coopMatStore(t, memory, at, 8, ROWS)\n"
                             "void main() { Tile t = Tile(7u); uint slot = gl_SubgroupID * 64; " +
                             body + " }";
  return Interpret(test::CompileGlsl(source, {.include_folders = {test::SourcePath("tests")}}),
                   dispatch);
}

std::string ObjectionTo(const std::string& body, const Dispatch& dispatch = {},
                        const std::string& coherent = "workgroupcoherent") {
  try {
    RunMain(body, dispatch, coherent);
    return "none";
  } catch (const Violation& violation) {
    return violation.what();
  }
}

TEST(Interpreter, ComputesAndCountsReads) {
  const Outcome outcome = RunMain("LOAD(src, slot + 64); t = t * 3u; STORE(dst, slot);");
  EXPECT_EQ(outcome.buffers[1][70], 3U * 134);
  EXPECT_EQ(outcome.matrix_loads, 2U);
  EXPECT_EQ(outcome.reads.size(), 128U);
}

TEST(Interpreter, RunsSubgroupsInEitherOrder) {
  const std::string body = "dst[gl_LocalInvocationIndex] = atomicAdd(work[0], 1u);";
  EXPECT_EQ(RunMain(body, {.first_subgroup = 0}).buffers[1][0], 0U);
  EXPECT_EQ(RunMain(body, {.first_subgroup = 1}).buffers[1][0], 8U);
}

TEST(Interpreter, ObjectsToDivergence) {
  EXPECT_EQ(ObjectionTo("if (gl_SubgroupID == 0) LOAD(src, 0);"), "none");
  EXPECT_EQ(ObjectionTo("if (gl_SubgroupInvocationID == 0) t[0] = 1u; t = t + t;"), "none");
  EXPECT_THAT(ObjectionTo("if (gl_SubgroupInvocationID == 0) t = t + t;"), HasSubstr("divergent"));
  EXPECT_THAT(ObjectionTo("LOAD(src, gl_SubgroupInvocationID * 4);"), HasSubstr("not uniform"));
  EXPECT_THAT(ObjectionTo("if (gl_SubgroupID == 0) barrier();"), HasSubstr("only one subgroup"));
}

TEST(Interpreter, ObjectsToRaces) {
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

TEST(Interpreter, FollowsBarriersThatGoOneWay) {
  const std::string store = "STORE(stage, slot); ";
  const std::string load = " LOAD(stage, 64 - slot);";
  EXPECT_EQ(ObjectionTo(store + "ONE_WAY(RELEASE); ONE_WAY(ACQUIRE);" + load), "none");
  EXPECT_THAT(ObjectionTo(store + "ONE_WAY(ACQUIRE); ONE_WAY(RELEASE);" + load), HasSubstr("race"));
  EXPECT_EQ(ObjectionTo(store + "ARRIVE(); WAIT();" + load), "none");
  EXPECT_THAT(ObjectionTo("ARRIVE(); " + store + "WAIT();" + load), HasSubstr("race"));
  EXPECT_THAT(ObjectionTo(store + "ARRIVE();" + load + "WAIT();"), HasSubstr("race"));
}

TEST(Interpreter, WantsWritesMadeAvailableAndVisible) {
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

TEST(Interpreter, LetsInvocationsTakeTurnsByAtomics) {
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
  const Buffer drawn = RunMain(tickets("BUFFERS, ACQUIRE", "BUFFERS, RELEASE")).buffers[1];
  for (std::uint32_t i = 0; i < 16; ++i) EXPECT_EQ(drawn[i], 16 - i);
  EXPECT_THAT(ObjectionTo(tickets("0, 0", "BUFFERS, RELEASE")), HasSubstr("race"));
  EXPECT_THAT(ObjectionTo(tickets("BUFFERS, ACQUIRE", "SHARED, RELEASE")), HasSubstr("race"));
}

TEST(Interpreter, StoresAndWidensNarrowIntegers) {
  const Outcome outcome = RunMain(
      "uint me = gl_LocalInvocationIndex; halves[2 * me + 1] = uint16_t(five * 0x4000);"
      "dst[me] = uint(int(int8_t(int(three * 85)))) + uint(halves[2 * me + 1]);");
  EXPECT_EQ(outcome.buffers[5][2], 0x40000002U);
  EXPECT_EQ(outcome.buffers[1][2], 0x3FFFU);
}

TEST(Interpreter, ObjectsToWhatSpeculationWouldDo) {
  EXPECT_EQ(ObjectionTo("LOAD(src, 448);"), "none");
  EXPECT_THAT(ObjectionTo("LOAD(src, 452);"), HasSubstr("out of bounds"));
  EXPECT_THAT(ObjectionTo("sink = one / zero;"), HasSubstr("division by zero"));
  EXPECT_THAT(ObjectionTo("Tile u; t = t + u; STORE(dst, slot);"), HasSubstr("undefined value"));
}

}  // namespace
}  // namespace coopt::interpreter
