#include "src/reflect/reach.hpp"

#include <gmock/gmock.h>

#include "coopt/coopt.hpp"
#include "tests/support/compile.hpp"

namespace coopt::reflect {
namespace {

// In floats. An end of -1 is unbounded.
using Floats = std::pair<std::int64_t, std::int64_t>;
constexpr Floats kAnywhere = {0, -1};

// Of `dst`, in ten workgroups of 16 with subgroups of 8.
Floats ReachOf(const std::string& body, const std::string& globals = "",
               const std::string& base = "common.glsl") {
  const test::Words words = test::CompileGlsl(
      "#version 450\n#include \"" + base + "\"\n" + globals +
          "\nvoid main() { uint i = gl_GlobalInvocationID.x, g = gl_WorkGroupID.x;" + body + "}",
      {.include_folders = {test::SourcePath("tests/passes/cases")}});
  const DispatchFacts facts = {
      {}, {10, 1, 1}, {3, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 5, 0, 0, 0}, 8, 8};
  const Reach reach = FindReach(words, Reflect(words), facts).value().at({0, 1});
  // Other front ends give phis in place of variables.
  const test::Words ssa = Optimize(words, {.passes = {"--ssa-rewrite"}}).words;
  const Reach of_ssa = FindReach(ssa, Reflect(ssa), facts).value().at({0, 1});
  EXPECT_TRUE(of_ssa.begin <= reach.begin &&
              of_ssa.end >= std::min<std::uint64_t>(reach.end, 1 << 30))
      << body;
  constexpr std::uint64_t kMoreThanAnyBinding = std::uint64_t{1} << 32;
  return {reach.begin / 4,
          reach.end >= kMoreThanAnyBinding ? -1 : static_cast<std::int64_t>(reach.end / 4)};
}

TEST(Reach, FollowsIdsPushConstantsAndBranches) {
  EXPECT_EQ(ReachOf("dst[i] = 1;"), Floats(0, 160));
  EXPECT_EQ(ReachOf("dst[1000 * three + i * five] = 1;"), Floats(3000, 3796));
  EXPECT_EQ(ReachOf("if (zero != 0) dst[9999] = 1; else dst[7] = 1;"), Floats(7, 8));
  EXPECT_EQ(ReachOf("uint at = 5; if (src[i] > 0) at = 900; dst[at] = 1;"), Floats(5, 901));
  EXPECT_EQ(
      ReachOf("uint at = 5; switch (i) { case 3: at = 2; case 4: at += 50; break; } dst[at] = 1;"),
      Floats(5, 56));
  EXPECT_EQ(ReachOf("if (i > 0) dst[i - 1] = 1;"), Floats(0, 159));
  EXPECT_EQ(ReachOf("dst[min(uint(src[i]), 77) + (uint(src[0]) & 7)] = 1;"), Floats(0, 85));
  EXPECT_EQ(ReachOf("uvec2 v = uvec2(g, 3); v.y *= five; dst[v.yx.x + v.x] = 1;"), Floats(15, 25));
}

TEST(Reach, KeepsValuesOfTheWorkgroupsIdTogether) {
  EXPECT_EQ(ReachOf("uint first = g / three * three, size = min(10 - first, three); dst[first + (g "
                    "- first) % size] = 1;"),
            Floats(0, 10));
}

TEST(Reach, FollowsCallbacks) {
  const std::string globals =
      "uint next = 0; float put(const in uint row, const in uint column, const in float value, "
      "const in uint at) { dst[at + row * 8 + column] = value; next++; return value; }";
  const std::string body = "Tile t = Tile(1); coopMatPerElementNV(t, t, put, five);";
  EXPECT_EQ(ReachOf(body, globals, "tensor.glsl"), Floats(5, 69));
  EXPECT_EQ(ReachOf(body + "dst[next] = 1;", globals, "tensor.glsl"), kAnywhere);
}

TEST(Reach, FollowsLoopsAndCalls) {
  EXPECT_EQ(ReachOf("uint at = 0; for (uint o = 0; o < 2; o++) { dst[at] += 1; uint k = 100; for "
                    "(; k > 0; k--) if (src[k] > 0) break; at = k; }"),
            Floats(0, 101));
  EXPECT_EQ(ReachOf("uint at = 0; for (uint k = 0; k < 100 * five; k++, at += three) dst[at] = 1;"),
            Floats(0, 1498));
  EXPECT_EQ(ReachOf("uint k = 0; while (k < 50 && src[k] > 0) k++; dst[k] = 1;"), Floats(0, 51));
  EXPECT_EQ(ReachOf("uint k = 0; while (src[k] > 0) k++; dst[i] = k;"), Floats(0, 160));
  EXPECT_EQ(ReachOf("uint at = 1; Double(at); Double(at); dst[Past(at)] = 1;",
                    "void Double(inout uint x) { x *= 2; } uint Past(uint x) { if (src[0] > 0) "
                    "return x; return x + 9; }"),
            Floats(4, 14));
}

TEST(Reach, CoversTilesAndTensors) {
  EXPECT_EQ(ReachOf("coopMatStore(Tile(1), dst, g * 8, 100, ROWS);"), Floats(0, 72 + 700 + 8));
  EXPECT_EQ(ReachOf("coopMatStoreTensorNV(Tile(1), dst, 40, AT_ROW(8));", "", "tensor.glsl"),
            Floats(40, 40 + 32 * 8));
}

TEST(Reach, WhatItCannotFollowMayLeadAnywhere) {
  EXPECT_EQ(ReachOf("dst[uint(src[i])] = 1;"), kAnywhere);
  EXPECT_EQ(ReachOf("uint k = 0; while (src[k] > 0) k++; dst[k] = 1;"), kAnywhere);
  EXPECT_EQ(ReachOf("at = g; barrier(); dst[at] = 1;", "shared uint at;"), kAnywhere);
  EXPECT_EQ(ReachOf("uint at[2] = uint[](1, 2); at[one] = 500; dst[at[1]] = 1;"), kAnywhere);
  EXPECT_EQ(ReachOf("uvec2 at = uvec2(1); at[i & 1] = 500; dst[at.x] = 1;"), kAnywhere);
  EXPECT_EQ(ReachOf("uint at = 1, low; uaddCarry(~0u, i, at); dst[at] = 1;"), kAnywhere);
  EXPECT_EQ(ReachOf("dst[i * 0x2000000] = 1;"), kAnywhere);
}

}  // namespace
}  // namespace coopt::reflect
