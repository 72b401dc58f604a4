// Products in the shapes and types that GPUs run, against those of the host.
#include "tests/simulator/kernel.hpp"

namespace coopt::simulator {
namespace {

struct Product {
  const char* input;
  const char* glsl_input;
  const char* sum;
  const char* glsl_sum;
  std::uint32_t m, n, k;
  const char* flags = "0";
};

// A is row-major, B column-major, and the sum starts at `start`.
Outcome Multiply(const Product& product, const std::vector<double>& a, const std::vector<double>& b,
                 std::uint32_t subgroup_size, Mapping mapping, const char* start = "2") {
  const auto text = [](std::uint32_t number) { return std::to_string(number); };
  const test::Words words = test::CompileGlsl(
      R"(#version 450
      #extension GL_KHR_cooperative_matrix : require
      #extension GL_KHR_memory_scope_semantics : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      #extension GL_EXT_bfloat16 : require
      #extension GL_EXT_float_e4m3 : require
      #extension GL_EXT_float_e5m2 : require
      layout(local_size_x = LANES) in;
      layout(binding = 0) buffer A { IN left[]; };
      layout(binding = 1) buffer B { IN right[]; };
      layout(binding = 2) buffer C { SUM result[]; };
      #define Sums coopmat<SUM, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
      void main() {
        coopmat<IN, gl_ScopeSubgroup, M, K, gl_MatrixUseA> a;
        coopmat<IN, gl_ScopeSubgroup, K, N, gl_MatrixUseB> b;
        coopMatLoad(a, left, 0, K, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, right, 0, K, gl_CooperativeMatrixLayoutColumnMajor);
        coopMatStore(coopMatMulAdd(a, b, Sums(START), FLAGS), result, 0, N, gl_CooperativeMatrixLayoutRowMajor);
      })",
      {.defines = {{"IN", product.glsl_input},
                   {"SUM", product.glsl_sum},
                   {"M", text(product.m)},
                   {"N", text(product.n)},
                   {"K", text(product.k)},
                   {"LANES", text(subgroup_size)},
                   {"FLAGS", product.flags},
                   {"START", start}}});
  const test::Inputs inputs = {
      .buffers = {test::Pack(product.input, a), test::Pack(product.input, b),
                  test::Pack(product.sum, std::vector<double>(product.m * product.n))}};
  return Simulate(words, {.subgroup_size = subgroup_size}, test::LaunchOf(inputs),
                  {.mapping = mapping});
}

TEST(Matrices, MultiplyInEveryTypeShapeAndSubgroupSize) {
  for (const Product& product :
       std::vector<Product>{{"f16", "float16_t", "f32", "float", 16, 16, 16},
                            {"f16", "float16_t", "f16", "float16_t", 16, 8, 16},
                            {"bf16", "bfloat16_t", "f32", "float", 16, 8, 8},
                            {"e4m3", "floate4m3_t", "f32", "float", 16, 16, 32},
                            {"e5m2", "floate5m2_t", "f16", "float16_t", 8, 16, 32},
                            {"i8", "int8_t", "i32", "int", 16, 8, 32}}) {
    std::vector<double> a(product.m * product.k), b(product.n * product.k),
        sums(product.m * product.n, 2);
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = static_cast<double>(i * i % 11) - 5;
    for (std::size_t i = 0; i < b.size(); ++i) b[i] = static_cast<double>(i * 5 % 7) - 3;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      for (std::size_t k = 0; k < product.k; ++k)
        sums[i] += a[i / product.n * product.k + k] * b[i % product.n * product.k + k];
    }
    for (const auto& [size, mapping] : {std::pair{16, Mapping::kStrided},
                                        {32, Mapping::kBlocked},
                                        {64, Mapping::kStrided},
                                        {128, Mapping::kBlocked}}) {
      const Outcome outcome = Multiply(product, a, b, size, mapping);
      EXPECT_EQ(outcome.buffers[2], test::Pack(product.sum, sums))
          << product.input << " on " << size;
      EXPECT_TRUE(outcome.faults.empty());
    }
  }
}

TEST(Matrices, SaturateOnlyWhenAskedTo) {
  Product product = {"i8", "int8_t", "i32", "int", 8, 8, 16};
  const auto first_sum = [&] {
    const std::vector<double> factors(128, -100);
    return WordsOf(Multiply(product, factors, factors, 32, Mapping::kStrided, "0x7FFFFFF0"), 2)[0];
  };
  EXPECT_EQ(first_sum(), 0x7FFFFFF0U + 160'000);
  product.flags = "gl_MatrixOperandsSaturatingAccumulation";
  EXPECT_EQ(first_sum(), 0x7FFFFFFFU);
  const Kernel below_zero = {
      .body =
          "t = coopMatMulAdd(coopmat<int8_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>(int8_t(-3)), "
          "BytesB(3), t, gl_MatrixOperandsSaturatingAccumulation); STORE(dst, slot);"};
  EXPECT_EQ(WordsOf(below_zero.Run())[9], 0U);
}

TEST(Matrices, AreDealtByTheMapping) {
  const Kernel kernel = {.body = "LOAD(src, 0); dst[me] = t[1] + 100 * t.length();",
                         .subgroup_size = 32,
                         .invocations = 32};
  EXPECT_EQ(WordsOf(kernel.Run({.mapping = Mapping::kStrided}))[5], 237U);
  EXPECT_EQ(WordsOf(kernel.Run({.mapping = Mapping::kBlocked}))[5], 211U);
}

TEST(Matrices, KeepTheirElementsWhenTheirUseChanges) {
  const Kernel kernel = {
      .body =
          "LOAD(src, 0); BytesB b = BytesB(t); t = Tile(0u);"
          "coopMatStore(b, dst, 0, 2, ROWS); LOAD(src, 0);"
          "coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> turned;"
          "coopMatTransposeNV(turned, t); coopMatStore(turned, work, 0, 8, ROWS);",
      .globals = "#extension GL_NV_cooperative_matrix2 : require",
      .invocations = 8};
  const Outcome outcome = kernel.Run();
  for (std::uint32_t i = 0; i < 64; ++i) {
    EXPECT_EQ(outcome.buffers[1][i], i);
    EXPECT_EQ(WordsOf(outcome, 2)[i], i % 8 * 8 + i / 8);
  }
}

}  // namespace
}  // namespace coopt::simulator
