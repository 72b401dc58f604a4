// Each instruction against lavapipe, on values that differ from one invocation to the next.
#include <bit>
#include <cmath>

#include "tests/simulator/kernel.hpp"

namespace coopt::simulator {
namespace {

constexpr std::uint32_t kInvocations = 16;

// Each expression gives a word for each invocation. Floats may differ by this share.
void ExpectAgreement(const std::vector<std::string>& expressions, double tolerance = 0) {
  std::string source = "#version 450\n";
  for (const char* name : {"vote", "ballot", "arithmetic", "shuffle", "shuffle_relative",
                           "clustered", "quad", "rotate"}) {
    source += std::string("#extension GL_KHR_shader_subgroup_") + name + " : require\n";
  }
  source += R"(#extension GL_EXT_integer_dot_product : require
    #include "common.glsl"
    layout(binding = 2) buffer Words { uint words[]; };
    layout(binding = 3) buffer Cells { uint cells[]; };
    #define F(value) floatBitsToUint(float(value))
    #define HIGH(value) uint(uint64_t(value) >> 32)
    struct Parts { uvec3 a; uint16_t b[3]; bool c; };
    shared Parts parts[16];
    uint carried(uint a, uint b) { uint c; return uaddCarry(a, b, c) + 7 * c; }
    uint borrowed(uint a, uint b) { uint c; return usubBorrow(a, b, c) + 7 * c; }
    uint wide(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h ^ 3 * l; }
    uint wide(int a, int b) { int h, l; imulExtended(a, b, h, l); return uint(h ^ 3 * l); }
    uint chosen(uint a) { switch (a % 5) { case 0: a++; case 3: return a * 2; case 1: break; default: a = 9; } return a; }
    uint stored(uint at, uint a) {
      parts[at] = Parts(uvec3(a, 2, 3), uint16_t[](4us, uint16_t(a), 6us), a > 1u << 31);
      Parts copy = parts[at];
      return copy.a.x + copy.a.z + parts[at].b[1] + uint(copy.c);
    }
    void main() {
      uint me = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID, n = me + one;
      uint u = (me + five) * 0x9E3779B1u, v = u * 0x85EBCA6Bu >> lane;
      int i = int(u), j = int(v * 77u) >> 12;
      uint64_t big = pack64(uvec2(u, ~v));
      float x = float(i >> 20) / 64, y = float(n) / 8, z = float(me) / 17;
      float special = uintBitsToFloat(uint[](0x7FC00000u, 0x7F800000u, 0xFF800000u, 0x3F800000u)[me % 4]);
      float16_t h = float16_t(x), g = float16_t(y);
      bool p = (u & 64) != 0, q = (v & 8) != 0;
      uvec4 w = uvec4(u, v, n, me);)";
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    source +=
        "words[" + std::to_string(i * kInvocations) + " + me] = uint(" + expressions[i] + ");\n";
  }
  const test::Words words = test::CompileGlsl(source + "}");
  const Bytes buffer(4 * kInvocations * std::max<std::size_t>(expressions.size(), 4));
  const test::Inputs inputs = {.push = {3, 0, 1, 5}, .buffers = std::vector(4, buffer)};
  const Outcome outcome = Simulate(words, {.subgroup_size = 8}, test::LaunchOf(inputs), {});
  for (const Fault& fault : outcome.faults) ADD_FAILURE() << fault.message << Describe(fault.site);
  if (const std::string why = test::WhyNotExecutable(words); !why.empty()) GTEST_SKIP() << why;
  const auto expected = test::FromBytes<std::uint32_t>(test::Execute(words, inputs)[2]);
  const auto actual = WordsOf(outcome, 2);
  for (std::size_t i = 0; i < kInvocations * expressions.size(); ++i) {
    const auto wanted = std::bit_cast<float>(expected[i]);
    if (std::abs(std::bit_cast<float>(actual[i]) - wanted) < tolerance * (1 + std::abs(wanted)))
      continue;
    EXPECT_EQ(actual[i], expected[i])
        << expressions[i / kInvocations] << " in invocation " << i % kInvocations;
  }
}

// clang-format off
TEST(Instructions, OnIntegers) {
  ExpectAgreement({"u + v", "u - v", "u * v", "-i", "u / n", "u % n", "i / int(n)", "i / -int(n)",
    "abs(i) % int(n)", "~u", "u & v", "u | v", "u ^ v", "u << me", "u >> me", "i >> me",
    "bitfieldExtract(u, int(me), 5)", "bitfieldExtract(i, int(me), int(n))",
    "bitfieldInsert(u, v, int(me), int(lane))", "bitfieldReverse(u)", "bitCount(u)", "u == v",
    "u != v", "u < v", "u <= v", "u > v", "u >= v", "i < j", "i <= j", "i > j", "i >= j", "abs(i)",
    "sign(j)", "min(u, v)", "max(u, v)", "min(i, j)", "max(i, j)", "clamp(u, n, 1u << 31)",
    "clamp(j, -1000, 99999)", "findLSB(me)", "findMSB(me)", "findMSB(j)", "p && q", "p || q", "!p",
    "p == q", "p != q", "carried(u, v)", "borrowed(v, u)", "wide(u, v)", "wide(i, j)", "chosen(u)"});
}

TEST(Instructions, OnOtherWidths) {
  ExpectAgreement({"int(int8_t(i))", "uint8_t(u) * uint8_t(v)", "int(int16_t(i) >> 3)",
    "int8_t(i) < int8_t(j)", "HIGH(big * big)", "HIGH(int64_t(i) * j)", "HIGH(big / n)",
    "HIGH(int64_t(big) >> n)", "unpack8(u).z", "pack32(u16vec2(u, v))", "HIGH(~0ul - me)",
    "dotPacked4x8EXT(u, v)", "dotPacked4x8EXT(i, j)", "dotPacked4x8EXT(i, v)",
    "dotPacked4x8AccSatEXT(u, v, ~0u - 40000u)", "dotPacked4x8AccSatEXT(i, j, 0x7FFFF000)",
    "dotPacked4x8AccSatEXT(i, j, -0x7FFFF000)", "dotEXT(i16vec2(i, j), i16vec2(3, -5))"});
}

TEST(Instructions, OnFloats) {
  ExpectAgreement({"F(x + y)", "F(x - y)", "F(x * y)", "F(-x)", "F(h + g)", "F(h * g)", "F(u)",
    "F(i)", "int(x)", "uint(y)", "F(double(x) * y)", "isnan(special)", "isinf(special)", "x < y",
    "x <= y", "x > y", "special >= y", "special == 1", "special != 1", "F(roundEven(x))",
    "F(trunc(x))", "F(floor(x))", "F(ceil(x))", "F(fract(x))", "F(abs(x))", "F(sign(x))",
    "F(min(x, y))", "F(max(x, y))", "F(clamp(x, -y, y))", "F(step(x, y))", "F(fma(x, y, 2.0))",
    "F(ldexp(x, int(lane) - 3))", "F(dot(vec3(x, y, 2), vec3(y, 4, x)))", "F((vec2(x, y) * y).x)",
    "packHalf2x16(vec2(x, y))", "packSnorm4x8(vec4(x, z, -z, 0))", "packUnorm4x8(vec4(x, z, 1, 0))",
    "packSnorm2x16(vec2(-z, x))", "packUnorm2x16(vec2(z, x))", "F(unpackHalf2x16(u & 0xBFFFBFFF).y)"});
}

TEST(Instructions, ThatDevicesApproximate) {
  ExpectAgreement({"F(x / y)", "F(mod(x, 2.5))", "F(sqrt(y))", "F(inversesqrt(y))", "F(exp(y))",
    "F(exp2(y))", "F(log(y))", "F(log2(y))", "F(pow(y, z))", "F(sin(x))", "F(cos(x))", "F(tan(z))",
    "F(asin(z))", "F(acos(z))", "F(atan(x))", "F(atan(x, y))", "F(sinh(y))", "F(cosh(y))",
    "F(tanh(y))", "F(asinh(y))", "F(acosh(1 + y))", "F(atanh(z))", "F(radians(x))", "F(degrees(x))",
    "F(mix(x, y, z))", "F(smoothstep(0.5, 1.5, y))", "F(unpackSnorm4x8(u).z)",
    "F(unpackUnorm4x8(u).y)", "F(unpackSnorm2x16(u).x)", "F(unpackUnorm2x16(u).y)"}, 1e-3);
}

TEST(Instructions, OnCompositesAndMemory) {
  ExpectAgreement({"(w.wzx + w.yyz).y", "(w + n)[me % 4]", "mix(w, w.yxwz, bvec4(p, q, q, p)).z",
    "any(bvec2(p, q))", "all(bvec2(p, q))", "stored(me, u)", "cells.length()",
    "atomicAdd(cells[me], u)", "atomicMax(cells[me], v)", "atomicMin(cells[me], u)",
    "atomicOr(cells[me], n)", "atomicAnd(cells[me], v)", "atomicXor(cells[me], u)",
    "atomicExchange(cells[me], lane)", "atomicCompSwap(cells[me], 3, v)", "cells[me]"});
}

TEST(Instructions, OnSubgroups) {
  ExpectAgreement({"subgroupElect()", "subgroupAll(lane < n + 3)", "subgroupAny(me == 3)",
    "subgroupAllEqual(me / 12)", "subgroupBroadcast(u, 3)", "subgroupBroadcastFirst(w).y",
    "subgroupBallot(p).x", "subgroupInverseBallot(uvec4(five))", "subgroupBallotBitExtract(w, 3)",
    "subgroupBallotBitCount(subgroupBallot(p))", "subgroupBallotExclusiveBitCount(subgroupBallot(p))",
    "subgroupBallotInclusiveBitCount(subgroupBallot(p))", "subgroupBallotFindLSB(uvec4(6 * n))",
    "subgroupBallotFindMSB(uvec4(n, 0, 0, 0))", "subgroupShuffle(u, v % 8)", "subgroupShuffleXor(u, 5)",
    "mix(subgroupShuffleUp(u, 2), 0u, lane < 2)", "mix(0u, subgroupShuffleDown(u, 2), lane < 6)",
    "subgroupRotate(u, 3)", "subgroupClusteredRotate(u, 3, 4)", "subgroupQuadBroadcast(u, 2)",
    "subgroupQuadSwapVertical(u)", "subgroupAdd(w).y", "subgroupMul(u | 1)", "subgroupMin(i)",
    "subgroupMax(u)", "subgroupExclusiveMin(u)", "subgroupExclusiveMax(i)", "subgroupInclusiveAdd(u)",
    "subgroupExclusiveAnd(u)", "subgroupOr(n)", "subgroupXor(p)", "subgroupClusteredAdd(u, 4)",
    "F(subgroupAdd(x))", "F(subgroupExclusiveMax(x))", "F(subgroupClusteredMin(x, 2))",
    "p ? subgroupAdd(u) : subgroupBallot(true).x", "gl_SubgroupLtMask.x", "gl_SubgroupGeMask.x & 255",
    "gl_NumSubgroups * 100 + gl_SubgroupSize + gl_GlobalInvocationID.x"});
}
// clang-format on

TEST(Instructions, ReachAllOfAWideSubgroup) {
  const Kernel kernel = {
      .body =
          "uvec4 odd = subgroupBallot(lane % 2 == 1);"
          "dst[me] = subgroupInclusiveAdd(1u) + 1000 * subgroupBallotBitCount(odd);",
      .globals =
          "#extension GL_KHR_shader_subgroup_ballot : require\n"
          "#extension GL_KHR_shader_subgroup_arithmetic : require",
      .subgroup_size = 128,
      .invocations = 256};
  const auto words = WordsOf(kernel.Run());
  for (std::uint32_t i = 0; i < 256; ++i) EXPECT_EQ(words[i], 64'001 + i % 128);
}

TEST(Instructions, ReadAMatNInABuffer) {
  Kernel kernel = {
      "mat2x4 m = all[me]; dst[me] = floatBitsToUint(m[1].z) + floatBitsToUint(all[1][0].w);",
      "layout(binding = 5) buffer Matrices { mat2x4 all[]; };"};
  EXPECT_EQ(WordsOf(kernel.Run())[3], (3 * 8 + 6) + 11);
  kernel.globals = "layout(binding = 5, row_major) buffer Matrices { mat2x4 all[]; };";
  EXPECT_THROW(kernel.Run(), Refusal);
}

TEST(Instructions, ReadBuiltInsThatAreMembersOfABlock) {
  const test::Words words = test::Assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %inputs %dst
    OpExecutionMode %main LocalSize 16 1 1
    OpDecorate %Inputs Block
    OpMemberDecorate %Inputs 0 BuiltIn WorkgroupId
    OpMemberDecorate %Inputs 1 BuiltIn LocalInvocationIndex
    OpDecorate %Words ArrayStride 4
    OpDecorate %Dst Block
    OpMemberDecorate %Dst 0 Offset 0
    OpDecorate %dst DescriptorSet 0
    OpDecorate %dst Binding 1
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %triple = OpTypeVector %uint 3
    %Inputs = OpTypeStruct %triple %uint
    %to_inputs = OpTypePointer Input %Inputs
    %inputs = OpVariable %to_inputs Input
    %Words = OpTypeRuntimeArray %uint
    %Dst = OpTypeStruct %Words
    %to_dst = OpTypePointer StorageBuffer %Dst
    %to_word = OpTypePointer StorageBuffer %uint
    %dst = OpVariable %to_dst StorageBuffer
    %main = OpFunction %void None %function
    %entry = OpLabel
    %all = OpLoad %Inputs %inputs
    %me = OpCompositeExtract %uint %all 1
    %square = OpIMul %uint %me %me
    %word = OpAccessChain %to_word %dst %zero %me
    OpStore %word %square
    OpReturn
    OpFunctionEnd)");
  const Outcome outcome =
      Simulate(words, {.subgroup_size = 8}, test::LaunchOf(Kernel().Inputs()), {});
  EXPECT_TRUE(outcome.faults.empty());
  EXPECT_EQ(WordsOf(outcome)[13], 169);
}

TEST(Instructions, ThatAreUnknownAreRefusedWithTheirLine) {
  const auto refusal = [](const Kernel& kernel, const Settings& settings = {}) -> std::string {
    try {
      kernel.Run(settings);
      return "none";
    } catch (const Refusal& error) {
      return error.what();
    }
  };
  using testing::ContainsRegex;
  EXPECT_THAT(refusal({"dst[me] = uint(determinant(mat2(me, 1, 2, 3)));"}),
              ContainsRegex("OpExtInst .*:100: Determinant of GLSL.std.450 is not"));
  EXPECT_THAT(refusal({"dst[me] = imageLoad(picture, ivec2(0)).x;",
                       "layout(binding = 7, r32ui) uniform uimage2D picture;"}),
              ContainsRegex("OpLoad .*:100: images"));
  EXPECT_THAT(refusal({"while (five > 0) barrier();"}, {.step_limit = 5000}),
              ContainsRegex("limit of 5000 steps.*:100"));
  EXPECT_THAT(refusal({"while (atomicLoad(work[0], gl_ScopeWorkgroup, 0, 0) == 0) {}"},
                      {.step_limit = 5000}),
              ContainsRegex("limit"));
  EXPECT_THAT(refusal({.subgroup_size = 12}), ContainsRegex("power of two"));
}

}  // namespace
}  // namespace coopt::simulator
