#include "tests/simulator/kernel.hpp"

namespace coopt::simulator {
namespace {

using testing::FieldsAre;

TEST(Counts, AreExact) {
  const Kernel kernel = {
      .body =
          "if (me < 10) stage[me] = wide_work[me].y + five; barrier();"
          "BytesA a = BytesA(1); BytesB b = BytesB(1);"
          "for (uint i = 0; i < three; i++) { LOAD(src, 0); t = coopMatMulAdd(a, b, t); }"
          "STORE(stage, 64 + slot); subgroupBarrier(); atomicAdd(work[500], stage[64 + slot]);",
      .groups = 5};
  const Outcome outcome = kernel.Run({.sample = 2});
  const Counts& counts = outcome.counts;
  EXPECT_EQ(outcome.workgroups, 2U);
  EXPECT_THAT(counts.global,
              FieldsAre(FieldsAre(2 * 8, 2 * (40 + 6 * 256)), FieldsAre(0, 0), FieldsAre(4, 128)));
  EXPECT_THAT(counts.shared,
              FieldsAre(FieldsAre(4, 128), FieldsAre(2 * 4, 2 * (40 + 512)), FieldsAre(0, 0)));
  EXPECT_EQ(counts.workgroup_barriers, 4U);
  EXPECT_EQ(counts.subgroup_barriers, 4U);
  EXPECT_EQ(counts.matrix_loads, 12U);
  EXPECT_EQ(counts.matrix_stores, 4U);
  EXPECT_EQ(counts.multiply_adds, 12U);
}

TEST(Counts, ASampleHasTheFirstWorkgroupAndTheLast) {
  const Kernel kernel = {.body = "if (me == 0) dst[gl_WorkGroupID.x] = 99;", .groups = 7};
  EXPECT_THAT(std::span<const std::uint32_t>(WordsOf(kernel.Run({.sample = 3}))).first(7),
              testing::ElementsAre(99, 1, 2, 99, 4, 5, 99));
}

std::uint64_t Conflicts(const std::string& body, Banks banks = Banks::kNvidia) {
  return Kernel{
      .body = body,
      .globals = "shared float16_t narrow[4096]; shared uvec4 quads[256]; shared uint plain[2048];",
      .subgroup_size = 32,
      .invocations = 32}
      .Run({.banks = banks})
      .counts.bank_conflicts;
}

TEST(Counts, BankConflictsOfScalarsAndVectors) {
  EXPECT_EQ(Conflicts("plain[me] = 1;"), 0U);
  EXPECT_EQ(Conflicts("plain[me * 2] = 1;"), 1U);
  EXPECT_EQ(Conflicts("plain[me * 32] = 1;"), 31U);
  EXPECT_EQ(Conflicts("plain[me * 33] = 1;"), 0U);
  EXPECT_EQ(Conflicts("sink = plain[me / 16 * 32];"), 1U);
  EXPECT_EQ(Conflicts("narrow[me] = 1.0hf;"), 0U);
  EXPECT_EQ(Conflicts("quads[me] = uvec4(1);"), 0U);
  EXPECT_EQ(Conflicts("quads[me * 8] = uvec4(1);"), 4U * 7);
}

TEST(Counts, BankConflictsOfTilesFallWithPadding) {
  const auto load = [](int stride, const std::string& layout) {
    return "coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> a; coopMatLoad(a, narrow, "
           "0, " +
           std::to_string(stride) + ", " + layout + ");";
  };
  // Four blocks of eight rows; with a pitch of 128 bytes, all eight start in one bank.
  EXPECT_EQ(Conflicts(load(64, "ROWS")), 4U * 7);
  EXPECT_EQ(Conflicts(load(64, "COLUMNS")), 4U * 7);
  EXPECT_EQ(Conflicts(load(32, "ROWS")), 4U * 3);
  EXPECT_EQ(Conflicts(load(64, "ROWS"), Banks::kRdna4), 4U * 7);
  // Both halves of the subgroup read the whole tile.
  EXPECT_EQ(Conflicts(load(64, "ROWS"), Banks::kRdna3), 8U * 7);
  // Each of eight reads takes one element from two columns.
  EXPECT_EQ(Conflicts(load(64, "COLUMNS"), Banks::kRdna4), 8U);
  for (const Banks banks : {Banks::kNvidia, Banks::kRdna3, Banks::kRdna4}) {
    EXPECT_EQ(Conflicts(load(72, "ROWS"), banks), 0U);
  }
}

}  // namespace
}  // namespace coopt::simulator
