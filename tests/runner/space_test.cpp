// Spaces, their expressions, and what the contents of buffers steer. None of it needs a device.
#include <gmock/gmock.h>

#include "src/runner/measure/flow.hpp"
#include "src/runner/space/shelf.hpp"
#include "tests/support/compile.hpp"

namespace coopt::runner {
namespace {

using testing::HasSubstr;

std::optional<std::int64_t> ValueOf(const std::string& text) {
  return Expression({text, "here"}).Evaluate({{"a", 7}, {"zero", 0}});
}

TEST(ExpressionTest, WorksOnIntegersAsCDoes) {
  EXPECT_EQ(ValueOf("a / 2 * 2 + a % 2"), 7);
  EXPECT_EQ(ValueOf("-a / 2"), -3);
  EXPECT_EQ(ValueOf("10 - 3 - 2"), 5);
  EXPECT_EQ(ValueOf("2*-a"), -14);
  EXPECT_EQ(ValueOf("ceil_div(a, 2) + min(a, 1) + max(a, 0x10)"), 21);
  EXPECT_EQ(ValueOf("1 || 0 && 0"), 1);
  EXPECT_EQ(ValueOf("!zero + 1"), 2);
  EXPECT_EQ(ValueOf("a > 3 == true ? 5 : 6"), 5);
  EXPECT_EQ(ValueOf("65536 * 65536"), std::int64_t{1} << 32);
}

TEST(ExpressionTest, HasNoValueWhereCHasNone) {
  for (const char* text : {"a / zero", "a % zero == 0", "!(a / zero)", "ceil_div(a, zero)",
                           "4294967296 * 4294967296 > 0"})
    EXPECT_EQ(ValueOf(text), std::nullopt) << text;
  EXPECT_EQ(ValueOf("zero == 0 || a / zero"), 1);
  EXPECT_EQ(ValueOf("has_b && b"), 0);
}

Words Kernel(const std::string& body, const std::string& globals = "") {
  return test::CompileGlsl(R"(#version 450
    layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const uint BM = 16;
    layout(constant_id = 2) const float gain = 1;
    layout(binding = 0) buffer Floats { float x[]; };
    layout(binding = 1) buffer Integers { uint n[]; };
    layout(binding = 2) uniform Sizes { float limit; };
    layout(push_constant) uniform Push { uint M; };
    )" + globals + "void main() { uint i = gl_GlobalInvocationID.x * BM; x[0] = gain;" +
                           body + "}");
}

FittedSpace Fit(const std::string& keys) {
  return {ParsedSpace(formats::ParseSpace("{\"version\": 1,\n" + keys + "}", "s.json")),
          Kernel("x[i] = M;"),
          {.groups = {7, 1, 1}, .push = {{.bits = 100}}},
          {32, 32, 64}};
}

std::string MistakeIn(const std::string& keys) try {
  return Fit(keys).own_failure();
} catch (const Error& error) {
  return error.what();
}

TEST(SpaceTest, TheGridAndDerivedConstantsFollowThePoint) {
  const FittedSpace space = Fit(
      R"-("vary": {"BM": [64, 8, 16, 8], "subgroup_size": [16, 64]}, "derive": {"c0": "BM / own_BM"},
    "require": ["c0 > 0"], "groups": ["ceil_div(M, BM)", "groups_y", 1])-");
  EXPECT_EQ(space.own_failure(), "");
  EXPECT_THAT(space.Orders(), testing::ElementsAre(std::vector<std::size_t>{1, 0, 2},
                                                   std::vector<std::size_t>{0, 1}));
  EXPECT_FALSE(space.At(std::vector<std::size_t>{1, 0}));
  const Point point = space.At(std::vector<std::size_t>{2, 1}).value();
  EXPECT_EQ(point.Name(), "BM=64 subgroup_size=64 c0=4");
  EXPECT_EQ(point.groups[0], 2U);
}

TEST(SpaceTest, AMistakeIsReportedWithItsPlace) {
  const std::string vary = R"("vary": {"BM": [8]},)"
                           "\n";
  EXPECT_THAT(MistakeIn(R"("vary": {"BN": [8]})"),
              HasSubstr("s.json:2: vary.BN: the kernel has no integer constant 'BN'; there are"));
  EXPECT_THAT(MistakeIn(R"("vary": {"gain": [8]})"), HasSubstr("no integer constant 'gain'"));
  EXPECT_THAT(MistakeIn(R"("vary": {"BM": [8, 1.5]})"),
              HasSubstr("vary.BM[1]: '1.5' is no integer"));
  EXPECT_THAT(MistakeIn(R"("vary": {"BM": [-8]})"), HasSubstr("cannot hold -8"));
  EXPECT_THAT(MistakeIn(R"("vary": {"BM": []})"), HasSubstr("give 1 to"));
  EXPECT_THAT(MistakeIn(R"("vary": {"BM": [8], "c1": [4]})"), HasSubstr("set twice"));
  EXPECT_THAT(MistakeIn(vary + R"("requires": [])"), HasSubstr("s.json:3: requires"));
  for (const char* text :
       {"BM <", "BM = 8", "(BM", "BM, 1", "", "BN > 1", "pow(BM, 2)", "BM > 1.5", "BM == 8"})
    EXPECT_THAT(MistakeIn(vary + R"("require": ["1", ")" + text + "\"]"),
                HasSubstr("s.json:3: require[1]: "))
        << text;
  EXPECT_THAT(
      MistakeIn(vary + R"("groups": ["M / BM", 1, 1])"),
      HasSubstr(
          "groups[0]: with the kernel's own values, the rule gives the grid 6,1,1, not 7,1,1"));
}

TEST(FlowTest, FindsWhatABuffersContentsSteer) {
  const auto steered = [](const std::string& body, const std::string& globals = "") {
    return WhatContentsSteer(Kernel(body, globals), "");
  };
  EXPECT_THAT(steered("for (uint k = 0; k < n[0]; ++k) x[i] += 1;"), HasSubstr("loop"));
  EXPECT_THAT(steered("if (x[i] > 0) return; x[i] = 1;"), HasSubstr("ends"));
  EXPECT_THAT(steered("for (uint k = 0; k < M; ++k) { if (x[k] > 0) { x[i] = 2; break; } }"),
              HasSubstr("loop"));
  EXPECT_THAT(
      steered(
          "uint trips = 1; if (x[1] > 0) trips = 9; for (uint k = 0; k < trips; ++k) x[i] += 1;"),
      HasSubstr("loop"));
  EXPECT_THAT(steered("s = n[0]; barrier(); f(s);",
                      "shared uint s; void f(uint trips) { while (trips-- > 0) x[0] += 1; }"),
              HasSubstr("loop"));
  EXPECT_THAT(steered("x[i] = x[n[i]];"), HasSubstr("where"));
  EXPECT_THAT(steered("if (i < n[0]) x[i] = 1;"), HasSubstr("stores"));
  EXPECT_THAT(steered("if (i < limit) x[i] = 1;"), HasSubstr("stores"));
  EXPECT_THAT(steered("if (i < x[9]) x[i] = 1;"), HasSubstr("stores"));
  EXPECT_THAT(steered("f(i);", "void f(uint i) { if (i >= n[0]) return; x[i] = 1; }"),
              HasSubstr("stores"));
  EXPECT_THAT(
      steered("x[i] = f();",
              "float f() { for (uint k = 0; k < M; ++k) { if (k >= n[0]) return k; } return 0; }"),
      HasSubstr("loop"));
}

TEST(FlowTest, ValuesThatOnlyFlowThroughSteerNothing) {
  for (const char* body :
       {"for (uint k = 0; k < M; ++k) x[i + k] = f(x[k], M);", "x[i] = x[i] < 0 ? -x[i] : 0;",
        "n[i] = n[i] > 5 ? n[i] * 3 : 1;", "if (i >= M) return; x[i] = table[n[i] % 2];"}) {
    EXPECT_EQ(WhatContentsSteer(
                  Kernel(body,
                         "shared float table[2]; float f(float v, uint trips) { for (uint k = 0; k "
                         "< trips; ++k) v *= v; if (v < 0) return -v; return v; }"),
                  ""),
              "")
        << body;
  }
}

}  // namespace
}  // namespace coopt::runner
