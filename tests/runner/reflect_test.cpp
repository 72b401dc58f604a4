#include "src/reflect/reflect.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "src/vulkan/error.hpp"
#include "tests/support/compile.hpp"

namespace coopt::reflect {
namespace {

using test::CompileGlsl;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum Scalar;

// Before SPIR-V 1.4 an entry point does not list its buffers.
TEST(Reflect, TakesOnlyWhatTheEntryPointReaches) {
  const test::Words words = test::Assemble(R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %reads "reads"
      OpEntryPoint GLCompute %writes "writes"
      OpDecorate %Block Block
      OpMemberDecorate %Block 0 Offset 0
      OpDecorate %uniform DescriptorSet 0
      OpDecorate %uniform Binding 0
      OpDecorate %storage DescriptorSet 0
      OpDecorate %storage Binding 0
      %void = OpTypeVoid
      %signature = OpTypeFunction %void
      %float = OpTypeFloat 32
      %Block = OpTypeStruct %float
      %null = OpConstantNull %Block
      %to_uniform = OpTypePointer Uniform %Block
      %to_storage = OpTypePointer StorageBuffer %Block
      %uniform = OpVariable %to_uniform Uniform
      %storage = OpVariable %to_storage StorageBuffer
      %reads = OpFunction %void None %signature
      %1 = OpLabel
      %2 = OpLoad %Block %uniform
      OpReturn
      OpFunctionEnd
      %writes = OpFunction %void None %signature
      %3 = OpLabel
      %4 = OpFunctionCall %void %callee
      OpReturn
      OpFunctionEnd
      %callee = OpFunction %void None %signature
      %5 = OpLabel
      OpStore %storage %null
      OpReturn
      OpFunctionEnd)",
                                           "vulkan1.1");
  EXPECT_EQ(Reflect(words, {}, "reads").resources.at(0).kind, ResourceKind::kUniformBuffer);
  EXPECT_EQ(Reflect(words, {}, "writes").resources.at(0).kind, ResourceKind::kStorageBuffer);
}

TEST(Scalar, EncodesKnownValues) {
  EXPECT_EQ(Encode(kF16, 1), 0x3c00);
  EXPECT_EQ(Encode(kF16, -65504), 0xfbff);
  EXPECT_EQ(Encode(kF16, 65520), 0x7c00);
  EXPECT_EQ(Encode(kF16, 0x1p-24), 1);
  EXPECT_EQ(Encode(kF16, 2049), Encode(kF16, 2048));  // Ties go to even.
  EXPECT_EQ(Encode(kF16, 2051), Encode(kF16, 2052));
  EXPECT_EQ(Encode(kBF16, -2), 0xc000);
  EXPECT_EQ(Encode(kE4M3, 448), 0x7e);
  EXPECT_EQ(Encode(kE4M3, 0x1p-9), 1);
  EXPECT_TRUE(std::isnan(Decode(kE4M3, Encode(kE4M3, 500))));
  EXPECT_EQ(Encode(kE5M2, 57344), 0x7b);
  EXPECT_EQ(Encode(kI8, -200), 0x80);
  EXPECT_EQ(Encode(kU64, 1e30), ~std::uint64_t{0});
  EXPECT_EQ(Decode(kI16, 0xfffe), -2);
}

TEST(Scalar, EveryNarrowFloatSurvivesARoundTrip) {
  for (const Scalar type : {kF16, kBF16, kE4M3, kE5M2}) {
    for (std::uint64_t bits = 0; bits < 1U << 8 * SizeOf(type); ++bits) {
      if (std::isnan(Decode(type, bits))) continue;
      ASSERT_EQ(Encode(type, Decode(type, bits)), bits) << Name(type);
    }
  }
}

TEST(Reflect, FindsSizesAfterSpecialization) {
  const auto words = CompileGlsl(R"(#version 450
    layout(local_size_x_id = 0, local_size_y = 2) in;
    layout(constant_id = 1) const int N = 4;
    shared vec4 cache[N > 5 ? N * 3 - 1 : 1];
    shared uint flag;
    void main() { cache[flag] = vec4(0); })");
  const ModuleInfo module = Reflect(words, {{0, 64}, {1, 10}});
  EXPECT_THAT(module.local_size, ElementsAre(64, 2, 1));
  EXPECT_EQ(module.shared_bytes, 29 * 16 + 4);
  EXPECT_THAT(module.spec_constants.at(1), FieldsAre("N", kI32, 10, true, true));
  EXPECT_EQ(Reflect(words).shared_bytes, 16 + 4);
}

TEST(Reflect, SharedBlocksOverlay) {
  EXPECT_EQ(Reflect(test::CompileFile("tests/cases/keep_aliased_blocks.comp")).shared_bytes, 256);
}

TEST(Reflect, LaysOutMixedBuffersAndAddresses) {
  const ModuleInfo module = Reflect(CompileGlsl(R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_buffer_reference : require
    struct Block { float16_t scale; uint8_t codes[2]; };
    layout(set = 1, binding = 3) buffer B { uint count; Block blocks[]; } quantized[2];
    layout(buffer_reference) buffer Far { double far[]; };
    layout(push_constant) uniform P { float x; Far pointer; };
    void main() { quantized[1].count = uint(pointer.far[0]); })"));
  ASSERT_EQ(module.resources.size(), 1);
  EXPECT_EQ(module.resources[0].slot, (Slot{1, 3}));
  EXPECT_EQ(module.resources[0].count, 2);
  EXPECT_THAT(module.resources[0].layout.fields,
              ElementsAre(FieldsAre("count", kU32, 0, 1, 0, std::nullopt),
                          FieldsAre("blocks.scale", kF16, 4, 0, 4, std::nullopt),
                          FieldsAre("blocks.codes", kU8, 6, 0, 4, std::nullopt),
                          FieldsAre("blocks.codes", kU8, 7, 0, 4, std::nullopt)));
  EXPECT_EQ(module.push_constants.size, 16);
  EXPECT_THAT(module.push_constants.fields, Contains(FieldsAre("pointer", kU64, 8, 1, 0, kF64)));
  EXPECT_THAT(module.capabilities, Contains("PhysicalStorageBufferAddresses"));
}

TEST(Reflect, TakesElementTypesAndSignsFromMatrixOperations) {
  const ModuleInfo module = Reflect(CompileGlsl(R"(#version 450
    #include "common.glsl"
    layout(binding = 2) buffer Packed { uvec4 words[]; };
    void main() {
      coopmat<int8_t, gl_ScopeSubgroup, 16, 32, gl_MatrixUseA> a;
      coopmat<uint8_t, gl_ScopeSubgroup, 32, 8, gl_MatrixUseB> b;
      coopmat<int, gl_ScopeSubgroup, 16, 8, gl_MatrixUseAccumulator> c;
      coopMatLoad(a, words, 0, 2, ROWS);
      c = coopMatMulAdd(a, b, c);
    })"));
  EXPECT_EQ(module.resources.back().layout.fields.at(0).type, kI8);
  EXPECT_EQ(Describe(module.multiply_adds.at(0)), "16x8x32 i8 * u8 + i32 -> i32");
}

TEST(Reflect, AsksWhichEntryPoint) {
  const auto words = test::Assemble(R"(
    OpCapability Shader  OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %f "one"  OpEntryPoint GLCompute %f "two"
    OpExecutionMode %f LocalSize 1 1 1
    %void = OpTypeVoid  %type = OpTypeFunction %void
    %f = OpFunction %void None %type  %entry = OpLabel  OpReturn  OpFunctionEnd)");
  EXPECT_THAT([&] { Reflect(words); }, ThrowsMessage<io::Error>(HasSubstr("'one', 'two'")));
  EXPECT_THAT([&] { Reflect(words, {}, "x"); },
              ThrowsMessage<io::Error>(HasSubstr("no entry point")));
  EXPECT_EQ(Reflect(words, {}, "two").entry_point, "two");
}

}  // namespace
}  // namespace coopt::reflect
