// spirv-coopt-bench as a user runs it, with no environment set.
#include <nlohmann/json.hpp>

#include "src/runner/tune/candidates.hpp"
#include "tests/runner/bench_fixture.hpp"

namespace coopt::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(BenchTest, OptimizesComparesAndTimes) {
  Shader("a.spv",
         "Tile a, b; LOAD(a, src, three * 64); LOAD(b, src, three * 64); OUTPUT(a + b, 0);");
  Run(0, "compare a.spv --push 3 --stock --device lavapipe --validate --seconds 0.2 --json");
  const json report = json::parse(Get(".out"));
  EXPECT_EQ(report["outcome"].get<std::string>(), "equal");
  EXPECT_EQ(report["written_elements"].get<int>(), 128);
  EXPECT_GE(report["timing"]["rounds"].get<int>(), 10);
  EXPECT_FALSE(report["timing"]["restored_inputs"].get<bool>());
  const json& ours = report["variants"][2];
  EXPECT_EQ(ours["counts"]["matrix_loads"].get<int>(), 1);
  EXPECT_LE(ours["ratio_low"].get<double>(), ours["ratio_high"].get<double>());
}

TEST_F(BenchTest, ShowsTheFirstDifferencesUnlessTolerated) {
  Shader("a.spv", "dst[i] = float(i);");
  Shader("b.spv", "dst[i] = float(i) + (i >= 21 ? 0.25 : 0.0);");
  EXPECT_THAT(Compare(2, "a.spv b.spv --groups 2"),
              AllOf(HasSubstr("b.spv in 11 elements"), HasSubstr("dst[21]"), HasSubstr("21.25"),
                    Not(HasSubstr("dst[29]"))));
  EXPECT_THAT(Compare(0, "a.spv b.spv"), HasSubstr("bit for bit"));
  EXPECT_THAT(Compare(0, "a.spv b.spv --groups 2 --absolute-tolerance 0.3"),
              HasSubstr("11 elements by the tolerance"));
  Compare(2, "a.spv b.spv --groups 2 --relative-tolerance 0.01");
}

TEST_F(BenchTest, TimesTheVariantsThatAgreeBesideOneThatDiffers) {
  Shader("a.spv", "dst[i] = 1.0;");
  Shader("b.spv", "dst[i] = 2.0;");
  Run(2, "compare a.spv b.spv --stock --device lavapipe --seconds 0.1 --json");
  const json variants = json::parse(Get(".out"))["variants"];
  EXPECT_TRUE(variants[1].contains("ratio"));
  EXPECT_FALSE(variants[2].contains("ratio"));
}

TEST_F(BenchTest, AnUnusedVariableDoesNotTakeABinding) {
  Words words = CompileGlsl(R"(#version 450
      layout(local_size_x = 8) in;
      layout(binding = 0) uniform Unused { float unused; };
      layout(binding = 0) buffer Used { uint used[]; };
      layout(binding = 1) uniform samplerCube unsupported;
      void main() { used[gl_LocalInvocationIndex * 1024] = 777; })");
  io::WriteFile(folder_ / "a.spv", io::AsBytes(words));
  EXPECT_THAT(Compare(0, "a.spv"), HasSubstr("changed 8 elements"));
}

// naga declares every capability for 16-bit storage, and gives Workgroup arrays a stride.
TEST_F(BenchTest, RunsAModuleWithNagasHabits) {
  const std::string text = R"(
      OpCapability Shader
      OpCapability StorageInputOutput16
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %out %tile
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %array ArrayStride 4
      OpDecorate %Block Block
      OpMemberDecorate %Block 0 Offset 0
      OpDecorate %out DescriptorSet 0
      OpDecorate %out Binding 0
      %void = OpTypeVoid
      %signature = OpTypeFunction %void
      %uint = OpTypeInt 32 0
      %zero = OpConstant %uint 0
      %many = OpConstant %uint 777
      %array = OpTypeArray %uint %many
      %Block = OpTypeStruct %uint
      %to_block = OpTypePointer StorageBuffer %Block
      %to_uint = OpTypePointer StorageBuffer %uint
      %to_array = OpTypePointer Workgroup %array
      %out = OpVariable %to_block StorageBuffer
      %tile = OpVariable %to_array Workgroup
      %main = OpFunction %void None %signature
      %entry = OpLabel
      %at = OpAccessChain %to_uint %out %zero
      OpStore %at %many
      OpReturn
      OpFunctionEnd)";
  io::WriteFile(folder_ / "a.spvasm", text);
  const std::string compare = "compare a.spvasm --stock --device lavapipe --seconds 0 ";
  EXPECT_THAT(Run(1, compare), AllOf(HasSubstr("ArrayStride"), HasSubstr("--target-env spv1.6")));
  EXPECT_THAT(Run(0, compare + "--target-env spv1.6"), HasSubstr("changed 1 element"));
  EXPECT_THAT(Run(0, compare + "--skip-validation"), HasSubstr("changed 1 element"));
  Run(0, "init a.spvasm --skip-validation");
  EXPECT_THAT(Run(1, "stats a.spvasm --device lavapipe --skip-validation"),
              HasSubstr("no statistics"));
  EXPECT_THAT(Run(0, "tune a.spvasm -o BEST.SPVASM --device lavapipe --skip-validation"),
              HasSubstr("--coopt-specialize --skip-validation"));
  EXPECT_THAT(Get("BEST.SPVASM"), HasSubstr("OpCapability StorageInputOutput16"));
}

TEST_F(BenchTest, ConstantsThatShareAnIdKeepTheirDefaults) {
  const std::string module = SourcePath("tests/layer/shared_spec_id.spvasm");
  Run(0, "init '" + module + "' -o w.json");
  EXPECT_TRUE(json::parse(Get("w.json"))["spec"].empty());
  EXPECT_THAT(Compare(0, "'" + module + "' --workload w.json"), HasSubstr("bit for bit"));
  EXPECT_THAT(Compare(0, "'" + module + "' --spec 0=256"), HasSubstr("bit for bit"));
}

TEST_F(BenchTest, SaysWhatItOptimizedForAndWhatTheLayerWouldAdd) {
  Shader(
      "a.spv",
      "Tile a, b; LOAD(a, src, 0); STORE(a + a, dst, AT); LOAD(b, dst, AT); STORE(b + a, src, 64);",
      "layout(constant_id = 0) const uint AT = 64;");
  EXPECT_THAT(Compare(0, "a.spv"), AllOf(HasSubstr("Target: generic, with subgroups of 8"),
                                         HasSubstr("add --assume-in-bounds --final-spec")));
  EXPECT_THAT(Compare(0, "a.spv --assume-in-bounds --final-spec"), Not(HasSubstr("note")));
}

TEST_F(BenchTest, AKernelThatWritesNothingIsNoPass) {
  Shader("a.spv", "if (i < three) dst[i] = 2.0;");
  Shader("b.spv", "src[i] = 2.0;");
  EXPECT_THAT(Compare(1, "a.spv"), HasSubstr("wrote nothing"));
  EXPECT_THAT(Compare(0, "a.spv --push 3"), HasSubstr("changed 3 elements"));
  Compare(2, "a.spv b.spv");
}

TEST_F(BenchTest, AKernelThatDiffersFromItselfIsNoPass) {
  Shader("a.spv", "dst[i] = 2.0;");
  Shader("clock.spv", "dst[i] = float(clock2x32ARB().x & 0xffffff);",
         "#extension GL_ARB_shader_clock : require");
  EXPECT_THAT(Compare(1, "clock.spv clock.spv"), HasSubstr("differs from itself"));
  EXPECT_THAT(Compare(2, "a.spv clock.spv"), HasSubstr("from itself between runs"));
}

TEST_F(BenchTest, RestoresTheInputsOfAnInPlaceKernel) {
  Shader("a.spv", "dst[i] += 1.0;");
  EXPECT_THAT(Run(0, "compare a.spv --device lavapipe --seconds 0.1"), HasSubstr("restored"));
}

TEST_F(BenchTest, RunsAWorkloadWithUniformsAddressesAndConstants) {
  Shader("a.spv", "dst[i] = scale * far.values[i] + OFFSET + many[1].more;", R"(
    #extension GL_EXT_buffer_reference : require
    layout(constant_id = 4) const float OFFSET = 0;
    layout(buffer_reference) buffer Far { float values[]; };
    layout(set = 2, binding = 0) uniform U { float scale; Far far; };
    layout(binding = 2) buffer M { float more; } many[2];)");
  Shader("b.spv", "dst[i] = 2.0 * 3.0 + 0.5 + 10.0;");
  io::WriteFile(folder_ / "w.json", R"({"version": 1, "spec": {"4": 0.5}, "buffers": [
    {"set": 2, "binding": 0, "values": [2.0, {"address": "threes"}]},
    {"name": "threes", "count": 16, "constant": 3},
    {"binding": 2, "element": 1, "count": 1, "constant": 10}]})");
  Compare(0, "a.spv b.spv --workload w.json");
  EXPECT_THAT(Compare(0, "a.spv --workload w.json --late-spec --target generic --target nvidia"),
              HasSubstr("coopt nvidia"));
  Compare(2, "a.spv b.spv --workload w.json --spec 4=1.5");
  EXPECT_THAT(Compare(0, "a.spv --spec 9=1"), HasSubstr("warning: the module has no constant 9"));
}

TEST_F(BenchTest, RunsKernelsWithImages) {
  const std::string globals = R"(
    layout(binding = 2, rgba16f) uniform image2D picture;
    layout(binding = 3) uniform sampler2DArray layers;
    layout(binding = 4, r32ui) uniform uimageBuffer counters;
    layout(binding = 5) uniform texture3D volume;
    layout(binding = 6) uniform sampler nearest;
    vec4 texel(uint i) {
      return texture(layers, vec3(0.5, 0.5, 3)) + texture(sampler3D(volume, nearest), vec3(0.1)) +
             imageLoad(counters, int(i)).x;
    })";
  Shader("a.spv", "imageStore(picture, ivec2(i, 1), texel(i));", globals);
  Shader("b.spv", "imageStore(picture, ivec2(i, 1), texel(i + 1));", globals);
  EXPECT_THAT(Compare(0, "a.spv"), HasSubstr("changed 64 elements"));
  EXPECT_THAT(Compare(2, "a.spv b.spv"), HasSubstr("f16[2048]"));
}

TEST_F(BenchTest, InitWritesAWorkloadAndOverwritesNone) {
  Shader("a.spv", "if (i < three) dst[i] = 2.0;");
  Run(0, "init a.spv --push 5 -o w.json", "VK_DRIVER_FILES=/none");
  EXPECT_THAT(Compare(0, "a.spv --workload w.json"), HasSubstr("changed 5 elements"));
  EXPECT_THAT(Compare(0, "a.spv --workload w.json --push 7"), HasSubstr("changed 7 elements"));
  const std::string before = Get("w.json");
  EXPECT_THAT(Run(1, "init a.spv -o w.json"), HasSubstr("exists"));
  EXPECT_EQ(Get("w.json"), before);
}

TEST_F(BenchTest, NamesWhatTheDeviceLacks) {
  Shader("shape.spv", "coopMatStore(coopmat<float, 3, 12, 8, 2>(1), dst, 0, 8, ROWS);");
  EXPECT_THAT(Compare(1, "shape.spv"), HasSubstr("12x8 f32 accumulator; for f32 it has 8x8x8"));
  Shader("type.spv", "dst[i] = float(bfloat16_t(src[i]));", "#extension GL_EXT_bfloat16 : require");
  EXPECT_THAT(Compare(1, "type.spv"), HasSubstr("lacks the feature shaderBFloat16Type"));
  Shader("a.spv", "big[i] = 1.0; barrier(); dst[i] = big[0];",
         "layout(constant_id = 0) const uint N = 16; shared float big[N];");
  EXPECT_THAT(Compare(1, "a.spv --spec 0=100000"), HasSubstr("400000 bytes of shared memory"));
  EXPECT_THAT(Compare(1, "a.spv --subgroup-size 128"), HasSubstr("no subgroups of 128"));
  EXPECT_THAT(Compare(1, "a.spv --groups 1,4000000000"), HasSubstr("workgroups along y"));
  EXPECT_THAT(Run(1, "compare a.spv --device nonesuch"), HasSubstr("llvmpipe"));
  EXPECT_THAT(Run(1, "stats a.spv --device lavapipe"), HasSubstr("gives no statistics"));
  EXPECT_THAT(Run(1, "compare a.spv", "VK_DRIVER_FILES=/none"), HasSubstr("no Vulkan driver"));
}

TEST_F(BenchTest, EndsAnEndlessKernelAndExplainsACrash) {
  Shader("a.spv", "for (uint n = 1; n != zero; n += 2) dst[i] += 1.0;");
  EXPECT_THAT(Compare(1, "a.spv --timeout 1"), HasSubstr("time-out"));
  Shader("b.spv", "Far(uint64_t(five)).values[i] = 1.0;",
         "#extension GL_EXT_buffer_reference : require\n"
         "layout(buffer_reference) buffer Far { float values[]; };");
  EXPECT_THAT(Compare(1, "b.spv --push 0,0,0,16"), HasSubstr("may have left its buffers"));
}

TEST_F(BenchTest, RejectsBadArgumentsAndModules) {
  Shader("a.spv", "dst[i] = 2.0;");
  io::WriteFile(folder_ / "cut.spv", Get("a.spv").substr(0, Get("a.spv").size() - 4));
  const std::pair<const char*, const char*> mistakes[] = {
      {"", "give a command"},
      {"compare absent.spv", "absent.spv"},
      {"compare a.spv cut.spv", "cut.spv is not valid"},
      {"compare a.spv --groups 0", "--groups"},
      {"compare a.spv --groups 1,1,1,1", "--groups"},
      {"compare a.spv --push 1,,2", "--push"},
      {"compare a.spv --spec 1", "ID=VALUE"},
      {"compare a.spv --seconds nan", "--seconds"},
      {"compare a.spv --target voodoo", "voodoo"},
      {"compare a.spv --target-env voodoo", "voodoo"},
      {"suite --pass=--voodoo", "voodoo"},
      {"suite --resume", "--output"},
      {"suite attention", "no workload matches"},
      {"suite -o a.spv", "cannot create the folder"}};
  for (const auto& [arguments, message] : mistakes)
    EXPECT_THAT(Run(1, arguments), HasSubstr(message));
}

TEST_F(BenchTest, TunesAndEveryCandidatesFlagsReproduceIt) {
  // The array of vec3 is valid only with a flag for its layout.
  Shader("a.spv",
         "Tile a, b; LOAD(a, src, AT); LOAD(b, src, AT); OUTPUT(a + b * (SCALE + p[1].x), 0);", R"(
    #extension GL_EXT_scalar_block_layout : require
    layout(constant_id = 0) const uint AT = 0;
    layout(constant_id = 1) const float SCALE = 1;
    layout(binding = 2, scalar) buffer P { vec3 p[2]; };)");
  EXPECT_THAT(
      Run(0,
          "tune a.spv -o best.spv --flags best.flags --spec 0=0x40 --spec 1=-0.1 --fast-math "
          "--assume-in-bounds --device lavapipe --validate --seconds 0.1 --json"),
      HasSubstr("--target auto chose generic"));
  const json report = json::parse(Get(".out"));
  const auto reproduce = [&](const std::string& flags) {
    const std::string command = "cd '" + folder_.path() +
                                "' && '" COOPT_BIN_DIR "/spirv-coopt' a.spv -o again.spv " + flags;
    EXPECT_EQ(std::system(command.c_str()), 0) << flags;  // NOLINT(bugprone-command-processor)
    return Get("again.spv");
  };
  EXPECT_TRUE(reproduce(Get("best.flags")) == Get("best.spv"));

  // Whichever won, the others' flags must hold too.
  const auto candidates =
      runner::BuildCandidates(io::ReadModule(folder_ / "a.spv"), {{.spec = {{0, "64"}, {1, "-0.1"}},
                                                                   .subgroup_size = 8,
                                                                   .assume_in_bounds = true,
                                                                   .fast_math = true}});
  ASSERT_GE(candidates.size(), 2);
  ASSERT_EQ(report["candidates"].size(), candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const json& listed = report["candidates"][i];
    const std::string flags = runner::CommandLine(listed["flags"].get<std::vector<std::string>>());
    EXPECT_TRUE(reproduce(flags) == io::AsBytes(candidates[i].variant.words)) << flags;
    EXPECT_EQ(listed.contains("ratio"), i != 0) << flags;
  }
}

TEST_F(BenchTest, TuningFixesAnyConstantThatTheOptimizerCan) {
  Shader("a.spv", "Tile a, b; LOAD(a, src, 0); LOAD(b, src, 0); OUTPUT(a + b * max(LOW, 1), 0);",
         "layout(constant_id = 0) const float LOW = 0;");
  EXPECT_THAT(Run(0,
                  "tune - -o best.spv --final-spec --spec 0=-inf --device lavapipe --seconds 0.02 "
                  "--json <a.spv"),
              HasSubstr("0=-inf"));
}

TEST_F(BenchTest, AFailedTuningLeavesTheOutputAlone) {
  Shader("a.spv", "Tile a; LOAD(a, src, 0); if (three != 0) OUTPUT(a, 0);");
  io::WriteFile(folder_ / "best.spv", "earlier");
  const std::pair<const char*, const char*> mistakes[] = {
      {"-o best.spv", "wrote nothing"},
      {"-o best.spv --estimate", "no statistics"},
      {"-o best.spv --seconds 0", "above 0"},
      {"-o best.spv --flags ./best.spv", "the same file"},
      {"-o best.spv --flags absent/flags", "cannot write"},
      {"-o ./a.spv", "is an input"},
      {"-o -", "standard output"}};
  for (const auto& [arguments, message] : mistakes) {
    EXPECT_THAT(Run(1, std::string("tune a.spv --device lavapipe ") + arguments),
                HasSubstr(message));
  }
  EXPECT_EQ(Get("best.spv"), "earlier");
}

TEST_F(BenchTest, NamesTheAutomaticTarget) {
  Shader("a.spv", "dst[i] = 2.0;");
  EXPECT_THAT(Compare(0, "a.spv --target auto"),
              AllOf(HasSubstr("coopt generic"), HasSubstr("auto chose generic for llvmpipe")));
}

TEST_F(BenchTest, ListsDevicesWithTheirShapes) {
  EXPECT_THAT(Run(0, "devices"), HasSubstr("8x8x8 f16 * f16 + f32 -> f32"));
  EXPECT_EQ(json::parse(Run(0, "devices --json"))["version"].get<int>(), 1);
}

TEST_F(BenchTest, ExportedWorkloadsRun) {
  Run(0, "suite --device lavapipe --export out gemm_early_exit");
  Compare(0, "out/gemm_early_exit.spv --workload out/gemm_early_exit.json");
}

TEST_F(BenchTest, ShortSuitePasses) {
  Run(0, "suite --short gemm_bf16 --device lavapipe --validate --seconds 0.2 -o out");
  const json report = json::parse(Get("out/suite.json"));
  ASSERT_GE(report["workloads"].size(), 5);
  for (const json& workload : report["workloads"]) {
    const auto name = workload["name"].get<std::string>();
    EXPECT_EQ(workload["outcome"].get<std::string>(), name == "gemm_bf16" ? "skipped" : "equal");
    EXPECT_THAT(Get("out/suite.csv"), HasSubstr(name));
    EXPECT_THAT(Get("out/suite.html"), HasSubstr(name));
  }
}

TEST_F(BenchTest, APartStaysWithinItsBuffer) {
  Shader("a.spv", "dst[i] = 1.0;");
  io::WriteFile(folder_ / "w.json", R"({"version": 1, "buffers": [
      {"bytes": 128, "parts": [{"binding": 1, "offset": 64, "bytes": 65}]}]})");
  EXPECT_THAT(Compare(1, "a.spv --workload w.json"), HasSubstr("ends past its buffer"));
}

TEST_F(BenchTest, SpecAndPushTakeTheModulesNames) {
  Shader("a.spv", "dst[i] = float(five * kScale);",
         "layout(constant_id = 4) const uint kScale = 1;");
  EXPECT_EQ(Run(0, "init a.spv --push five=5 --spec kScale=3"),
            Run(0, "init a.spv --push 0,0,0,5 --spec 4=3"));
  EXPECT_THAT(Run(1, "init a.spv --push six=6"), HasSubstr("only three, zero, one, five"));
  EXPECT_THAT(Run(1, "init a.spv --push five=0.5"), HasSubstr("five is u32"));
}

TEST_F(BenchTest, ADefaultSubgroupSizeYieldsToTheWorkloads) {
  Shader("a.spv", "dst[i] = 1.0;");
  const std::string compare = "compare a.spv --device lavapipe --seconds 0 --workload w.json";
  for (const auto& [keys, status] :
       {std::pair{"", 1}, {R"(, "subgroup_size": 8)", 0}, {R"(, "open_subgroup_size": true)", 0}}) {
    io::WriteFile(folder_ / "w.json", std::string(R"({"version": 1)") + keys + "}");
    Run(status, compare, "COOPT_DEFAULT_SUBGROUP_SIZE=64");
  }
}

}  // namespace
}  // namespace coopt::test
